import { Failure } from '../../base/failure';
import { formatNumber } from '../../base/wording';

// Building JSON costs time and memory by the value, not by the byte: 30 MB of `{},` takes seconds and a gigabyte.

const MAX_VALUES = 500_000;
/** A page may hold a whole list, as long as it is not denser than entries with URIs can be. */
const MAX_LIST_VALUES = 5_000_000;
const MIN_LIST_VALUE_LENGTH = 6;

const QUOTE = 0x22;
const COMMA = 0x2c;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const OPEN_BRACE = 0x7b;

/** Refuses JSON that has more values than a reply to `method` may have, without building any of them. */
export function assertFewValues(json: string, method: string | undefined): void {
  const ofList = Math.min(MAX_LIST_VALUES, Math.floor(json.length / MIN_LIST_VALUE_LENGTH));
  const limit = method === 'resources/list' ? Math.max(MAX_VALUES, ofList) : MAX_VALUES;
  if (!hasMoreValues(json, limit)) return;
  const message = `The response has more than ${formatNumber(limit)} JSON values. The server should send it in parts.`;
  throw new Failure('too-large', message);
}

/** Counts the commas and opening brackets outside strings, one of which comes before each value. */
export function hasMoreValues(json: string, limit: number): boolean {
  if (json.length <= limit) return false;
  let count = 0;
  for (let at = 0; at < json.length && count <= limit; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(json, at);
    else if (code === COMMA || code === OPEN_BRACE || code === OPEN_BRACKET) count++;
  }
  return count > limit;
}

function closingQuote(json: string, opening: number): number {
  for (let at = json.indexOf('"', opening + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}
