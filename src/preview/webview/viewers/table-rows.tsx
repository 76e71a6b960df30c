import type { JSX } from 'preact';
import type { Block } from '../../requests';
import { type Cell, type TableRow, valueSpans } from '../../../base/csv';
import { drawRuns } from '../source/run-spans';

/** Offsets in `rows` count from the start of the block. */
export interface TableBlock extends Block {
  readonly rows: readonly TableRow[];
  /** Of the whole table. */
  readonly headingRow: number;
  /** The number that is shown beside a zero-based row of the whole table. Zero for none. */
  readonly numberOf: (row: number) => number;
}

const NUMBER = /^[-+]?[\d.,]{0,40}\d%?$/;

function drawValue(block: Block, cell: Cell): ReturnType<typeof drawRuns> {
  return valueSpans(block.text, cell).flatMap(({ start, end }) =>
    drawRuns(block, { start: block.start + start, end: block.start + end }),
  );
}

function drawRow(block: TableBlock, { cells }: TableRow, number: number): JSX.Element {
  const role = number === 0 ? 'columnheader' : 'cell';
  return (
    <div
      role="row"
      class={number === 0 ? 'row heading' : 'row'}
      aria-rowindex={number + 1}
      data-number={block.numberOf(block.headingRow + number) || ''}
    >
      {cells.map((cell) => (
        <div
          role={cell.start === cell.end ? 'cell' : role}
          class={NUMBER.test(block.text.slice(cell.start, cell.end)) ? 'number' : undefined}
        >
          {drawValue(block, cell)}
        </div>
      ))}
    </div>
  );
}

/** The title and the heading. Both lie in the first block. */
export function drawHeading(block: TableBlock): JSX.Element {
  const heading = block.rows[block.headingRow];
  const titles = block.rows.slice(0, block.headingRow).flatMap(({ cells }) => {
    const filled = cells.filter(({ start, end }) => start < end);
    const drawn = filled.map((cell) => <span>{drawValue(block, cell)}</span>);
    return filled.length > 0 ? <div>{drawn}</div> : [];
  });
  return (
    <>
      {titles.length > 0 && (
        <div class="table-title" role="caption">
          {titles}
        </div>
      )}
      {heading && drawRow(block, heading, 0)}
    </>
  );
}

export function drawRows(block: TableBlock): (JSX.Element | false)[] {
  const first = block.row - block.headingRow;
  return block.rows.map((row, index) => first + index > 0 && drawRow(block, row, first + index));
}
