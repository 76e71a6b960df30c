import type { Span } from '../model/span';
import { formatNumber } from '../model/wording';
import { BLOCK_LENGTH, VIEW_LIMITS } from './view-limits';
import type { Colour } from './runs';

// Formatted JSON and XML are spans of the source laid out anew. No value is parsed, so none can change.

export interface OutlineLine extends Span {
  readonly depth: number;
  /** The index of the line that closes what this one opens. */
  closer?: number;
}

export interface Part extends Colour {
  readonly spaceAfter?: boolean;
}

export interface Outline {
  readonly text: string;
  readonly lines: readonly OutlineLine[];
  parts(line: Span): Part[];
}

export const INDENT = '  ';
const BLOCK_LINES = 64;

/** Collects lines and pairs each closing line with its opening one. Throws, saying why, where they do not pair. */
export class OutlineBuilder {
  readonly #lines: OutlineLine[] = [];
  readonly #open: { readonly line: OutlineLine; readonly name: string }[] = [];

  constructor(private readonly text: string) {}

  add(start: number, end: number): OutlineLine {
    if (end - start > VIEW_LIMITS.rowLength) throw this.fault(start, 'has a value too long to format');
    const line = { start, end, depth: this.#open.length };
    this.#lines.push(line);
    return line;
  }

  open(start: number, end: number, name: string): void {
    if (this.#open.length >= VIEW_LIMITS.depth) throw this.fault(start, 'is nested too deeply to format');
    this.#open.push({ line: this.add(start, end), name });
  }

  close(start: number, end: number, name: string): void {
    const opened = this.#open.pop();
    if (opened?.name !== name) throw this.fault(start, 'closes something that is not open');
    opened.line.closer = this.#lines.length;
    this.add(start, end);
  }

  finish(): OutlineLine[] {
    const unclosed = this.#open.at(-1);
    if (unclosed) throw this.fault(unclosed.line.start, 'opens something that is never closed');
    return this.#lines;
  }

  fault(offset: number, what: string): Error {
    return new Error(`Line ${formatNumber(this.text.slice(0, offset).split('\n').length)} ${what}.`);
  }
}

/** The indexes of the lines that no fold hides, in blocks. A folded line stands for its closing line too. */
export function unfoldedBlocks({ lines }: Outline, folded: ReadonlySet<number>): number[][] {
  const blocks: number[][] = [];
  let room = 0;
  for (let index = 0, line = lines[0]; line; line = lines[++index]) {
    if (room <= 0) {
      blocks.push([]);
      room = BLOCK_LENGTH;
    }
    blocks.at(-1)?.push(index);
    room -= Math.max(line.end - line.start, BLOCK_LENGTH / BLOCK_LINES);
    if (folded.has(index)) index = line.closer ?? index;
  }
  return blocks;
}

/** A span of the source as the outline lays it out. */
export function formatted(outline: Outline, { start, end }: Span): string {
  const write = (part: Part): string =>
    outline.text.slice(Math.max(start, part.start), Math.min(end, part.end)) +
    (part.spaceAfter && part.end > start && part.end < end ? ' ' : '');
  return outline.lines
    .filter((line) => line.end > start && line.start < end)
    .map((line, index) => INDENT.repeat(index && line.depth) + outline.parts(line).map(write).join(''))
    .join('\n');
}
