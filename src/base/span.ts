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
