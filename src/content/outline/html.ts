import { Tokenizer } from 'htmlparser2';
import { oneLine } from '../../base/escape';
import type { Span } from '../../base/span';
import type { Heading } from './heading';

const UNSHOWN = /^(?:script|style|template|svg)$/;
const BLOCK =
  /^(?:p|div|h[1-6]|[uod]l|li|d[td]|tr|table|caption|blockquote|pre|section|article|aside|nav|header|footer|main|details|summary|figcaption|title|option|[bh]r)$/;
const HEADING = /^h[1-6]$/;
const LONGEST_TITLE = 200;

interface Page {
  /** What a browser shows, with a line for each block. */
  readonly text: string;
  readonly headings: Heading[];
  /** Where that text stands in the source. */
  readonly shown: readonly Span[];
}

const ignored = (): void => undefined;

/** Takes a page, or a part of one that begins outside a tag. It follows no nesting, which can take quadratic time. */
export function readHtml(source: string): Page {
  const parts: string[] = [];
  const headings: Heading[] = [];
  const shown: Span[] = [];
  const depths = { unshown: 0, pre: 0 };
  let heading: { start: number; level: number; firstPart: number } | undefined;
  let lastOpened = '';
  let startsLine = true;
  /** Where the text or the tag before the one at hand ended. */
  let reached = 0;

  const add = (text: string): void => {
    if (text === '') return;
    parts.push(text);
    startsLine = text.endsWith('\n');
  };
  const takeText = (text: string, start: number, end: number): void => {
    reached = end;
    if (depths.unshown > 0) return;
    if (text.trim()) shown.push({ start, end });
    const collapsed = text.replace(/[ \t\r\n]+/g, ' ');
    if (depths.pre > 0) add(text);
    else add(startsLine ? collapsed.trimStart() : collapsed);
  };
  const pass = (name: string, step: 1 | -1): void => {
    if (UNSHOWN.test(name)) depths.unshown = Math.max(0, depths.unshown + step);
    if (name === 'pre') depths.pre = Math.max(0, depths.pre + step);
    if (BLOCK.test(name) && !startsLine) add('\n');
  };
  const open = (start: number, end: number): void => {
    lastOpened = source.slice(start, end).toLowerCase();
    pass(lastOpened, 1);
    if (/^t[dh]$/.test(lastOpened) && !startsLine) add(' | ');
    if (HEADING.test(lastOpened) && depths.unshown === 0) {
      heading = { start: start - 1, level: Number(lastOpened.charAt(1)), firstPart: parts.length };
    }
  };
  const close = (start: number, end: number): void => {
    const name = source.slice(start, end).toLowerCase();
    pass(name, -1);
    if (!heading || !HEADING.test(name)) return;
    // Generators end a heading with a link to itself.
    const title = parts
      .slice(heading.firstPart)
      .join('')
      .trim()
      .replace(/\s?[¶\uf0c1]$|\s#$/, '');
    headings.push({ title: oneLine(title, LONGEST_TITLE), level: heading.level, start: heading.start, end: end + 1 });
    heading = undefined;
  };

  const tokenizer = new Tokenizer(
    {},
    {
      onopentagname: open,
      onclosetag: close,
      onselfclosingtag: () => lastOpened === 'svg' && pass(lastOpened, -1),
      ontext: (start, end) => takeText(source.slice(start, end), start, end),
      ontextentity: (code, end) =>
        takeText(String.fromCodePoint(code), Math.max(reached, source.lastIndexOf('&', end - 1)), end),
      onattribdata: ignored,
      onattribentity: ignored,
      onattribend: ignored,
      onattribname: ignored,
      oncdata: ignored,
      oncomment: ignored,
      ondeclaration: ignored,
      onend: ignored,
      onopentagend: ignored,
      onprocessinginstruction: ignored,
    },
  );
  tokenizer.write(source);
  tokenizer.end();
  return { text: parts.join(''), headings, shown };
}
