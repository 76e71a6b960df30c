import { scopedSpans } from '../base/highlighted';
import { firstEndingAfter, type Span } from '../base/span';

/** A span of one colour. `scope` is a list of highlight.js class names. */
export interface Colour extends Span {
  readonly scope: string;
}

/** A span that is drawn in one way. */
export interface Run extends Span {
  readonly scope: string | undefined;
  readonly hidden: boolean;
}

/** Covers `span` with runs. Both lists are in order, and neither overlaps itself. */
export function toRuns(span: Span, colours: readonly Colour[], hidden: readonly Span[]): Run[] {
  const runs: Run[] = [];
  for (let start = span.start; start < span.end;) {
    const mark = hidden[firstEndingAfter(hidden, start)];
    const colour = colours[firstEndingAfter(colours, start)];
    const isHidden = mark !== undefined && mark.start <= start;
    const isColoured = colour !== undefined && colour.start <= start;
    const colourChange = isColoured ? colour.end : (colour?.start ?? Infinity);
    const change = isHidden ? mark.end : Math.min(mark?.start ?? Infinity, colourChange);
    const end = Math.min(change, span.end);
    runs.push({ start, end, hidden: isHidden, scope: isColoured && !isHidden ? colour.scope : undefined });
    start = end;
  }
  return runs;
}

export function coloursOf(html: string): Colour[] {
  return scopedSpans(html, (scopes) => scopes.at(-1));
}
