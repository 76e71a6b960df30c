import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Span } from '../../../base/span';
import { BLOCK_LENGTH, blockCount, VIEW_LIMITS } from '../../view-limits';
import { layoutOf, readRows, type Separator, type TableLayout } from '../../../base/csv';
import { Progress } from '../controls/elements';
import { useLoaded } from '../hooks';
import type { ItemSource } from '../item-source';
import { Blocks } from '../scrolling/blocks';
import { readAhead } from '../scrolling/read-ahead';
import { drawHeading, drawRows, type TableBlock } from './table-rows';
import type { ViewerProps } from './viewer';

const WIDEST_COLUMN = 60;

/** A sheet's rows have the numbers that a spreadsheet gives them. Those of other tables count from the heading. */
function rowNumbers({ body }: ItemSource, headingRow: number): TableBlock['numberOf'] {
  const emptyRows = body.kind === 'text' ? body.emptyRows : undefined;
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
