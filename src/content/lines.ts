import { giveWay } from '../base/slices';
import type { Span } from '../base/span';

const MARK_EVERY = 1 << 16;

interface Mark {
  /** One-based. */
  readonly line: number;
  readonly start: number;
  /** Kept, so that a long line is not searched for its end again. */
  readonly end: number;
}

/** A text, and the starts of a few of its lines, from which any other line is near. */
export interface LinedText {
  readonly text: string;
  readonly lineMarks?: readonly Mark[];
}

/** Turns offsets into one-based line numbers and back. It only walks forward, so ask in rising order. */
export class LineFinder {
  #line = 1;
  #start = 0;
  #end: number | undefined;

  constructor(private readonly lined: LinedText) {}

  lineAt(offset: number): number {
    this.#jump(({ start }) => start <= offset);
    while (this.#advance(offset));
    return this.#line;
  }

  /** The line with its line end. Past the last line, the last. */
  spanOf(line: number): Span {
    this.#jump((mark) => mark.line <= line);
    while (this.#line < line && this.#advance(Infinity));
    return { start: this.#start, end: this.#endOfLine() };
  }

  #jump(isBefore: (mark: Mark) => boolean): void {
    const mark = this.lined.lineMarks?.findLast(isBefore);
    if (!mark || mark.line < this.#line) return;
    this.#line = mark.line;
    this.#start = mark.start;
    this.#end = mark.end;
  }

  #endOfLine(): number {
    const { text } = this.lined;
    return (this.#end ??= text.indexOf('\n', this.#start) + 1 || text.length);
  }

  #advance(limit: number): boolean {
    const next = this.#endOfLine();
    if (next > limit || next === this.lined.text.length) return false;
    this.#start = next;
    this.#end = undefined;
    this.#line++;
    return true;
  }
}

export async function markLines(text: string): Promise<LinedText> {
  const finder = new LineFinder({ text });
  const lineMarks: Mark[] = [];
  for (let offset = MARK_EVERY; offset < text.length;) {
    const line = finder.lineAt(offset);
    const { start, end } = finder.spanOf(line);
    lineMarks.push({ line, start, end });
    offset = end + MARK_EVERY;
    await giveWay();
  }
  return { text, lineMarks };
}

export function countLines(lined: LinedText): number {
  return new LineFinder(lined).lineAt(lined.text.length);
}
