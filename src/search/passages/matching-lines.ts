import type { LineMatch, Pattern } from '../../base/jobs';
import type { Span } from '../../base/span';
import { findLines } from '../../content/find-lines';
import { LineFinder } from '../../content/lines';
import { plainText } from '../../content/plain-text';
import type { PassageSpan } from './splitting';

const AROUND_MATCH = 500;
const LONGEST_READ = 20_000;

/** A line that matches, with the headings and columns of the passage in which it stands. */
export interface MatchingLine extends PassageSpan {
  /** Where in the line the match begins. */
  readonly offset: number;
}

interface Searched {
  readonly text: string;
  readonly spans?: readonly Span[] | undefined;
  /** The text is Markdown that we have made of a document, whose author never saw its marks. */
  readonly isConverted?: boolean;
}

/** A line of a converted document may match as it is written or as it reads. */
function linesIn({ text, isConverted }: Searched, pattern: Pattern, limit: number): LineMatch[] {
  const written = findLines(text, pattern, limit);
  if (!isConverted) return written;
  const asRead = (line: string): string => (line.length > LONGEST_READ ? line : plainText(line.replace(/^#+ /, '')));
  const lines = new LineFinder({ text });
  const read = findLines(text.replace(/[^\n]+/g, asRead), pattern, limit).map(({ line, start, match }) => {
    const span = lines.spanOf(line);
    const at = span.start + match.start - start;
    return { ...span, line, match: { start: at, end: at + match.end - match.start } };
  });
  const byLine = new Map([...read, ...written].map((each) => [each.line, each]));
  return [...byLine.values()].sort((a, b) => a.line - b.line);
}

/** The first lines with a match, in the `spans` if there are any. Of a line that fills several passages, it gives one. */
export function matchingLines(
  searched: Searched,
  passages: readonly PassageSpan[],
  pattern: Pattern,
  limit: number,
): MatchingLine[] {
  const { spans } = searched;
  const found: MatchingLine[] = [];
  let at = 0;
  // The lines outside the spans must not use up the limit.
  for (const { line, start, end, match } of linesIn(searched, pattern, spans ? Infinity : limit)) {
    if (spans && !spans.some((span) => match.start >= span.start && match.start < span.end)) continue;
    while ((passages[at]?.end ?? Infinity) <= match.start) at++;
    const next = passages[at];
    // The markup of a page lies between its passages.
    const passage = next && next.start <= match.start ? next : undefined;
    const from = Math.max(start, passage?.start ?? match.start - AROUND_MATCH);
    const to = Math.min(end, Math.max(passage?.end ?? match.end + AROUND_MATCH, match.end));
    const { headings = [], columns } = passage ?? {};
    found.push({ start: from, end: to, startLine: line, endLine: line, headings, columns, offset: match.start - from });
  }
  return found;
}
