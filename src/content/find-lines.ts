import { readRow, type Separator, valueSpans } from '../base/csv';
import { LineFinder } from './lines';
import type { JobInput, LineMatch, Matches, Pattern } from '../base/jobs';
import type { Span } from '../base/span';
import { toRegExp } from './pattern';

const MOST_LISTED = 20_000;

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

function* matchesIn(text: string, expression: RegExp): Generator<Span> {
  for (const { 0: match, index } of text.matchAll(expression)) {
    if (match) yield { start: index, end: index + match.length };
  }
}

/** Looks in the value of each cell, as a table shows it. The spans are in the source. */
function* matchesInCells(text: string, expression: RegExp, separator: Separator): Generator<Span> {
  for (let next = 0; next < text.length;) {
    const row = readRow(text, next, separator);
    for (const cell of row.cells) {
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
      for (const { start, end } of matchesIn(value, expression)) {
        yield { start: inSource(start), end: inSource(end - 1) + 1 };
      }
    }
    next = row.end;
  }
}

/** Counts all matches, and lists thousands on each side of `near`. */
export function findMatches({ text: given, pattern, near, separator }: JobInput<'findMatches'>): Matches {
  const text = typeof given === 'string' ? given : Buffer.from(given).toString();
  const expression = toRegExp(pattern);
  // Other text has the same matches in the source, where they are found much sooner.
  const needsCells = separator && (pattern.isRegExp || [separator, '"'].some((sign) => pattern.source.includes(sign)));
  const listed: Span[] = [];
  let skipped = 0;
  let count = 0;
  for (const match of needsCells ? matchesInCells(text, expression, separator) : matchesIn(text, expression)) {
    const endsTooEarly = listed.length === MOST_LISTED && (listed[0.75 * MOST_LISTED]?.start ?? near) < near;
    if (endsTooEarly) skipped += listed.splice(0, MOST_LISTED / 2).length;
    if (listed.length < MOST_LISTED) listed.push(match);
    count++;
  }
  return { listed, skipped, count };
}
