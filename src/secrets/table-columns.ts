import type { Secret } from '../base/jobs';
import type { Span } from '../base/span';
import { readRow, type Separator } from '../base/csv';
import { describeName, isAttributeName, type Name, NAME_STEM, nameKind, type NameKind } from './secret-names';
import { isSecretValue } from './secret-values';

// Values that only the heading of their column gives away, in CSV, TSV and Markdown.

export const LONGEST_ROW = 4096;
const LINE = /[^\r\n]+/g;
const MOST_MISFITS = 3;
const USER_HEADING = /user|login|owner|account|mail|host/i;
/** The headings of a table in Markdown stand between a blank line and a rule. */
const MARKDOWN_HEADINGS = /(?<=\n\r?\n)\|.*\r?\n\|[ :|]*-[ :|-]*$/my;
/** What makes a line a statement: an assignment, a block, a comment, or a bracket that goes on past the cell. */
const CODE = /^\/\/|[={}"]|^[^([]*[)\]]|[([][^)\]]*$/;

/** Emphasis, and a remark such as `(old)` or `[hidden column]`. */
const DECORATION = /\*|<\/?\w{1,6}>| ?[[(][^[\]()]*[\])]|[:?]$/g;

interface Cell extends Span {
  readonly text: string;
}

interface Table {
  readonly separator: Separator;
  readonly columns: readonly ({ readonly kind: NameKind; readonly heading: string } | undefined)[];
}

/** Without the spaces and backticks that a table is laid out with. */
function cellsOf(row: string, separator: Separator): Cell[] {
  return readRow(row, 0, separator).cells.map(({ start, end }) => {
    const padded = row.slice(start, end);
    const text = padded.trim().replace(/^`(.*)`$/, '$1');
    const from = start + padded.indexOf(text);
    return { text, start: from, end: from + text.length };
  });
}

/** The table that a row begins, if it reads as headings and one of them is a secret's name. */
function tableUnder(row: string): Table | undefined {
  const separator = /[\t;,|]/.exec(row)?.[0] as Separator | undefined;
  if (!separator || row.length > LONGEST_ROW) return undefined;
  const isMarkdown = row.startsWith('|');
  const isProse = !isMarkdown && row.includes(`${separator} `) && /\w \w/.test(row);
  if (isProse || !NAME_STEM.test(row)) return undefined;
  const headings = cellsOf(row, separator).map(({ text }) => text);
  // Prose and code have a space after their commas. Headings that have one too are single words.
  const isHeader = row.includes(`${separator} `)
    ? !row.startsWith(' ') && headings.every((text) => /^[\p{L}\d_#]+$/u.test(text))
    : headings.filter(Boolean).length > 1 && !headings.some((text) => CODE.test(text));
  if (!isMarkdown && !isHeader) return undefined;
  const columns = headings.map((written, column) => {
    const heading = written.replace(DECORATION, '');
    // The first column of a table in a document says what each row is about.
    const kind = /^[\p{L}_][\p{L}\d_. -]{0,60}$/u.test(heading) && column >= (isMarkdown ? 2 : 0) && nameKind(heading);
    // Without a column of users, `pass` is a test's result.
    const isResult = /^pass$/i.test(heading) && !USER_HEADING.test(row);
    return kind ? { heading, kind: isResult ? 'token' : kind } : undefined;
  });
  return columns.some(Boolean) ? { separator, columns } : undefined;
}

/** If the line at `start` begins a table, adds the secrets of its rows. Gives the end of the last line that was read. */
function findInRows(text: string, start: number, secrets: Secret[]): number {
  let table: Table | undefined;
  let misfits = 0;
  LINE.lastIndex = start;
  for (let match = LINE.exec(text); match; match = LINE.exec(text)) {
    const { 0: line, index } = match;
    const next = tableUnder(line);
    MARKDOWN_HEADINGS.lastIndex = index;
    if (MARKDOWN_HEADINGS.test(text)) table = undefined;
    // A cell in quotes may go on in the next lines.
    const row = line.includes('"') ? text.slice(index, index + line.length + LONGEST_ROW) : line;
    const cells = table ? cellsOf(row, table.separator) : [];
    if (cells.length !== table?.columns.length) {
      misfits = next || line.includes('"') ? 0 : misfits + 1;
      table = next ?? (misfits <= MOST_MISFITS ? table : undefined);
      if (table) continue;
      return LINE.lastIndex;
    }
    misfits = 0;
    const { columns }: Table = table;
    if (next) {
      // `token,swordfish` may be new headings or one more row, so the old columns count on unless they are renamed.
      const isHeading = (cell = ''): boolean => isAttributeName(cell) || USER_HEADING.test(cell.replace(/.*\d.*/, ''));
      const isRenamed = columns.every((column, at) => !column || isHeading(cells[at]?.text));
      table = isRenamed ? next : { ...table, columns: columns.map((column, at) => column ?? next.columns[at]) };
      if (isRenamed) continue;
    }
    for (const [at, cell] of cells.entries()) {
      const column = columns[at];
      // The cells of a document may hold prose.
      if (!column || !isSecretValue(cell.text, column.kind, !line.startsWith('|'))) continue;
      secrets.push({ start: index + cell.start, end: index + cell.end, kind: describeName(column.heading) });
    }
  }
  return text.length;
}

/** Only a line with one of the `names` can begin a table that matters. */
export function findSecretColumns(text: string, names: readonly Name[]): Secret[] {
  const secrets: Secret[] = [];
  let end = 0;
  for (const { start } of names) {
    if (start < end) continue;
    const before = text.slice(end, start);
    end = findInRows(text, end + Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1, secrets);
  }
  return secrets;
}
