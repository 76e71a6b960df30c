import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { Blocks } from '../scrolling/blocks';
import { readAhead } from '../scrolling/read-ahead';
import type { ViewerProps } from './viewer';

const ROW_BYTES = 16;
const BLOCK_BYTES = 64 * ROW_BYTES;

const hex = (value: number, digits: number): string => value.toString(16).toUpperCase().padStart(digits, '0');
const printable = (byte: number): string => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : '.');

function drawRows({ start, bytes }: { start: number; bytes: Uint8Array }): JSX.Element[] {
  return Array.from({ length: Math.ceil(bytes.length / ROW_BYTES) }, (_, index) => {
    const row = [...bytes.subarray(index * ROW_BYTES, (index + 1) * ROW_BYTES)];
    const pairs = row.map((byte, column) => (column === ROW_BYTES / 2 ? ' ' : '') + hex(byte, 2));
    return (
      <div class="line" data-number={hex(start + index * ROW_BYTES, 8)}>
        <div>
          {pairs.join(' ').padEnd(ROW_BYTES * 3 + 3)}
          <span class="hljs-string">{row.map(printable).join('')}</span>
        </div>
      </div>
    );
  });
}

export function HexViewer({ item, label, onFailure }: ViewerProps): JSX.Element {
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
      source={source}
      draw={drawRows}
      onFailure={onFailure}
      attributes={{ class: 'scroller code', style: { '--digits': 8 }, 'aria-label': `Bytes of ${label}` }}
    />
  );
}
