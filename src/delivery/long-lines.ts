import { characterBoundary } from '../base/slices';

// How formats 1 to 3 of the history broke long lines. A comparison with such a snapshot treats its source alike.

const LONG_LINE = 10_000;
const PIECE = 2000;
/** A run without a harmless place for a break is cut only past this length, and the cut is marked. */
const UNBROKEN = 30_000;
export const CUT_MARK = '↩';

/** In JSON only outside strings, where a line end means nothing. In other text after a space. */
function breakUp(line: string): string {
  const isJson = /^\s*(?:[{[]\s*["{[\d-]|")/.test(line.slice(0, 256));
  const pieces: string[] = [];
  let from = 0;
  let isInString = false;
  for (let at = 0; at < line.length - 1; at++) {
    const character = line[at];
    if (isJson && isInString && character === '\\') at++;
    else if (isJson && character === '"') isInString = !isInString;
    const mayBreak = isJson ? !isInString && character === ',' : character === ' ';
    const length = at + 1 - from;
    if ((mayBreak && length >= PIECE) || length >= UNBROKEN) {
      const end = characterBoundary(line, at + 1);
      pieces.push(line.slice(from, end) + (mayBreak ? '' : CUT_MARK));
      from = end;
    }
  }
  return [...pieces, line.slice(from)].join('\n');
}

export function breakLongLines(text: string): string {
  if (text.length <= LONG_LINE) return text;
  return text.replace(/[^\n]+/g, (line) => (line.length > LONG_LINE ? breakUp(line) : line));
}
