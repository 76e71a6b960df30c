import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import {
  type Cell,
  layoutOf,
  readRows,
  type Separator,
  type TableLayout,
  type TableRow,
  valueSpans,
} from '../../../base/csv';
import { revealHidden } from '../../../base/hidden';
import type { Span } from '../../../base/span';
import type { Block } from '../../requests';
import { BLOCK_LENGTH, blockCount, VIEW_LIMITS } from '../../view-limits';
import { Progress } from '../controls/elements';
import { useLoaded } from '../hooks';
import type { ItemSource } from '../item-source';
import { Blocks } from '../scrolling/blocks';
import { readAhead } from '../scrolling/read-ahead';
import { drawRuns } from '../source/run-spans';
import { remember, remembered } from '../state';
import type { ViewerProps } from './viewer';

/** Offsets in `rows` count from the start of the block. */
interface TableBlock extends Block {
  readonly rows: readonly TableRow[];
  /** Of the whole table. */
  readonly headingRow: number;
  /** The number that is shown beside a zero-based row of the whole table. Zero for none. */
  readonly numberOf: (row: number) => number;
}

const WIDEST_COLUMN = 60;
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
function drawHeading(block: TableBlock): JSX.Element {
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

function drawRows(block: TableBlock): (JSX.Element | false)[] {
  const first = block.row - block.headingRow;
  return block.rows.map((row, index) => first + index > 0 && drawRow(block, row, first + index));
}

/** A sheet's rows have the numbers that a spreadsheet gives them. Those of other tables count from the heading. */
function rowNumbers({ body: { emptyRows } }: ItemSource, headingRow: number): TableBlock['numberOf'] {
  if (!emptyRows) return (row) => row - headingRow;
  return (row) =>
    emptyRows.reduce((number, [first, last]) => (number > first ? number + last - first : number), row + 1);
}

async function loadBlock(item: ItemSource, index: number, { separator, headingRow }: TableLayout): Promise<TableBlock> {
  const block = await item.block(index, separator);
  const rows = readRows(block.text, separator);
  if (rows.some(({ cells }) => cells.length > VIEW_LIMITS.columns)) {
    throw new Error(`It has more than the ${VIEW_LIMITS.columns} columns that a table can show.`);
  }
  return { ...block, rows, headingRow, numberOf: rowNumbers(item, headingRow) };
}

/** In characters, the widest first being that of the row numbers. A character of East Asian scripts takes two. */
function widened(widths: readonly number[], { text, rows, row, headingRow, numberOf }: TableBlock): readonly number[] {
  const wider = [...widths];
  const fit = (column: number, width: number): void => {
    wider[column] = Math.max(wider[column] ?? 2, width);
  };
  fit(0, String(numberOf(row + rows.length)).length);
  for (const { cells } of rows.slice(Math.max(0, headingRow - row))) {
    cells.forEach(({ start, end }, column) => {
      const shown = text
        .slice(start, Math.min(end, start + WIDEST_COLUMN))
        .replace(/[\u1100-\ud7ff\uff00-\uff60]/g, '..');
      fit(column + 1, Math.min(WIDEST_COLUMN, shown.length));
    });
  }
  return wider.join() === widths.join() ? widths : wider;
}

/** Text within one cell is copied as its value, and more than that as source. */
function copyText(_: Span, { commonAncestorContainer: common }: Range): string | undefined {
  const element = common instanceof Element ? common : common.parentElement;
  return element?.closest('.row > div') ? getSelection()?.toString() : undefined;
}

function knownSeparator({ body, derived }: ItemSource): Separator | undefined {
  if (derived?.type === 'sheet') return ',';
  return body.mimeType === 'text/tab-separated-values' ? '\t' : undefined;
}

export function TableViewer(viewer: ViewerProps): JSX.Element {
  const [widths, setWidths] = useState<readonly number[]>([]);
  const table = useLoaded(
    async () => {
      const { item } = viewer;
      // A row that starts within this much lies in the first block.
      const layout = layoutOf((await item.block(0)).text.slice(0, BLOCK_LENGTH), knownSeparator(item));
      const source = readAhead(blockCount(item.body.length), async (index) => {
        const block = await loadBlock(item, index, layout);
        setWidths((known) => widened(known, block));
        return block;
      });
      return { item, separator: layout.separator, source, first: await source.load(0) };
    },
    [viewer.item],
    viewer.onFailure,
  );
  const heading = useMemo(() => table && drawHeading(table.first), [table]);
  if (!table) return <Progress label="Loading the table" />;
  const { item, separator, source } = table;
  return (
    <Blocks
      view={item.derived?.type === 'sheet' ? `sheet ${item.derived.index}` : 'table'}
      viewer={{ ...viewer, item }}
      source={source}
      draw={drawRows}
      heading={heading}
      matches={(pattern, near) => item.ask({ ask: 'matches', pattern, near, separator })}
      copyText={copyText}
      blockAt={(offset) => item.ask({ ask: 'blockAt', offset, separator })}
      attributes={{
        class: 'scroller table',
        style: { '--columns': widths.map((width) => `calc(${width}ch + 20px)`).join(' ') },
        role: 'table',
        'aria-label': viewer.label,
        'aria-rowcount': -1,
      }}
    />
  );
}

/** One sheet at a time, with the others below it as in a spreadsheet. */
export function WorkbookViewer(viewer: ViewerProps): JSX.Element {
  const { item, onFailure } = viewer;
  const sheets = (item.body.kind === 'text' ? item.body.sheets : undefined) ?? [];
  const [wanted, setWanted] = useState(remembered().sheet ?? 0);
  const index = Math.min(wanted, sheets.length - 1);
  const sheet = useLoaded(() => item.derive({ type: 'sheet', index }, sheets[index]?.start), [item, index], onFailure);
  const choose = (chosen: number): void => {
    remember({ sheet: chosen });
    setWanted(chosen);
  };
  if (!sheet) return <Progress label="Loading the sheet" />;
  return (
    <>
      {sheet.body.length > 0 ? (
        <TableViewer key={JSON.stringify(sheet.derived)} {...viewer} item={sheet} />
      ) : (
        <p class="message">This sheet is empty.</p>
      )}
      <div class="sheets" role="group" aria-label="Sheets">
        {sheets.map(({ name }, each) => (
          <button aria-pressed={each === index} onClick={() => choose(each)}>
            {revealHidden(name)}
          </button>
        ))}
      </div>
    </>
  );
}
