import { unescape } from 'node:querystring';
import { firstIndexWhere, joinedSpans, type Span } from '../base/span';

const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|["'\\/bfnrt])/;
const PERCENT_ESCAPE = /%[0-7][\da-fA-F]|%[c-fC-F][\da-fA-F](?:%[89abAB][\da-fA-F]){1,3}/;
const XML_ESCAPE = /&(?:amp|lt|gt|quot|apos|#\d{1,5}|#[xX][\da-fA-F]{1,4});/;
const ESCAPE = new RegExp([JSON_ESCAPE, PERCENT_ESCAPE, XML_ESCAPE].map(({ source }) => source).join('|'), 'g');
const NAMED: Partial<Record<string, string>> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&apos;': "'" };
/** Enough for an address in an address in JSON. */
const MAX_DEPTH = 3;

function meaningOf(escape: string): string {
  if (escape.startsWith('%')) return unescape(escape);
  if (escape.startsWith('&#')) return String.fromCharCode(Number(`0${escape.slice(2, -1)}`));
  return NAMED[escape] ?? (escape === "\\'" ? "'" : (JSON.parse(`"${escape}"`) as string));
}

/** The text with one level of JSON, percent and XML escapes undone. */
export function unescaped(text: string): string {
  return text.replace(ESCAPE, meaningOf);
}

/** Turns an offset in the unescaped text into the offset in `text`. */
function offsetsIn(text: string): (offset: number) => number {
  const ends = [0];
  const shifts = [0];
  for (const { 0: escape, index } of text.matchAll(ESCAPE)) {
    const shift = (shifts.at(-1) ?? 0) + escape.length - meaningOf(escape).length;
    ends.push(index + escape.length - shift);
    shifts.push(shift);
  }
  return (offset) => offset + (shifts[firstIndexWhere(ends.length, (at) => (ends[at] ?? 0) > offset) - 1] ?? 0);
}

/** Each line that holds an escape, and the next, in which the value of an escaped name may stand. */
function escapedLines(text: string): Span[] {
  const lines: Span[] = [];
  const endOfLine = (from: number): number => text.indexOf('\n', from) + 1 || text.length;
  for (let from = 0, at = text.search(ESCAPE); at >= 0; at = text.slice(from).search(ESCAPE)) {
    const start = text.lastIndexOf('\n', from + at) + 1;
    from = endOfLine(from + at);
    lines.push({ start, end: endOfLine(from) });
  }
  return joinedSpans(lines);
}

/** What `find` finds in the text as it is, and under each level of its escapes. The spans are those in `text`. */
export function findThroughEscapes<T extends Span>(text: string, find: (text: string) => T[], depth = MAX_DEPTH): T[] {
  const within = (depth > 0 ? escapedLines(text) : []).flatMap(({ start, end }) => {
    const lines = text.slice(start, end);
    const found = findThroughEscapes(unescaped(lines), find, depth - 1);
    const offsetOf = offsetsIn(found.length > 0 ? lines : '');
    return found.map((span) => ({ ...span, start: start + offsetOf(span.start), end: start + offsetOf(span.end) }));
  });
  return find(text).concat(within);
}
