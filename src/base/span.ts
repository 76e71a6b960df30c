/** A part of a text, in UTF-16 code units. `end` is the first that is not in it. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** In order, and without empty ones. Those that touch become one. */
export function joinedSpans(spans: readonly Span[]): Span[] {
  const runs: Span[] = [];
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = runs.at(-1);
    if (last && start <= last.end) runs[runs.length - 1] = { start: last.start, end: Math.max(last.end, end) };
    else if (end > start) runs.push({ start, end });
  }
  return runs;
}

/** A binary search: `holds` must be false up to some index, and true from there on. */
export function firstIndexWhere(length: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The index of the first of these ordered spans that ends after `offset`. */
export function firstEndingAfter(spans: readonly Span[], offset: number): number {
  return firstIndexWhere(spans.length, (at) => (spans[at]?.end ?? Infinity) > offset);
}

/** The text with something else in place of each span. They are in order and apart. */
export function replacedSpans(text: string, spans: Iterable<Span>, replace: (part: string) => string): string {
  let result = '';
  let from = 0;
  for (const { start, end } of spans) {
    result += text.slice(from, start) + replace(text.slice(start, end));
    from = end;
  }
  return result + text.slice(from);
}
