import type { Secret } from '../base/jobs';
import type { Span } from '../base/span';
import { NAME_STEM, nameKind } from './secret-names';
import { isSecretValue } from './secret-values';

// Values that only the heading of their column gives away, in CSV, TSV and Markdown.

export const LONGEST_HEADER = 4096;
const MOST_MISFITS = 3;
const PLAIN_NAME = /^[\p{L}_][\p{L}\d_. -]{0,60}$/u;
const SINGLE_WORD = /^[\p{L}\d_#]+$/u;
/** The headings of a table in Markdown stand between a blank line and a rule. */
const MARKDOWN_HEADINGS = /(?<=\n\r?\n)\|.*\r?\n\|[ :|]*-[ :|-]*$/my;
/** What stands beside a secret's column, and is nobody's password. */
const USUAL_HEADING =
  /^(?:\w+[ _-])?(?:id|name|user(?:name)?|login|owner|account|e-?mail|host|server|service|url|role|notes?|comment)$/i;
/** What makes a line a statement: an assignment, a block, or a bracket that goes on past the cell. */
const CODE = /[={}]|^[^([]*[)\]]|[([][^)\]]*$/;

/** Without their quotes, and without the spaces and backticks that a table is laid out with. */
function cellsOf(line: string, separator: string): Span[] {
  const cell = new RegExp(`(?:^|[${separator}]) *(?:"((?:[^"]|"")*)"|\`([^\`]*)\`|([^${separator}]*))`, 'dg');
  // The empty first cell of a line would be matched twice over, and hide the second.
  return Array.from(` ${line}`.matchAll(cell), ({ 3: bare, indices }) => {
    const [start, end] = indices?.[1] ?? indices?.[2] ?? indices?.[3] ?? [0, 0];
    return { start: start - 1, end: (bare === undefined ? end : start + bare.trimEnd().length) - 1 };
  });
}

interface Table {
  readonly separator: string;
  /** Its cells may hold prose as well as values. */
  readonly isMarkdown: boolean;
  readonly kinds: readonly ReturnType<typeof nameKind>[];
}

function isHeader(row: string, separator: string, headings: readonly string[]): boolean {
  if (row.startsWith('|')) return true;
  // Prose and code have a space after their commas. A header that has one too is a row of single words.
  if (row.includes(`${separator} `)) return !row.startsWith(' ') && headings.every((text) => SINGLE_WORD.test(text));
  return headings.filter(Boolean).length > 1 && !headings.some((text) => CODE.test(text));
}

/** A row of headings, one of which is a secret's name. */
function tableUnder(line: string): Table | undefined {
  if (line.length > LONGEST_HEADER || !NAME_STEM.test(line)) return undefined;
  const row = line.replace(/^\ufeff/, '');
  const separator = /[,;\t|]/.exec(row)?.[0];
  if (!separator) return undefined;
  const headings = cellsOf(row, separator).map(({ start, end }) => row.slice(start, end));
  if (!isHeader(row, separator, headings)) return undefined;
  const isMarkdown = row.startsWith('|');
  // The first column of a table in a document says what each row is about.
  const first = isMarkdown ? 2 : 0;
  const kinds = headings.map((text, column) => (column >= first && PLAIN_NAME.test(text) ? nameKind(text) : undefined));
  return kinds.some(Boolean) ? { separator, kinds, isMarkdown } : undefined;
}

/**
 * Among the rows, one that reads as headings may begin another table or be one more row, as `token,swordfish` is. So the
 * old columns count on beside the new ones, unless each of them has a usual heading in that row.
 */
function afterHeadings(table: Table, next: Table, cells: readonly string[]): Table {
  const isRenamed = table.kinds.every((kind, column) => !kind || USUAL_HEADING.test(cells[column] ?? ''));
  return isRenamed ? next : { ...table, kinds: table.kinds.map((kind, column) => kind ?? next.kinds[column]) };
}

export function findSecretColumns(text: string): Secret[] {
  const secrets: Secret[] = [];
  if (!/[\r\n]/.test(text)) return secrets;
  let table: Table | undefined;
  let misfits = 0;
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const next = tableUnder(line);
    MARKDOWN_HEADINGS.lastIndex = index;
    if (MARKDOWN_HEADINGS.test(text)) table = undefined;
    const cells = table ? cellsOf(line, table.separator) : [];
    if (cells.length !== table?.kinds.length) {
      // A row that is cut off, or a cell with line ends in it, does not end the table.
      misfits = next || line.includes('"') ? 0 : misfits + 1;
      table = next ?? (misfits <= MOST_MISFITS ? table : undefined);
      continue;
    }
    misfits = 0;
    const values = cells.map(({ start, end }) => line.slice(start, end));
    const { kinds, isMarkdown } = table;
    if (next) table = afterHeadings(table, next, values);
    if (table === next) continue;
    for (const [column, { start, end }] of cells.entries()) {
      const kind = kinds[column];
      if (!kind || !isSecretValue(values[column] ?? '', kind, !isMarkdown)) continue;
      secrets.push({ start: index + start, end: index + end, kind: kind === 'password' ? kind : 'token or key' });
    }
  }
  return secrets;
}
