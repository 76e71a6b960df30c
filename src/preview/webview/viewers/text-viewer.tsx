import type { JSX } from 'preact';
import { useCallback, useMemo, useState } from 'preact/hooks';
import type { Reveal } from '../../../base/reveal';
import { blockCount, VIEW_LIMITS } from '../../view-limits';
import type { Block } from '../../requests';
import type { Colour } from '../../runs';
import { Tools } from '../controls/elements';
import { useLoaded } from '../hooks';
import type { ItemSource } from '../item-source';
import { Blocks } from '../scrolling/blocks';
import { readAhead } from '../scrolling/read-ahead';
import { drawRuns } from '../source/run-spans';
import { colour } from '../workers/deadline-worker';
import { useWrap, type ViewerProps } from './viewer';

const FEWEST_DIGITS = 3;

async function loadColours(item: ItemSource, signal: AbortSignal): Promise<Colour[] | undefined> {
  const { body } = item;
  if (body.kind !== 'text' || !body.language || body.length > VIEW_LIMITS.colouredLength) return undefined;
  const [colours] = await colour([{ text: await item.text(), language: body.language }], signal);
  return colours;
}

function drawLines(block: Block, colours: readonly Colour[] | undefined, reveal: Reveal | undefined): JSX.Element[] {
  const { line: firstMarked = 0, endLine: lastMarked = firstMarked } = reveal ?? {};
  const lines = block.text.split('\n');
  if (lines.at(-1) === '') lines.pop();
  let start = block.start;
  return lines.map((line, index) => {
    const span = { start, end: start + line.length - Number(line.endsWith('\r')) };
    const number = block.row + index + 1;
    start += line.length + 1;
    return (
      <div
        class={number >= firstMarked && number <= lastMarked ? 'line marked' : 'line'}
        data-number={index === 0 && block.continues ? '' : number}
      >
        <div style={{ '--indent': /^ {0,24}/.exec(line)?.[0].length }}>
          {drawRuns(block, span, colours)}
          {span.start === span.end && <br />}
        </div>
      </div>
    );
  });
}

export function TextViewer(viewer: ViewerProps): JSX.Element {
  const { item, label, reveal, onFailure } = viewer;
  const [wraps, wrapButton] = useWrap();
  const [digits, setDigits] = useState(FEWEST_DIGITS);
  const colours = useLoaded((signal) => loadColours(item, signal), [item], onFailure);
  const source = useMemo(
    () =>
      readAhead(blockCount(item.body.length), async (index) => {
        const block = await item.block(index);
        setDigits((widest) => Math.max(widest, String(block.row + block.text.split('\n').length).length));
        return block;
      }),
    [item],
  );
  const draw = useCallback((block: Block) => drawLines(block, colours, reveal), [colours, reveal]);
  return (
    <>
      <Tools>{wrapButton}</Tools>
      <Blocks
        view="source"
        viewer={viewer}
        source={source}
        draw={draw}
        layout={wraps}
        blockAt={(offset) => item.ask({ ask: 'blockAt', offset })}
        attributes={{
          class: `scroller code ${wraps ? 'wraps' : ''}`,
          style: { '--digits': digits },
          'aria-label': `Source of ${label}`,
        }}
      />
    </>
  );
}
