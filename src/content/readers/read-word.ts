import mammoth from 'mammoth';
import TurndownService from 'turndown';
import type { MarkdownDocument } from '../../base/jobs';
import { damaged, storedZip } from '../unpack';

/** The part of the DOM that the rule for tables uses. */
interface TableElement {
  readonly rows: ArrayLike<{ readonly cells: ArrayLike<{ innerHTML: string; colSpan: number; rowSpan: number }> }>;
}

const converter = new TurndownService({ headingStyle: 'atx', bulletListMarker: '-', codeBlockStyle: 'fenced' });
const escapeAll = converter.escape.bind(converter);
// An underscore inside a word starts no emphasis. Escaped, it would hide names and tokens from search and from the scan.
converter.escape = (text) =>
  escapeAll(text).replace(/(?<=[\p{L}\p{N}]-*)(?:\\_)+/gu, (run) => run.replaceAll('\\', ''));
converter.addRule('struck', { filter: ['s'], replacement: (text) => `~~${text}~~` });
converter.addRule('anchor', {
  filter: (node: { nodeName: string; id?: string }) =>
    node.nodeName === 'A' && /^(?:foot|end)note-ref/.test(node.id ?? ''),
  replacement: (text) => text,
});
// Without these, 10² would read 102.
converter.addRule('raised', {
  filter: ['sup', 'sub'],
  replacement: (text, { nodeName }: { nodeName: string }) =>
    `<${nodeName.toLowerCase()}>${text}</${nodeName.toLowerCase()}>`,
});
converter.addRule('table', { filter: 'table', replacement: (_, table) => markdownTable(table as TableElement) });

/** A merged cell keeps its text in its first place, so that its neighbours stay in their columns. */
function markdownTable({ rows }: TableElement): string {
  const grid = Array.from(rows, (): (string | undefined)[] => []);
  Array.from(rows).forEach(({ cells }, row) => {
    let column = 0;
    for (const { innerHTML, colSpan, rowSpan } of Array.from(cells)) {
      while (grid[row]?.[column] !== undefined) column++;
      for (const covered of grid.slice(row, row + rowSpan)) {
        for (let offset = 0; offset < colSpan; offset++) covered[column + offset] = '';
      }
      grid[row]?.splice(column, 1, converter.turndown(innerHTML).replaceAll('|', '\\|').replace(/\n+/g, '<br>'));
    }
  });
  const length = grid.reduce((most, cells) => Math.max(most, cells.length), 0);
  const lines = grid.map((cells) => `| ${Array.from({ length }, (_, column) => cells[column] ?? '').join(' | ')} |`);
  return `\n\n${lines.toSpliced(1, 0, `|${' --- |'.repeat(length)}`).join('\n')}\n\n`;
}

export async function readWord(bytes: Uint8Array): Promise<MarkdownDocument> {
  const buffer = storedZip(bytes);
  const images: Uint8Array[] = [];
  const convertImage = mammoth.images.imgElement(async (image) => {
    images.push(await image.readAsBuffer());
    return { src: `embedded:${images.length}` };
  });
  try {
    const { value } = await mammoth.convertToHtml(
      { buffer },
      {
        convertImage,
        styleMap: ["p[style-name='Title'] => h1:fresh", 'comment-reference => sup'],
        includeEmbeddedStyleMap: false,
        externalFileAccess: false,
      },
    );
    return { text: `${converter.turndown(value)}\n`, images };
  } catch (error) {
    throw damaged('Word document', error);
  }
}
