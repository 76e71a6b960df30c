import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Span } from '../../../base/span';
import { formatBytes } from '../../../base/wording';
import { VIEW_LIMITS } from '../../view-limits';
import type { ItemSource } from '../item-source';
import { Blocks } from '../scrolling/blocks';
import { readAhead } from '../scrolling/read-ahead';
import type { ViewerProps } from './viewer';

const ROW_BYTES = 16;
const BLOCK_BYTES = 64 * ROW_BYTES;

const hex = (value: number, digits: number): string => value.toString(16).toUpperCase().padStart(digits, '0');
const printable = (byte: number): string => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.');

function rowsOf(bytes: Uint8Array): { pairs: string; letters: string }[] {
  return Array.from({ length: Math.ceil(bytes.length / ROW_BYTES) }, (_, index) => {
    const row = [...bytes.subarray(index * ROW_BYTES, (index + 1) * ROW_BYTES)];
    const pairs = row.map((byte, column) => (column === ROW_BYTES / 2 ? ' ' : '') + hex(byte, 2));
    return { pairs: pairs.join(' ').padEnd(ROW_BYTES * 3 + 3), letters: row.map(printable).join('') };
  });
}

function drawRows({ start, bytes }: { start: number; bytes: Uint8Array }): JSX.Element[] {
  return rowsOf(bytes).map(({ pairs, letters }, index) => (
    <div class="line" data-number={hex(start + index * ROW_BYTES, 8)}>
      <div>
        {pairs}
        <span class="hljs-string">{letters}</span>
        {/* At its end, so that every place in the row stands for the row's start. */}
        <span data-at={start + index * ROW_BYTES} />
      </div>
    </div>
  ));
}

/** Text within one row is copied as it is, and more than that in whole rows. */
async function copyText(item: ItemSource, { start, end: lastRow }: Span): Promise<string> {
  const end = Math.min(item.body.length, lastRow + ROW_BYTES);
  if (end - start <= ROW_BYTES) return getSelection()?.toString() ?? '';
  const { copiedHexBytes } = VIEW_LIMITS;
  if (end - start > copiedHexBytes) {
    throw new Error(`The selection is over the ${formatBytes(copiedHexBytes)} that can be copied as hex. Use Save As.`);
  }
  const parts: string[] = [];
  const step = 64 * BLOCK_BYTES;
  for (let from = start; from < end; from += step) {
    const rows = rowsOf(await item.ask({ ask: 'bytes', start: from, end: Math.min(end, from + step) }));
    parts.push(rows.map(({ pairs, letters }) => `${pairs}${letters}\n`).join(''));
  }
  return parts.join('');
}

export function HexViewer(viewer: ViewerProps): JSX.Element {
  const { item, label } = viewer;
  const source = useMemo(
    () =>
      readAhead(Math.ceil(item.body.length / BLOCK_BYTES), async (index) => {
        const start = index * BLOCK_BYTES;
        return { start, bytes: await item.ask({ ask: 'bytes', start, end: start + BLOCK_BYTES }) };
      }),
    [item],
  );
  return (
    <Blocks
      view="hex"
      viewer={viewer}
      source={source}
      draw={drawRows}
      inTextForm={() => undefined}
      copyText={(span) => copyText(item, span)}
      attributes={{ class: 'scroller code', style: { '--digits': 8 }, 'aria-label': `Bytes of ${label}` }}
    />
  );
}
