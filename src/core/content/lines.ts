import type { Span } from './hidden';

/** Turns offsets into one-based line numbers and back. It only walks forward, so ask in rising order. */
export class LineFinder {
  #line = 1;
  #start = 0;

  constructor(private readonly text: string) {}

  lineAt(offset: number): number {
    while (this.#advance(offset));
    return this.#line;
  }

  /** The line with its line end. Past the last line, the last. */
  spanOf(line: number): Span {
    while (this.#line < line && this.#advance(Infinity));
    return { start: this.#start, end: this.text.indexOf('\n', this.#start) + 1 || this.text.length };
  }

  #advance(limit: number): boolean {
    const next = this.text.indexOf('\n', this.#start) + 1;
    if (next === 0 || next > limit || next === this.text.length) return false;
    this.#start = next;
    this.#line++;
    return true;
  }
}

export function countLines(text: string): number {
  return new LineFinder(text).lineAt(text.length);
}
