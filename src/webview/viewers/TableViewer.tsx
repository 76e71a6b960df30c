import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Span } from '../../core/content/hidden';
import { blockCount, VIEW_LIMITS } from '../../core/viewing/limits';
import type { Block } from '../../core/viewing/requests';
import { guessSeparator, readRows, type Cell, type Row, type Separator } from '../../core/viewing/table';
import { Progress } from '../controls/Progress';
import { useLoaded } from '../hooks';
import type { ItemSource } from '../itemSource';
import { readAhead } from '../scrolling/readAhead';
import { drawRuns, withControls } from '../source/runs';
import { SourceBlocks } from '../source/SourceBlocks';
import type { ViewerProps } from './viewer';

/** Offsets in `rows` count from the start of the block. */
interface TableBlock extends Block {
  readonly rows: readonly Row[];
}

const WIDEST_COLUMN = 60;
const NUMBER = /^[-+]?[\d.,]*\d%?$/;

async function loadBlock(item: ItemSource, index: number, separator: Separator): Promise<TableBlock> {
  const block = await item.block(index, separator);
  const rows = readRows(block.text, separator);
  if (rows.some(({ cells }) => cells.length > VIEW_LIMITS.columns)) {
    throw new Error(`It has more than the ${VIEW_LIMITS.columns} columns that a table can show.`);
  }
  return { ...withControls(block), rows };
}

/** In characters, the widest first being that of the row numbers. A character of East Asian scripts takes two. */
function widened(widths: readonly number[], { text, rows, row }: TableBlock): readonly number[] {
  const wider = [...widths];
  const fit = (column: number, width: number): number => (wider[column] = Math.max(wider[column] ?? 2, width));
  fit(0, String(row + rows.length).length);
  for (const { cells } of rows) {
    cells.forEach(({ start, end }, column) => {
      const shown = text
        .slice(start, Math.min(end, start + WIDEST_COLUMN))
        .replace(/[\u1100-\ud7ff\uff00-\uff60]/g, '..');
      fit(column + 1, Math.min(WIDEST_COLUMN, shown.length));
    });
  }
  return wider.join() === widths.join() ? widths : wider;
}

/** The spans of a cell's value: all of it, but for the second of each doubled quote. */
function valueSpans(block: Block, { start, end, quoted }: Cell): Span[] {
  const parts = quoted ? block.text.slice(start, end).split('""') : [block.text.slice(start, end)];
  let from = block.start + start;
  return parts.map(({ length }, index) => {
    const span = { start: from, end: from + length + Number(index < parts.length - 1) };
    from = span.end + 1;
    return span;
  });
}

function drawRow(block: TableBlock, { cells }: Row, number: number): JSX.Element {
  const role = number === 0 ? 'columnheader' : 'cell';
  return (
    <div role="row" class={number === 0 ? 'row heading' : 'row'} aria-rowindex={number + 1} data-number={number || ''}>
      {cells.map((cell) => (
        <div
          role={cell.start === cell.end ? 'cell' : role}
          class={
            cell.end - cell.start < 40 && NUMBER.test(block.text.slice(cell.start, cell.end)) ? 'number' : undefined
          }
        >
          {valueSpans(block, cell).flatMap((span) => drawRuns(block, span))}
        </div>
      ))}
    </div>
  );
}

function drawRows(block: TableBlock): (JSX.Element | false)[] {
  return block.rows.map((row, index) => block.row + index > 0 && drawRow(block, row, block.row + index));
}

/** Text within one cell is copied as its value, and more than that as source. */
function copyText(_: Span, { commonAncestorContainer: common }: Range): string | undefined {
  const element = common instanceof Element ? common : common.parentElement;
  return element?.closest('.row > div') ? getSelection()?.toString() : undefined;
}

export function TableViewer(viewer: ViewerProps): JSX.Element {
  const [widths, setWidths] = useState<readonly number[]>([]);
  const table = useLoaded(
    async () => {
      const { item } = viewer;
      const sample = (await item.block(0)).text;
      const separator = item.mimeType === 'text/tab-separated-values' ? '\t' : guessSeparator(sample);
      const source = readAhead(blockCount(item.body.length), async (index) => {
        const block = await loadBlock(item, index, separator);
        setWidths((known) => widened(known, block));
        return block;
      });
      return { item, separator, source, first: await source.load(0) };
    },
    [viewer.item],
    viewer.onFailure,
  );
  const heading = useMemo(() => table?.first.rows[0] && drawRow(table.first, table.first.rows[0], 0), [table]);
  if (!table) return <Progress label="Loading the table" />;
  const { item, separator, source } = table;
  return (
    <SourceBlocks
      view="table"
      viewer={{ ...viewer, item }}
      source={source}
      draw={drawRows}
      heading={heading}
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
