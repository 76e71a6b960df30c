import type { Span } from '../base/span';
import { OutlineBuilder, type Outline, type Part } from './outline';

// The reader is ours because XML libraries expand entities, and drop the offsets that find and selection need.

interface Token extends Span {
  readonly kind: 'open' | 'close' | 'empty' | 'text' | 'other';
  readonly name: string;
}

const TAG = /<\/?([^\s<>/!?"'=]+)(?=[\s/>])(?:[^<>"']|"[^"]*"|'[^']*')*>/.source;
const OTHER = /<!--[^]*?-->|<!\[CDATA\[[^]*?\]\]>|<\?[^]*?\?>|<![A-Za-z][^[>]*(?:\[[^]*?\]\s*)?>/.source;
const TOKEN = new RegExp(`${TAG}|${OTHER}|[^<]+|<`, 'g');
const TAG_PARTS = /(?<mark>^<\/?|\/?>$)|(?<value>"[^"]*"|'[^']*')|(?<word>[^\s=/>"']+)|[\s=]+|[^]/g;

function kindOf(token: string, isTag: boolean): Token['kind'] {
  if (!isTag) return token.startsWith('<') ? 'other' : 'text';
  if (token.startsWith('</')) return 'close';
  return token.endsWith('/>') ? 'empty' : 'open';
}

function scopeOf({ mark, value, word }: Partial<Record<string, string>>, position: number): string {
  if (mark) return 'hljs-tag';
  if (value) return 'hljs-string';
  if (!word) return '';
  return position === 1 ? 'hljs-name' : 'hljs-attr';
}

function* tokensOf(text: string, { start, end }: Span): Generator<Token> {
  for (const { 0: token, 1: name, index } of text.slice(start, end).matchAll(TOKEN)) {
    const from = start + index;
    yield { kind: kindOf(token, name !== undefined), name: name ?? '', start: from, end: from + token.length };
  }
}

function partsOf(text: string, { kind, start, end }: Token): Part[] {
  if (kind === 'text' || text.startsWith('<![', start)) return [{ start, end, scope: '' }];
  if (kind === 'other') return [{ start, end, scope: text.startsWith('<!--', start) ? 'hljs-comment' : 'hljs-meta' }];
  return [...text.slice(start, end).matchAll(TAG_PARTS)].map(({ 0: part, index, groups }, position) => {
    const scope = scopeOf(groups ?? {}, position);
    return { start: start + index, end: start + index + part.length, scope };
  });
}

function trimmed(text: string, { start, end }: Span): Span {
  const isSpace = (at: number): boolean => ' \t\r\n'.includes(text.charAt(at));
  if (start === 0 && text.startsWith('\ufeff')) start++;
  while (start < end && isSpace(start)) start++;
  while (start < end && isSpace(end - 1)) end--;
  return { start, end };
}

/** A tag a line, except that an element with only text stays on one. Entities are never expanded. */
export function outlineXml(text: string): Outline {
  const builder = new OutlineBuilder(text);
  /** An opening tag, and the text after it, until it is known whether the closing tag comes next. */
  let held: Token[] = [];
  const place = (token: Token): void => {
    const { start, end } = trimmed(text, token);
    if (token.kind === 'open') builder.open(start, end, token.name);
    else if (token.kind === 'close') builder.close(start, end, token.name);
    else if (start < end) builder.add(start, end);
  };

  for (const token of tokensOf(text, { start: 0, end: text.length })) {
    const [opening] = held;
    if (token.kind === 'other' && token.end === token.start + 1) throw builder.fault(token.start, 'is not valid XML');
    if (opening && token.kind === 'text') held.push(token);
    else if (opening?.name === token.name && token.kind === 'close') {
      builder.add(opening.start, token.end);
      held = [];
    } else {
      held.forEach(place);
      held = token.kind === 'open' ? [token] : [];
      if (held.length === 0) place(token);
    }
  }
  held.forEach(place);
  return {
    text,
    lines: builder.finish(),
    parts: (line) => [...tokensOf(text, line)].flatMap((token) => partsOf(text, token)),
  };
}
