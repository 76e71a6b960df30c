import { characterBoundary, giveWay } from '../base/slices';
import { hiddenWithin } from '../base/hidden';
import { inSharedMemory } from '../content/decode';
import { BLOCK_LENGTH, blockCount, VIEW_LIMITS } from './view-limits';
import type { Block } from './requests';
import { readRow, type Separator } from '../base/csv';

interface Boundary {
  readonly offset: number;
  /** How many lines or rows end before it. */
  readonly row: number;
}

/** Not hidden, since logs are full of them, but a font draws them as nothing or as a box. */
const CONTROL = /\r(?!\n)|[\f\x1b]/g; // eslint-disable-line no-control-regex

function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}

/** The first line start from `target` on. A line that runs through the whole next block is cut at `target`. */
function lineBoundary(text: string, from: Boundary, target: number): Boundary {
  const ahead = text.slice(target - 1, target - 1 + BLOCK_LENGTH);
  const cut = ahead.length < BLOCK_LENGTH ? text.length : characterBoundary(text, target);
  const lineEnd = ahead.indexOf('\n');
  const offset = lineEnd < 0 ? cut : target + lineEnd;
  return { offset, row: from.row + countLineEnds(text.slice(from.offset, offset)) };
}

function rowBoundary(text: string, from: Boundary, target: number, separator: Separator): Boundary {
  // A quote that never closes must not cause a search through the whole text.
  const reach = text.slice(0, target + VIEW_LIMITS.rowLength);
  let { offset, row } = from;
  for (; offset < Math.min(target, text.length); row++) offset = readRow(reach, offset, separator).end;
  if (offset === reach.length && offset < text.length) throw new Error(`Row ${row} is too long for a table.`);
  return { offset, row };
}

/**
 * Cuts a text into blocks, only as far as someone has asked. Block `n` starts at the first line, or row, from
 * `n * BLOCK_LENGTH` on, so the number of blocks is known at once, and some may be empty.
 */
export class BlockIndex {
  readonly #boundaries: Boundary[] = [{ offset: 0, row: 0 }];
  #shared: Promise<SharedArrayBuffer> | undefined;

  constructor(
    private readonly text: string,
    private readonly signal: AbortSignal,
    private readonly separator?: Separator,
  ) {}

  /** For the worker, which searches all of it at each key that is typed. */
  get sharedText(): Promise<SharedArrayBuffer> {
    return (this.#shared ??= inSharedMemory(this.text));
  }

  /** Indexes without a pause, so it is for the first few blocks only. */
  blockNow(index: number): Block {
    const { offset: start, row } = this.#boundary(index);
    const end = this.#boundary(index + 1).offset;
    const text = this.text.slice(start, end);
    const controls = Array.from(text.matchAll(CONTROL), ({ index: at }) => ({
      start: start + at,
      end: start + at + 1,
    }));
    const hidden = [...hiddenWithin(this.text, { start, end }), ...controls].sort((a, b) => a.start - b.start);
    return { start, row, text, hidden, continues: start > 0 && this.text[start - 1] !== '\n' };
  }

  async block(index: number): Promise<Block> {
    await this.#indexUntil(() => this.#boundaries.length > index);
    return this.blockNow(index);
  }

  async blockAt(offset: number): Promise<number> {
    const within = Math.max(0, Math.min(offset, this.text.length - 1));
    await this.#indexUntil((last) => last.offset > within);
    return this.#boundaries.findLastIndex((boundary) => boundary.offset <= within);
  }

  /** The offset of a one-based line, or the end of the text if it has fewer. */
  async lineStart(line: number): Promise<number> {
    await this.#indexUntil((last) => last.row >= line - 1);
    let { offset, row } = this.#boundaries.findLast((boundary) => boundary.row < line - 1) ?? this.#boundary(0);
    for (; row < line - 1 && offset < this.text.length; row++) {
      offset = this.text.indexOf('\n', offset) + 1 || this.text.length;
    }
    return offset;
  }

  async #indexUntil(reached: (last: Boundary) => boolean): Promise<void> {
    const boundaries = this.#boundaries;
    while (boundaries.length <= blockCount(this.text.length) && !reached(this.#boundary(boundaries.length - 1))) {
      this.#boundary(boundaries.length);
      await giveWay(this.signal);
    }
  }

  #boundary(wanted: number): Boundary {
    const index = Math.min(wanted, blockCount(this.text.length));
    this.#boundaries[index] ??= this.separator
      ? rowBoundary(this.text, this.#boundary(index - 1), index * BLOCK_LENGTH, this.separator)
      : lineBoundary(this.text, this.#boundary(index - 1), index * BLOCK_LENGTH);
    return this.#boundaries[index];
  }
}
