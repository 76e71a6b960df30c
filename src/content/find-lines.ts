import { LineFinder } from './lines';
import type { LineMatch, Pattern } from '../base/jobs';
import type { Span } from '../base/span';
import { toRegExp } from './pattern';

/** The first `limit` lines on which a match starts. */
export function findLines(text: string, pattern: Pattern, limit: number): LineMatch[] {
  const expression = toRegExp(pattern);
  const lines = new LineFinder({ text });
  const found: LineMatch[] = [];
  while (found.length < limit && expression.lastIndex < text.length) {
    const match = expression.exec(text);
    if (!match || (match.index === text.length && text.endsWith('\n'))) break;
    const line = lines.lineAt(match.index);
    const { start, end } = lines.spanOf(line);
    found.push({ line, start, end, match: { start: match.index, end: Math.min(expression.lastIndex, end) } });
    expression.lastIndex = end;
  }
  return found;
}

export function findSpans(text: string, pattern: Pattern, limit: number): Span[] {
  const spans: Span[] = [];
  for (const { 0: match, index } of text.matchAll(toRegExp(pattern))) {
    if (match) spans.push({ start: index, end: index + match.length });
    if (spans.length === limit) break;
  }
  return spans;
}
