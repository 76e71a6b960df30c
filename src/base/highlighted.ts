import type { Span } from './span';

/**
 * Reads the HTML that highlight.js makes back into spans of the text that it was given. `scopeOf` gets the classes around
 * a piece of text, the innermost last, and gives none to leave it out. Neighbours of one scope become one span.
 */
export function scopedSpans(
  html: string,
  scopeOf: (classes: readonly string[]) => string | undefined,
): (Span & { scope: string })[] {
  const spans: { start: number; end: number; scope: string }[] = [];
  const classes: string[] = [];
  let end = 0;
  for (const [, opened, text] of html.matchAll(/<span class="([^"]*)">|<\/span>|([^<]+)/g)) {
    if (opened !== undefined) classes.push(opened);
    else if (text === undefined) classes.pop();
    else {
      const start = end;
      end += text.replace(/&[^;]+;/g, '&').length;
      const scope = scopeOf(classes);
      const last = spans.at(-1);
      if (last?.end === start && last.scope === scope) last.end = end;
      else if (scope) spans.push({ start, end, scope });
    }
  }
  return spans;
}
