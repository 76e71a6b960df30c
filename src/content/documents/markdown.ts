import { createHash } from 'node:crypto';

// What the readers of documents share in writing Markdown.

/** In a table, these stand in the places that a merged cell covers, and point to its text. */
export const MERGED = { left: '←', up: '↑' } as const;

const INLINE_MARKUP = [
  /[`*]|~(?=~)|<(?=[a-z/!?])|&(?=#?\w+;)|\](?=[(:])|\[(?=\^)/,
  /\\(?![\p{L}\p{N} ])/u,
  // An underscore after a letter opens no emphasis, and an escape would hide a token from search and from the scan.
  /(?<![\p{L}\p{N}][_-]{0,9})_/u,
];
const MARKUP = new RegExp(INLINE_MARKUP.map(({ source }) => source).join('|'), 'giu');

/** Escapes no more than Markdown would read as markup within a line: a model reads the escapes too. */
export function escapeInline(text: string): string {
  return text.replace(MARKUP, '\\$&');
}

/** Keeps a line from being read as a heading, a list, a quote or a rule, and its indentation from being dropped. */
export function escapeLineStart(line: string): string {
  return line
    .replace(/^[ \t]+/, (indent) => indent.replaceAll('\t', '    ').replaceAll(' ', '\u00a0'))
    .replace(/^(?:>|(?:#{1,6}|[-+])(?=\s|$)|[-=|:](?=[-=|: ]*$))/, '\\$&')
    .replace(/^(\d{1,9})([.)])(?=\s|$)/, '$1\\$2');
}

/** Says in brackets what the text cannot carry. */
export function note(words: string): string {
  return `[${escapeInline(words.replace(/\s+/g, ' ').trim())}]`;
}

export function linkTarget(address: string): string {
  const escaped = address.replace(/[<>\r\n]/g, encodeURIComponent).replace(/\\(?![\p{L}\p{N}])/gu, '\\\\');
  return /[\s()]/.test(escaped) ? `<${escaped}>` : escaped;
}

/** The first row is the heading. A cell is Markdown without line ends. */
export function markdownTable(rows: readonly (readonly (string | undefined)[])[]): string {
  const length = rows.reduce((most, cells) => Math.max(most, cells.length), 1);
  const lines = rows.map(
    (cells) => `| ${Array.from({ length }, (_, column) => cells[column]?.replaceAll('|', '\\|') ?? '').join(' | ')} |`,
  );
  return lines.toSpliced(1, 0, `|${' --- |'.repeat(length)}`).join('\n');
}

/** The pictures of a document. One that is shown many times is held once. */
export class Pictures {
  readonly all: Uint8Array[] = [];
  readonly #numbers = new Map<Uint8Array | string, number>();

  addressOf(bytes: Uint8Array): string {
    let number = this.#numbers.get(bytes);
    if (number === undefined) {
      const digest = createHash('sha256').update(bytes).digest('base64');
      number = this.#numbers.get(digest) ?? this.all.push(bytes);
      this.#numbers.set(digest, number).set(bytes, number);
    }
    return `embedded:${number}`;
  }
}
