import type { JSX } from 'preact';
import { useCallback, useMemo, useRef, useState } from 'preact/hooks';
import { hiddenWithin } from '../../../base/hidden';
import type { Matches, Pattern } from '../../../base/jobs';
import { firstEndingAfter } from '../../../base/span';
import { outlineJson } from '../../json';
import { carryFolds, formatted, INDENT, type Outline, type OutlineLine, unfoldedBlocks } from '../../outline';
import { outlineXml } from '../../xml';
import { Icon, IconButton, Progress, Tools } from '../controls/elements';
import { useLoaded } from '../hooks';
import { Blocks } from '../scrolling/blocks';
import { drawRuns } from '../source/run-spans';
import { useWrap, type ViewerProps } from './viewer';

interface OutlineBlock {
  readonly outline: Outline;
  readonly folded: ReadonlySet<number>;
  readonly indexes: readonly number[];
}

function drawParts(outline: Outline, line: OutlineLine): JSX.Element[] {
  const stretch = { start: 0, text: outline.text, hidden: hiddenWithin(outline.text, line) };
  return outline.parts(line).map((part) => (
    <>
      {drawRuns(stretch, part, [part])}
      {part.spaceAfter && ' '}
    </>
  ));
}

function drawLines({ outline, folded, indexes }: OutlineBlock, toggle: (index: number) => void): JSX.Element[] {
  return indexes.flatMap((index) => {
    const line = outline.lines[index];
    if (!line) return [];
    const closer = outline.lines[line.closer ?? -1];
    const isFolded = closer !== undefined && folded.has(index);
    return (
      <div key={index} class="line" data-number={index + 1}>
        <span class="fold">
          {closer && (
            <button
              aria-label={`Line ${index + 1}`}
              title={isFolded ? 'Unfold' : 'Fold'}
              aria-expanded={!isFolded}
              onClick={() => toggle(index)}
            >
              <Icon name={isFolded ? 'chevronRight' : 'chevronDown'} />
            </button>
          )}
        </span>
        <div style={{ '--indent': line.depth * INDENT.length }}>
          {drawParts(outline, line)}
          {isFolded && <span class="ellipsis" onClick={() => toggle(index)} />}
          {isFolded && drawParts(outline, closer)}
        </div>
      </div>
    );
  });
}

function FoldableOutline({ viewer, outline }: { viewer: ViewerProps; outline: Outline }): JSX.Element {
  const { lines } = outline;
  const [wraps, wrapButton] = useWrap();
  const [folds, setFolds] = useState<Pick<OutlineBlock, 'outline' | 'folded'>>({ outline, folded: new Set() });
  const folded = useMemo(() => carryFolds(folds.outline, folds.folded, outline), [folds, outline]);
  const setFolded = (next: ReadonlySet<number>): void => setFolds({ outline, folded: next });
  const source = useMemo(() => {
    const blocks = unfoldedBlocks(outline, folded);
    return {
      count: blocks.length,
      load: (block: number) => Promise.resolve({ outline, folded, indexes: blocks[block] ?? [] }),
    };
  }, [outline, folded]);
  const draw = useCallback(
    (block: OutlineBlock) =>
      drawLines(block, (index) => {
        const next = new Set(block.folded);
        if (!next.delete(index)) next.add(index);
        setFolds({ outline: block.outline, folded: next });
      }),
    [],
  );

  /** Opens the folds that hide the offset. */
  async function blockAt(offset: number): Promise<number> {
    const line = Math.min(firstEndingAfter(lines, offset), lines.length - 1);
    const kept = new Set([...folded].filter((index) => index >= line || (lines[index]?.closer ?? 0) < line));
    if (kept.size < folded.size) {
      setFolded(kept);
      await new Promise(requestAnimationFrame);
    }
    return unfoldedBlocks(outline, kept).findIndex((indexes) => indexes.includes(line));
  }

  const asked = useRef<Pattern>(undefined);
  /** A key and its value may be typed with the space that only the formatting has. */
  async function matches(pattern: Pattern, near: number): Promise<Matches> {
    asked.current = pattern;
    const found = await viewer.item.ask({ ask: 'matches', pattern, near });
    const source = pattern.source.replace(/(^|"): /g, '$1:');
    // A second try would cancel the search for a newer pattern.
    if (found.count > 0 || source === pattern.source || asked.current !== pattern) return found;
    return viewer.item.ask({ ask: 'matches', pattern: { ...pattern, source }, near });
  }

  function foldAll(): void {
    const isOneValue = lines.filter(({ depth, closer }) => depth === 0 && closer !== undefined).length === 1;
    const foldable = lines.flatMap(({ depth, closer }, index) => (closer && (depth > 0 || !isOneValue) ? index : []));
    setFolded(new Set(foldable));
  }

  return (
    <>
      <Tools>
        {folded.size > 0 ? (
          <IconButton icon="expandAll" label="Unfold All" onClick={() => setFolded(new Set())} />
        ) : (
          <IconButton icon="collapseAll" label="Fold All" onClick={foldAll} />
        )}
        {wrapButton}
      </Tools>
      <Blocks
        view="outline"
        viewer={viewer}
        source={source}
        draw={draw}
        layout={wraps}
        blockAt={blockAt}
        matches={matches}
        copyText={(span) => formatted(outline, span)}
        attributes={{
          class: `scroller code outline ${wraps ? 'wraps' : ''}`,
          style: { '--digits': Math.max(3, String(lines.length).length) },
          'aria-label': `${viewer.label}, formatted`,
        }}
      />
    </>
  );
}

export function OutlineViewer(viewer: ViewerProps): JSX.Element {
  const { item, onFailure } = viewer;
  const outlineOf = item.body.kind === 'text' && item.body.format === 'xml' ? outlineXml : outlineJson;
  const loaded = useLoaded(async () => ({ item, outline: outlineOf(await item.text()) }), [item], onFailure);
  if (!loaded) return <Progress label="Formatting" />;
  return <FoldableOutline viewer={{ ...viewer, item: loaded.item }} outline={loaded.outline} />;
}
