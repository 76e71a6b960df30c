import { markdownBlock } from '../../base/escape';
import { escapeInline, escapeLineStart, markdownTable } from './markdown';
import type { ListMark } from './word-numbering';
import { inlineMarkdown, type Run } from './word-runs';

export interface Paragraph {
  readonly kind: 'paragraph';
  readonly runs: readonly Run[];
  readonly headingLevel?: number;
  readonly mark?: ListMark;
  readonly isQuote?: boolean;
  /** In spaces. It is kept in code, where it has a meaning. */
  readonly indent?: number;
}

export type Block =
  | Paragraph
  /** A cell is Markdown without line ends. */
  | { readonly kind: 'table'; readonly rows: readonly (readonly string[])[] }
  /** A text box, or a table of one cell. */
  | { readonly kind: 'box'; readonly blocks: readonly Block[] };

const quoted = (markdown: string): string => markdown.replace(/^/gm, '> ').replace(/^> $/gm, '>');
const isBlank = ({ runs }: Paragraph): boolean => runs.every(({ text }) => !text.trim());

function isCode(block: Block | undefined): block is Paragraph {
  if (block?.kind !== 'paragraph' || block.mark || block.headingLevel) return false;
  const isPlainCode = (run: Run): boolean =>
    Boolean(run.isCode) && !(run.change ?? run.link ?? run.shift) && !run.isHidden && !run.isStruck;
  return block.runs.every((run) => isPlainCode(run) || !run.text.trim());
}

function codeBlock(lines: readonly Paragraph[]): string {
  const margin = lines.reduce((least, line) => (isBlank(line) ? least : Math.min(least, line.indent ?? 0)), Infinity);
  const code = lines.map((line) =>
    isBlank(line) ? '' : ' '.repeat((line.indent ?? 0) - margin) + line.runs.map(({ text }) => text).join(''),
  );
  return markdownBlock(code.join('\n').trimEnd());
}

function linesOf({ runs }: Paragraph): string[] {
  return inlineMarkdown(runs)
    .trimEnd()
    .replace(/^\s*\n/, '')
    .split('\n');
}

/** Writes the items of a list, so that Markdown nests and numbers them as Word did. */
class ListWriter {
  /** The latest item of each level that is open. */
  #open: { readonly depth: number; readonly indent: string; readonly number: number }[] = [];

  /** With what parts it from the block before. */
  item({ label, depth }: ListMark, text: string): string {
    const isFirst = this.#open.length === 0;
    const sibling = this.#open.find((open) => open.depth >= depth);
    this.#open = this.#open.filter((open) => open.depth < depth);
    const margin = this.#open.at(-1)?.indent ?? '';
    // Markdown has no numbers but 1. and 1), so any other follows a bullet.
    const number = /^(?:0|[1-9]\d{0,8})[.)]$/.test(label) ? parseInt(label) : NaN;
    const isNumber = !Number.isNaN(number);
    const marker = isNumber ? `${label} ` : '- ';
    const indent = margin + ' '.repeat(marker.length);
    this.#open.push({ depth, indent, number });
    const body = label && !isNumber ? `${escapeLineStart(escapeInline(label))} ${text}` : text;
    const item = margin + marker + body.replaceAll('\n', `\n${indent}`);
    const previous = sibling?.number ?? NaN;
    if (isNumber && previous >= 0 && number !== previous + 1) return `\n\n${margin}<!-- -->\n\n${item}`;
    // Only a list that starts with 1 may follow a line of text directly.
    return (isFirst || (isNumber && number !== 1 && !(previous >= 0)) ? '\n\n' : '\n') + item;
  }
}

export function blockMarkdown(blocks: readonly Block[]): string {
  let list = new ListWriter();
  let markdown = '';
  const add = (text: string): void => {
    list = new ListWriter();
    markdown += `\n\n${text}`;
  };
  for (let at = 0; at < blocks.length; at++) {
    const block = blocks[at] as Block;
    if (block.kind === 'table') add(markdownTable(block.rows));
    else if (block.kind === 'box') add(blockMarkdown(block.blocks).replace(/.+/s, quoted));
    else if (isBlank(block) && !block.mark?.label) continue;
    else if (block.headingLevel) {
      const title = `${escapeInline(block.mark?.label ?? '')} ${linesOf(block).join(' ').trim()}`.trim();
      add(`${'#'.repeat(Math.min(6, block.headingLevel))} ${title.replace(/ (#+)$/, ' \\$1')}`);
    } else if (isCode(blocks[at])) {
      const first = at;
      while (isCode(blocks[at + 1])) at++;
      add(codeBlock(blocks.slice(first, at + 1) as Paragraph[]));
    } else {
      const text = linesOf(block).map(escapeLineStart).join('\\\n');
      if (block.mark) markdown += list.item(block.mark, text);
      else add(block.isQuote ? quoted(text) : text);
    }
  }
  return markdown.replace(/^\n+/, '');
}

/** The blocks within one line, for a cell. A table within it can only be HTML. */
export function cellMarkdown(blocks: readonly Block[]): string {
  let depths: number[] = [];
  const lines = blocks.flatMap((block) => {
    if (block.kind === 'box') return cellMarkdown(block.blocks);
    if (block.kind === 'table') {
      const rows = block.rows.map((cells) => `<tr>${cells.map((cell) => `<td>${cell}</td>`).join('')}</tr>`);
      return `<table>${rows.join('')}</table>`;
    }
    const { mark } = block;
    depths = mark ? [...depths.filter((depth) => depth < mark.depth), mark.depth] : [];
    const start = mark ? `${'  '.repeat(depths.length - 1)}${escapeInline(mark.label) || '•'} ` : '';
    return (start + linesOf(block).join('\n')).trimEnd().split('\n');
  });
  return lines
    .filter(Boolean)
    .map((line, at) => (at === 0 ? line.trimStart() : line.replace(/^ +/, (indent) => '\u00a0'.repeat(indent.length))))
    .join('<br>');
}
