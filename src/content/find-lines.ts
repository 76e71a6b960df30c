import { readRow, type Separator, valueSpans } from '../base/csv';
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

/** Looks in the value of each cell, as a table shows it. The spans are in the source. */
export function findInCells(text: string, separator: Separator, pattern: Pattern, limit: number): Span[] {
  const expression = toRegExp(pattern);
  const spans: Span[] = [];
  for (let start = 0; start < text.length;) {
    const { cells, end } = readRow(text, start, separator);
    for (const cell of cells) {
      const written = text.slice(cell.start, cell.end);
      const value = cell.quoted ? written.replaceAll('""', '"') : written;
      if (value.search(expression) < 0) continue;
      const parts = valueSpans(text, cell);
      // Each part before an offset is followed by one quote that is not shown.
      let passed = 0;
      const inSource = (offset: number): number => {
        while (cell.start + offset + passed >= (parts[passed]?.end ?? Infinity)) passed++;
        return cell.start + offset + passed;
      };
      for (const { 0: match, index } of value.matchAll(expression)) {
        if (match) spans.push({ start: inSource(index), end: inSource(index + match.length - 1) + 1 });
        if (spans.length === limit) return spans;
      }
    }
    start = end;
  }
  return spans;
}
