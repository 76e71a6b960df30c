import { bodyStartOf, plainHeading } from '../plain-text';
import { endOfLine, endOfMatch, type Heading, startOfLine } from './heading';

/** The lines that make or hide a heading. To jump between them takes a twentieth of the time that a parser does. */
const MARKED_LINES = [
  /(?<indent>[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?)(?<fence>`{3,}(?=[^`\n]*$)|~{3,})/,
  /\ufeff? {0,3}(?<marks>#{1,6})(?:[ \t](?<title>.*))?$/,
  / {0,3}(?<underline>=+|-+)[ \t]*$/,
  / {0,3}(?<hiding><!--|\{\/\*|<(?:script|style|pre)\b)/,
];
const MARKED_LINE = new RegExp(`^(?:${MARKED_LINES.map(({ source }) => source).join('|')})`, 'gm');
const HIDING_ENDS: Partial<Record<string, RegExp>> = { '<!--': /-->/g, '{/*': /\*\/\}/g };
const NO_PARAGRAPH = /^(?: {4}|\t| *(?:[>|<]|[-*+][ \t]|\d+[.)][ \t]|\*{3}|_{3}))/m;

function endOfCode(text: string, bodyStart: number, indent: string, fence: string): number | undefined {
  const closing = new RegExp(`^[ \\t]{0,${indent.length + 3}}${fence.charAt(0)}{${fence.length},}[ \\t]*$`, 'gm');
  return endOfMatch(text, closing, bodyStart);
}

function startOfParagraph(text: string, end: number, earliest: number): number {
  let start = end;
  while (start > earliest) {
    const previous = Math.max(earliest, startOfLine(text, start - 1));
    if (text.slice(previous, start).trim() === '') break;
    start = previous;
  }
  return start;
}

/** Of Markdown and MDX. Front matter, code and comments have none. */
export function markdownHeadings(text: string): Heading[] {
  const headings: Heading[] = [];
  let hasUnclosed = false;
  for (let from = bodyStartOf(text); from < text.length;) {
    // A byte order mark is a part of the first line.
    MARKED_LINE.lastIndex = from === 1 && text.startsWith('\ufeff') ? 0 : from;
    const match = MARKED_LINE.exec(text);
    if (!match) break;
    const { indent = '', fence, marks, title = '', underline, hiding } = match.groups ?? {};
    let end = endOfLine(text, match.index);
    if (fence) {
      const closed: number | undefined = indent && hasUnclosed ? undefined : endOfCode(text, end, indent, fence);
      // To look for each one's end through all the rest would take quadratic time.
      hasUnclosed ||= closed === undefined;
      // An unclosed block that is indented ends with its list item.
      end = closed ?? (indent ? endOfMatch(text, /\n(?=\S)/g, end - 1) : undefined) ?? text.length;
    } else if (hiding) {
      end = endOfMatch(text, HIDING_ENDS[hiding] ?? /<\/(?:script|style|pre)>/gi, match.index) ?? text.length;
    } else if (marks) {
      const written = title.trimEnd().replace(/(?:^|\s)#+$/, '');
      headings.push({ title: plainHeading(written), level: marks.length, start: match.index, end });
    } else {
      const start = startOfParagraph(text, match.index, from);
      const written = text.slice(start, match.index);
      const level = underline?.startsWith('=') ? 1 : 2;
      if (written && !NO_PARAGRAPH.test(written)) headings.push({ title: plainHeading(written), level, start, end });
    }
    from = end;
  }
  return headings;
}
