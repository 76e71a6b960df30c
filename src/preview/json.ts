import type { Span } from '../base/span';
import { OutlineBuilder, type Outline, type Part } from './outline';

// The reader is ours because a parser would change what was written: long numbers, escapes and repeated keys.

const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"/.source;
const COMMENT = /\/\/[^\r\n]*|\/\*[^]*?\*\//.source;
const LITERAL = /[-+.\w]+/.source;
/** Anything else is one character, which must be punctuation. */
const TOKEN = new RegExp(`${STRING}|${COMMENT}|${LITERAL}|[^ \\t\\r\\n]`, 'g');
const VALID = /^(?:[{}[\]:,]$|["/][^]|-?\d[-+.\deE]*$|(?:true|false|null|NaN|-?Infinity)$)/;
const CLOSERS: Partial<Record<string, string>> = { '{': '}', '[': ']' };

function scopeOf(token: string, next: string | undefined): string {
  if (token.startsWith('"')) return next === ':' ? 'hljs-attr' : 'hljs-string';
  if (token.startsWith('/')) return 'hljs-comment';
  if (/^-?\d/.test(token)) return 'hljs-number';
  return token.length > 1 ? 'hljs-literal' : '';
}

function parts(text: string, { start, end }: Span): Part[] {
  return [...text.slice(start, end).matchAll(TOKEN)].map(({ 0: token, index }, position, tokens) => ({
    start: start + index,
    end: start + index + token.length,
    scope: scopeOf(token, tokens[position + 1]?.[0]),
    spaceAfter: token === ':',
  }));
}

/** Takes comments, trailing commas and several values in a row, as in JSON Lines. */
export function outlineJson(text: string): Outline {
  const builder = new OutlineBuilder(text);
  let line: { start: number; end: number; last: string; closes?: string } | undefined;
  const endLine = (): void => {
    if (!line) return;
    const opens = CLOSERS[line.last];
    if (line.closes) builder.close(line.start, line.end, line.closes);
    else if (opens) builder.open(line.start, line.end, opens);
    else builder.add(line.start, line.end);
  };
  const continues = (last: string, token: string): boolean => {
    if (last.startsWith('/') || last === ',') return false;
    if (CLOSERS[last]) return token === CLOSERS[last];
    if (last === ':') return !/^[:,}\]]/.test(token);
    return token === ',' || (token === ':' && last.startsWith('"'));
  };

  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (token === '\ufeff' && index === 0) continue;
    if (!VALID.test(token)) throw builder.fault(index, 'is not valid JSON');
    if (line && continues(line.last, token)) {
      line.end = index + token.length;
      line.last = token;
    } else {
      endLine();
      const closes = token === '}' || token === ']' ? token : undefined;
      line = { start: index, end: index + token.length, last: token, closes };
    }
  }
  endLine();
  return { text, lines: builder.finish(), parts: (span) => parts(text, span) };
}
