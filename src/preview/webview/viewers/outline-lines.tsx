import type { JSX } from 'preact';
import { hiddenWithin } from '../../../base/hidden';
import { INDENT, type Outline, type OutlineLine } from '../../outline';
import { Icon } from '../controls/codicon';
import { drawRuns } from '../source/run-spans';

export interface OutlineBlock {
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

export function drawLines({ outline, folded, indexes }: OutlineBlock, toggle: (index: number) => void): JSX.Element[] {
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
