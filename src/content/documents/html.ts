import { markdownBlock } from '../../base/escape';
import { escapeInline, escapeLineStart, linkTarget, markdownTable, MERGED, note } from './markdown';
import { child, outermost, parseMarkup, type Tag, textIn } from './markup';

/** HTML's own limit for a span of columns. */
const MOST_SPANNED = 1000;
const BLOCK = /^(?:p|div|h[1-6]|ul|ol|dl|dt|dd|blockquote|details|summary|section|figure|figcaption|hr|br)$/;

/** The rows, with each cell in the column where a browser draws it. */
function gridOf(table: Tag): string[][] {
  const rows = outermost(table, 'tr');
  const grid = rows.map((): string[] => []);
  for (const [row, tag] of rows.entries()) {
    let column = 0;
    for (const cell of outermost(tag, 'th', 'td')) {
      while (grid[row]?.[column] !== undefined) column++;
      const span = (name: string): number => Math.min(MOST_SPANNED, Math.max(1, Number(cell.attributes[name]) || 1));
      const text = contentOf(cell, true)
        .trim()
        .replace(/\s*\n\s*/g, '<br>');
      grid.slice(row, row + span('rowspan')).forEach((cells, down) => {
        for (let right = 0; right < span('colspan'); right++) {
          cells[column + right] = right + down === 0 ? text : text && MERGED[right > 0 ? 'left' : 'up'];
        }
      });
    }
  }
  return grid;
}

function contentOf({ content }: Tag, isInCell: boolean): string {
  let markdown = '';
  for (const each of content) {
    const startsLine = markdown === '' || markdown.endsWith('\n');
    if (typeof each !== 'string') markdown += elementOf(each, isInCell);
    else {
      const text = escapeInline(each.replace(/[ \t\r\n]+/g, ' '));
      markdown += startsLine && !isInCell ? text.replace(/(?<=^ ?)\S.*/, escapeLineStart) : text;
    }
  }
  return markdown;
}

function elementOf(tag: Tag, isInCell: boolean): string {
  const { name, attributes } = tag;
  const inner = (): string => contentOf(tag, isInCell);
  switch (name) {
    case 'script':
    case 'style':
    case 'head':
    case 'button':
      return '';
    case 'svg':
    case 'canvas':
    case 'iframe':
    case 'audio':
    case 'video':
      return note(`${name} left out`);
    case 'img':
      return `![](${linkTarget(attributes.src ?? '')})`;
    case 'a':
      return /^https?:/.test(attributes.href ?? '')
        ? `[${inner().trim()}](${linkTarget(attributes.href ?? '')})`
        : inner();
    case 'sup':
    case 'sub':
    case 'del':
    case 's':
      return `<${name}>${inner()}</${name}>`;
    case 'li':
      return `\n- ${inner().trim()}\n`;
    case 'pre':
      return isInCell
        ? escapeInline(textIn(tag))
        : textIn(tag).replace(/^\s*\S[^]*/, (code) => `\n\n${markdownBlock(code.trimEnd())}\n\n`);
    case 'table': {
      const grid = gridOf(tag);
      const table = isInCell ? grid.map((cells) => cells.join('; ')).join('\n') : markdownTable(grid);
      return `\n\n${escapeInline(textIn(child(tag, 'caption')).trim())}\n\n${table}\n\n`;
    }
    default:
      return BLOCK.test(name) ? `\n\n${inner().trim()}\n\n` : inner();
  }
}

/** What the HTML output of a notebook's cell shows. Empty where only a script would draw it. */
export function htmlAsMarkdown(html: string): string {
  return contentOf(parseMarkup(html, 'html'), false)
    .replace(/\n(?: *\n)+/g, '\n\n')
    .trim();
}
