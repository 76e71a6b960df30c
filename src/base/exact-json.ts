import { attempt } from './failure';
import { isRecord } from './fields';

// JSON whose long numbers keep every digit. Such a number is held as an object with one key, which is plain data and so
// passes between bundles. The native parser does the work: lossless-json took 3 s and 1 GB for a text of 30 MB.

const DIGITS = '\0digits';
const MAY_HAVE_LONG_NUMBER = /(?:^|[:,[])\s*-?\d[\d.]{15}/;
const ESCAPE_QUOTE_OR_LONG_NUMBER = /\\.|"|(?<![\w.+-])-?(?=[\d.]{16})\d+(?:\.\d+)?(?:e[+-]?\d+)?/gi;
const WRITTEN_LONG_NUMBER = /\{\s*"\\u0000digits": ?"(-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)"\s*\}/g;

function isHeldByDouble(digits: string): boolean {
  const number = Number(digits);
  return String(number) === digits && Math.abs(number) <= Number.MAX_SAFE_INTEGER;
}

/** The digits of a value that stands for a number too long for a double. */
export function longNumberIn(value: unknown): string | undefined {
  const digits = isRecord(value) ? value[DIGITS] : undefined;
  return typeof digits === 'string' ? digits : undefined;
}

/** Throws as `JSON.parse` does. */
export function parseExactJson(json: string): unknown {
  if (!MAY_HAVE_LONG_NUMBER.test(json)) return JSON.parse(json);
  let isInString = false;
  const marked = json.replace(ESCAPE_QUOTE_OR_LONG_NUMBER, (token) => {
    if (token === '"') isInString = !isInString;
    if (isInString || token === '"' || isHeldByDouble(token)) return token;
    // Whatever is no number stays, for the parser to refuse.
    return /^-?(?:0\.|[1-9])/.test(token) ? JSON.stringify({ [DIGITS]: token }) : token;
  });
  return JSON.parse(marked);
}

export function exactJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, undefined, indent).replace(WRITTEN_LONG_NUMBER, '$1');
}

/** Undefined for a text that is no JSON. */
export function parseJson(text: string, parse: (text: string) => unknown = JSON.parse): unknown {
  return attempt(() => parse(text));
}
