import { type JSX, render, type TargetedEvent } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { RenderedMarkdown } from '../../../markdown';
import type { Derived } from '../../../requests';
import { LinkButton, Notice, Progress } from '../../controls/elements';
import { Find } from '../../find/find';
import { useDocumentEvent, useLoaded } from '../../hooks';
import { post } from '../../host';
import type { ItemSource } from '../../item-source';
import { load } from '../../lazy/load';
import type { MarkdownDom } from '../../lazy/markdown-dom';
import { useScrollPosition } from '../../scrolling/use-scroll-position';
import { type Piece, textNodes } from '../../source/pieces';
import { drawRuns } from '../../source/run-spans';
import { useSelection } from '../../source/use-selection';
import { keepPlace, remembered } from '../../state';
import { colour, runInWorker } from '../../workers/deadline-worker';
import type { ViewerProps } from '../viewer';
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

/** Colours the fenced code that names its language. Code with marks for hidden characters stays as it is. */
async function colourCode(root: ParentNode, signal: AbortSignal): Promise<void> {
  const blocks = [...root.querySelectorAll<HTMLElement>('code[data-language]:not(:has(*))')];
  if (blocks.length === 0) return;
  const code = blocks.map(({ textContent, dataset }) => ({ text: textContent, language: dataset.language ?? '' }));
  const colours = await colour(code, signal);
  blocks.forEach((block, index) => {
    const text = block.textContent;
    block.replaceChildren();
    render(drawRuns({ start: 0, text, hidden: [] }, { start: 0, end: text.length }, colours[index]), block);
  });
}

/** The address of the picture that a label stands for, until the signal ends it. */
async function addressOf(label: HTMLElement, form: ItemSource, signal: AbortSignal): Promise<string | undefined> {
  const { embedded, picture = '' } = label.dataset;
  const index = Number(embedded) - 1;
  if (embedded ? index < 0 : /^data:/i.test(picture)) return undefined;
  const derived: Derived = embedded ? { type: 'image', index } : { type: 'picture', href: picture };
  const source = await form.derive(derived);
  const { body } = source;
  return body.kind === 'image' || (body.kind === 'text' && body.format === 'svg') ? source.address(signal) : undefined;
}

/** Puts pictures in place of their labels. Only what the host found to be one is drawn, and any other label stays. */
async function drawImages(root: ParentNode, form: ItemSource, signal: AbortSignal, onDrawn: () => void): Promise<void> {
  // A logo may stand in each of a thousand rows. Under one address, the browser loads and decodes it once.
  const addresses = new Map<string, Promise<string | undefined>>();
  const draw = async (label: HTMLElement): Promise<void> => {
    const key = JSON.stringify([label.dataset.embedded, label.dataset.picture]);
    if (!addresses.has(key)) addresses.set(key, addressOf(label, form, signal));
    const src = await addresses.get(key);
    if (!src) return;
    const image = Object.assign(new Image(), { alt: label.dataset.alt ?? '', src });
    await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject }));
    label.replaceWith(image);
    onDrawn();
  };
  await Promise.allSettled([...root.querySelectorAll<HTMLElement>('[data-embedded], [data-picture]')].map(draw));
}

/** The heading, anchor or footnote that a link's fragment names. */
function anchorNamed(root: HTMLElement, fragment: string): HTMLElement | undefined {
  // Unlike decodeURIComponent, this takes a stray percent sign.
  const name = new URLSearchParams(`=${fragment.replace(/[+&]/g, encodeURIComponent)}`).get('') ?? '';
  const wanted = name.toLowerCase().replace(/^user-content-/, '');
  const anchors = wanted ? [...root.querySelectorAll<HTMLElement>('[data-anchor]')] : [];
  const anchor = anchors.find(({ dataset }) => dataset.anchor?.split('\n').includes(wanted));
  return anchor ?? (wanted === '' || wanted === 'top' ? root : undefined);
}

/** A link within this document scrolls to its target. The host decides about every other. */
function followLink({ currentTarget: root, target }: TargetedEvent<HTMLElement>, item: number): void {
  const href = target instanceof Element ? target.closest<HTMLElement>('[data-href]')?.dataset.href : undefined;
  if (href === undefined) return;
  const anchor = href.startsWith('#') ? anchorNamed(root, href.slice(1)) : undefined;
  if (anchor) {
    const visit = Math.random().toString(36);
    keepPlace(visit);
    post({ type: 'jumped', visit });
    anchor.scrollIntoView();
  } else if (!href.startsWith('#') || /^#L\d/.test(href)) post({ type: 'link', href, item });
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

  const { unshown = [] } = markdown ?? {};
  const firstWords = unshown.slice(0, WORDS_QUOTED).map((word) => word.slice(0, 30));
  const quoted = firstWords.join(' ') + (unshown.length > WORDS_QUOTED ? '…' : '');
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
          onClick={(event) => followLink(event, item.index)}
          onKeyDown={(event) => event.key === 'Enter' && followLink(event, item.index)}
        />
      </div>
    </>
  );
}
