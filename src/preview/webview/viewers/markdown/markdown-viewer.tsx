import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { RenderedMarkdown } from '../../../markdown';
import { LinkButton, Notice, Progress } from '../../controls/elements';
import { Find } from '../../find/find';
import { useDocumentEvent, useLoaded } from '../../hooks';
import type { ItemSource } from '../../item-source';
import { load } from '../../lazy/load';
import type { MarkdownDom } from '../../lazy/markdown-dom';
import { useScrollPosition } from '../../scrolling/use-scroll-position';
import { type Piece, textNodes } from '../../source/pieces';
import { useSelection } from '../../source/use-selection';
import { remembered } from '../../state';
import { runInWorker } from '../../workers/deadline-worker';
import type { ViewerProps } from '../viewer';
import { colourCode } from './colour-code';
import { drawImages } from './draw-images';
import { anchorNamed, followLink } from './follow-link';
import { type MarkdownSource, markLines, selectedSource } from './source-lines';

const WORDS_QUOTED = 6;

async function loadMarkdown(item: ItemSource, signal: AbortSignal): Promise<MarkdownDom & MarkdownSource> {
  const text = await item.text();
  const [rendered, { toDom }] = await Promise.all([
    runInWorker<RenderedMarkdown>('markdown.js', text, signal),
    load('markdown-dom'),
  ]);
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  return { ...toDom(rendered), text, lineStarts, linesAttribute: rendered.linesAttribute };
}

/** The text as it is rendered, which is what Find searches here. */
function shownText(root: Node | null): { pieces: Piece[]; text: string } {
  const pieces: Piece[] = [];
  let text = '';
  for (const node of root ? textNodes(root) : []) {
    pieces.push({ node, verbatim: true, start: text.length, end: text.length + node.length });
    text += node.data;
  }
  return { pieces, text };
}

export function MarkdownViewer(viewer: ViewerProps): JSX.Element {
  const { item, label, reveal, showSource, onFailure } = viewer;
  const markdown = useLoaded((signal) => loadMarkdown(item, signal), [item], onFailure);
  const scroller = useRef<HTMLDivElement>(null);
  const article = useRef<HTMLElement>(null);
  const [revision, setRevision] = useState({});
  const shown = useMemo(() => shownText(article.current), [revision]);

  // Pictures move what is below them, so the opening place is sought again after each, until the user takes over.
  const opening = useRef<{ offset: number } | undefined>(remembered().positions.markdown ?? { offset: 0 });
  const takeOver = (): void => (opening.current = undefined);
  const seekOpening = (): void => {
    if (!markdown || !scroller.current || !article.current || !opening.current) return;
    const { line, endLine, anchor } = reveal ?? {};
    if (line !== undefined) markLines(scroller.current, markdown.linesAttribute, line, endLine ?? line);
    else if (anchor !== undefined) anchorNamed(article.current, anchor)?.scrollIntoView();
    else if (opening.current.offset > 0) scroller.current.scrollTop = opening.current.offset;
  };
  useDocumentEvent('wheel', takeOver);
  useDocumentEvent('pointerdown', takeOver);
  useDocumentEvent('keydown', takeOver, { capture: true });

  useLayoutEffect(() => {
    if (!markdown || !article.current) return;
    const wanted = new AbortController();
    article.current.replaceChildren(markdown.content);
    setRevision({});
    void drawImages(article.current, item, wanted.signal, seekOpening).then(() => setRevision({}));
    void colourCode(article.current, wanted.signal).then(() => setRevision({}));
    return () => {
      wanted.abort();
      takeOver();
    };
  }, [markdown]);
  useScrollPosition('markdown', scroller, markdown !== undefined);
  useLayoutEffect(seekOpening, [markdown]);
  useSelection(scroller, viewer, (root, range) => markdown && selectedSource(markdown, root, range));

  const follow = ({ target }: Event): void => {
    if (article.current) followLink(article.current, target, item.index);
  };
  const { unshown = [] } = markdown ?? {};
  const quoted =
    unshown
      .slice(0, WORDS_QUOTED)
      .map((word) => word.slice(0, 30))
      .join(' ') + (unshown.length > WORDS_QUOTED ? '…' : '');
  return (
    <>
      {!markdown && <Progress label="Rendering" />}
      {quoted && (
        <Notice level="info" text={`Rendering hides text that a model would get: “${quoted}”.`}>
          <LinkButton label="Show Source" onClick={showSource} />
        </Notice>
      )}
      <Find
        subject={shown}
        matches={(pattern, near) => item.matchesIn(shown.text, pattern, near)}
        scroller={scroller}
        pieces={shown.pieces}
      />
      <div ref={scroller} class="scroller" role="region" aria-label={label} tabIndex={0}>
        <article
          ref={article}
          class="markdown"
          onClick={follow}
          onKeyDown={(event) => event.key === 'Enter' && follow(event)}
        />
      </div>
    </>
  );
}
