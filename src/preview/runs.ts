import type { Span } from '../base/span';

/** A span of one colour. `scope` is a list of highlight.js class names. */
export interface Colour extends Span {
  readonly scope: string;
}

/** A span that is drawn in one way. */
export interface Run extends Span {
  readonly scope: string | undefined;
  readonly hidden: boolean;
}

/** The index of the first of these ordered spans that ends after `offset`. */
export function firstEndingAfter(spans: readonly Span[], offset: number): number {
  let low = 0;
  for (let high = spans.length; low < high;) {
    const middle = (low + high) >>> 1;
    if ((spans[middle]?.end ?? Infinity) > offset) high = middle;
    else low = middle + 1;
  }
  return low;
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

/** Reads the HTML that highlight.js makes back into spans of the text that it was given. */
export function coloursOf(html: string): Colour[] {
  const colours: Colour[] = [];
  const scopes: string[] = [];
  let start = 0;
  for (const [, opened, text] of html.matchAll(/<span class="([^"]*)">|<\/span>|([^<]+)/g)) {
    if (opened !== undefined) scopes.push(opened);
    else if (text === undefined) scopes.pop();
    else {
      const end = start + text.replace(/&[^;]+;/g, '&').length;
      const scope = scopes.at(-1);
      if (scope) colours.push({ start, end, scope });
      start = end;
    }
  }
  return colours;
}
