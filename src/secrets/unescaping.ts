import { unescape } from 'node:querystring';
import { firstIndexWhere, type Span } from '../base/span';

const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|["'\\/bfnrt])/;
const PERCENT_ESCAPE = /%[0-7][\da-fA-F]|%[c-fC-F][\da-fA-F](?:%[89abAB][\da-fA-F]){1,3}/;
const XML_ESCAPE = /&(?:amp|lt|gt|quot|apos|#\d{1,5}|#[xX][\da-fA-F]{1,4});/;
const ESCAPE = new RegExp([JSON_ESCAPE, PERCENT_ESCAPE, XML_ESCAPE].map(({ source }) => source).join('|'), 'g');
const NAMED: Readonly<Record<string, string>> = {
  '\\b': '\b',
  '\\f': '\f',
  '\\n': '\n',
  '\\r': '\r',
  '\\t': '\t',
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&apos;': "'",
};
/** Enough for an address in an address in JSON. */
const MAX_DEPTH = 3;

function meaningOf(escape: string): string {
  if (escape.startsWith('%')) return unescape(escape);
  if (/^(?:\\u|&#x)/i.test(escape)) return String.fromCharCode(parseInt(escape.replace(/^(?:\\u|&#x)/i, ''), 16));
  if (escape.startsWith('&#')) return String.fromCharCode(parseInt(escape.slice(2), 10));
  return NAMED[escape] ?? escape.slice(1);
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

/** What `find` finds in the text as it is, and under each level of its escapes. The spans are those in `text`. */
export function findThroughEscapes<T extends Span>(text: string, find: (text: string) => T[], depth = MAX_DEPTH): T[] {
  const found = find(text);
  const inner = depth > 0 ? unescaped(text) : text;
  const within = inner === text ? [] : findThroughEscapes(inner, find, depth - 1);
  if (within.length === 0) return found;
  const offsetOf = offsetsIn(text);
  return found.concat(within.map((span) => ({ ...span, start: offsetOf(span.start), end: offsetOf(span.end) })));
}
