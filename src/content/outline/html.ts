import { Parser } from 'htmlparser2';
import { oneLine } from '../../base/escape';
import type { Span } from '../../base/span';
import type { Heading } from './heading';

const UNSHOWN = /^(?:script|style|template|svg)$/;
const BLOCK =
  /^(?:p|div|h[1-6]|[uod]l|li|d[td]|tr|table|caption|blockquote|pre|section|article|aside|nav|header|footer|main|details|summary|figcaption|title|option|[bh]r)$/;
const LONGEST_TITLE = 200;

interface Page {
  /** What a browser shows, with a line for each block. */
  readonly text: string;
  readonly headings: Heading[];
  /** Where that text stands in the source. */
  readonly shown: readonly Span[];
}

/** Takes a page, or a part of one that begins outside a tag. */
export function readHtml(source: string): Page {
  const parts: string[] = [];
  const headings: Heading[] = [];
  const shown: Span[] = [];
  const depths = { unshown: 0, pre: 0 };
  let heading: { start: number; firstPart: number } | undefined;
  let startsLine = true;
  const add = (text: string): void => {
    if (text === '') return;
    parts.push(text);
    startsLine = text.endsWith('\n');
  };
  const pass = (name: string, step: 1 | -1): void => {
    if (UNSHOWN.test(name)) depths.unshown += step;
    if (name === 'pre') depths.pre += step;
    if (BLOCK.test(name) && !startsLine) add('\n');
  };
  const parser: Parser = new Parser({
    onopentag(name) {
      pass(name, 1);
      if ((name === 'td' || name === 'th') && !startsLine) add(' | ');
      if (/^h[1-6]$/.test(name) && depths.unshown === 0)
        heading = { start: parser.startIndex, firstPart: parts.length };
    },
    onclosetag(name) {
      pass(name, -1);
      if (!heading || !/^h[1-6]$/.test(name)) return;
      // Generators end a heading with a link to itself.
      const title = oneLine(
        parts
          .slice(heading.firstPart)
          .join('')
          .trim()
          .replace(/\s?[¶\uf0c1]$|\s#$/, ''),
        LONGEST_TITLE,
      );
      headings.push({ title, level: Number(name.charAt(1)), start: heading.start, end: parser.endIndex + 1 });
      heading = undefined;
    },
    ontext(text) {
      if (depths.unshown > 0) return;
      if (text.trim()) shown.push({ start: parser.startIndex, end: parser.endIndex + 1 });
      const collapsed = text.replace(/[ \t\r\n]+/g, ' ');
      add(depths.pre > 0 ? text : startsLine ? collapsed.trimStart() : collapsed);
    },
  });
  parser.end(source);
  return { text: parts.join(''), headings, shown };
}
