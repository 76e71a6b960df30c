import type { Span } from '../base/span';
import { formatNumber } from '../base/wording';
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

/** For each line that opens something, a number that stands for its way from the root. `known` holds those given out. */
function foldPaths({ text, lines }: Outline, known: Map<string, number>): Map<number, number> {
  const paths = new Map<number, number>();
  const sourceOf = (index: number): string => text.slice(lines[index]?.start, lines[index]?.end);
  const visit = (parent: number, first: number, end: number): void => {
    const children: number[] = [];
    const counts = new Map<string, number>();
    const count = (name: string): number => counts.set(name, (counts.get(name) ?? 0) + 1).get(name) ?? 0;
    for (let index = first; index < end; index = (lines[index]?.closer ?? index) + 1) {
      if (lines[index]?.closer === undefined) continue;
      children.push(index);
      count(sourceOf(index));
    }
    for (const index of children) {
      // The elements of a list all open alike, so their first lines tell them apart, and then their order.
      const own = sourceOf(index);
      const name = `${parent} ${own} ${counts.get(own) === 1 ? '' : sourceOf(index + 1)}`;
      const way = `${count(name)} ${name}`;
      const path = known.get(way) ?? known.size;
      known.set(way, path);
      paths.set(index, path);
      visit(path, index + 1, lines[index]?.closer ?? 0);
    }
  };
  visit(-1, 0, lines.length);
  return paths;
}

/** The lines of a newer version that open what was folded in the older one. */
export function carryFolds(older: Outline, folded: ReadonlySet<number>, newer: Outline): ReadonlySet<number> {
  if (older === newer || folded.size === 0) return folded;
  const known = new Map<string, number>();
  const before = foldPaths(older, known);
  const wanted = new Set([...folded].map((index) => before.get(index)));
  return new Set([...foldPaths(newer, known)].flatMap(([index, path]) => (wanted.has(path) ? index : [])));
}
