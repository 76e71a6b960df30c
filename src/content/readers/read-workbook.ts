import { type CellObject, read as parse, utils, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { zipSync } from 'fflate';
import type { DocumentText, Worksheet } from '../../base/jobs';
import { LIMITS } from '../../base/limits';
import { type Dialect, shownValue } from '../documents/cell-value';
import { MERGED, note } from '../documents/markdown';
import { child, children, outermost, parseMarkup, type Tag, textIn } from '../documents/markup';
import { chartNote, drawnText, Part } from '../documents/office-package';
import { checkTextLength, damaged, unzip } from '../unpack';

/** A longer run of empty rows or columns is given as one, which says so. */
const MOST_EMPTY = 50;

/** By row and column, with holes where there is nothing. */
type Grid = (string[] | undefined)[];

const quoted = (value: string): string => (/[",;|\t\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);

/** The indexes from zero to the last that is used. A long run of unused ones comes as a pair of its first and last. */
function withGaps(used: readonly number[]): (number | [number, number])[] {
  return used.flatMap((index, at): (number | [number, number])[] => {
    const first = (used[at - 1] ?? -1) + 1;
    if (index - first > MOST_EMPTY) return [[first, index - 1], index];
    return Array.from({ length: index - first + 1 }, (_, offset) => first + offset);
  });
}

/** What is attached to a cell, beside its value. */
function remarksOn({ c: comments = [], l: link }: CellObject, value: string, column: number): string[] {
  const place = `column ${utils.encode_col(column)}`;
  const remarks = comments.map(({ t: text }) => `[comment on ${place}: ${text.trim()}]`);
  const isNews = link && !link.Target.startsWith('#') && link.Target.replace(/^mailto:/, '') !== value;
  return isNews ? [...remarks, `[link in ${place}: ${link.Target}]`] : remarks;
}

/** A title that runs across the sheet needs no arrows. */
function markMerges(grid: Grid, sheet: WorkSheet, columns: readonly number[]): void {
  for (const { s: start, e: end } of sheet['!merges'] ?? []) {
    const first = grid[start.r];
    if (!first?.[start.c]) continue;
    const covered = columns.filter((column) => column > start.c && column <= end.c);
    if (Object.keys(first).length > 1) for (const column of covered) first[column] = MERGED.left;
    for (let row = start.r + 1; row <= Math.min(end.r, grid.length - 1); row++) {
      const values = grid[row];
      if (values) values[start.c] = MERGED.up;
    }
  }
}

/** From A1 to the last value, and then a column for the notes on each row. */
function csvOf(sheet: WorkSheet, hidden: Visibility, dialect: Dialect, lengthBefore: number): string {
  const grid: Grid = [];
  const notes: Grid = [];
  const firstRowOfColumn: number[] = [];
  let size = 0;
  // `forEach` skips holes, so one far cell costs no more than a near one.
  sheet['!data']?.forEach((cells, row) => {
    for (const [key, cell] of Object.entries(cells)) {
      const column = Number(key);
      const value = shownValue(cell, dialect);
      const remarks = cell.c || cell.l ? remarksOn(cell, value, column) : [];
      if (!value && remarks.length === 0) continue;
      (grid[row] ??= [])[column] = value;
      firstRowOfColumn[column] ??= row;
      if (remarks.length > 0) (notes[row] ??= []).push(...remarks);
      size += value.length;
    }
    if (grid[row] && hidden.hidesRow(row)) (notes[row] ??= []).unshift('[hidden row]');
  });
  const usedColumns = Object.keys(firstRowOfColumn).map(Number);
  const [rows, columns] = [withGaps(Object.keys(grid).map(Number)), withGaps(usedColumns)];
  checkTextLength(lengthBefore + size + rows.length * columns.length);

  markMerges(grid, sheet, usedColumns);
  firstRowOfColumn.forEach((row, column) => {
    const values = grid[row];
    if (values && hidden.hidesColumn(column)) values[column] = `${values[column] ?? ''} [hidden column]`.trim();
  });
  const lines = rows.map((row, line) => {
    const cells = columns.map((column) => {
      if (typeof column === 'number') return typeof row === 'number' ? quoted(grid[row]?.[column] ?? '') : '';
      return line === 0 ? `[columns ${column.map((each) => utils.encode_col(each)).join(' to ')} are empty]` : '';
    });
    if (typeof row !== 'number') cells[0] = `[rows ${row[0] + 1} to ${row[1] + 1} are empty]${cells[0] ?? ''}`;
    if (notes.length > 0) cells.push(typeof row === 'number' ? quoted(notes[row]?.join(' ') ?? '') : '');
    return `${cells.join(',')}\n`;
  });
  return lines.join('');
}

/** The charts, pictures and text boxes on a sheet, which the library does not read. */
function drawingsOn(sheet: Part | undefined): string[] {
  const drawing = sheet?.ofType('drawing');
  if (!drawing) return [];
  const wordsFor = (tag: Tag): string => {
    if (tag.name === 'chart') return chartNote(drawing, tag);
    if (tag.name === 'pic') return 'picture left out';
    return drawnText(tag).replace(/.+/s, 'text box: $&');
  };
  return children(drawing.root).flatMap((anchor) => {
    const [from] = outermost(anchor, 'from');
    const place =
      from && utils.encode_cell({ c: Number(textIn(child(from, 'col'))), r: Number(textIn(child(from, 'row'))) });
    const found = outermost(anchor, 'chart', 'pic', 'txBody').map(wordsFor).filter(Boolean);
    return found.map((words) => note(place ? `at ${place}, ${words}` : words));
  });
}

interface Visibility {
  readonly isHidden: boolean;
  readonly hidesRow: (row: number) => boolean;
  readonly hidesColumn: (column: number) => boolean;
}

/** One element may stand for a million rows, so the hidden ones are kept as ranges. */
function hiddenIn(table: Tag, kind: 'row' | 'column'): (index: number) => boolean {
  const ranges: [first: number, end: number][] = [];
  let end = 0;
  for (const { attributes } of outermost(table, `table-${kind}`)) {
    const first = end;
    end += Number(attributes[`number-${kind}s-repeated`] ?? 1);
    if ((attributes.visibility ?? 'visible') !== 'visible') ranges.push([first, end]);
  }
  return (index) => ranges.some(([first, after]) => index >= first && index < after);
}

/** What each sheet of an `.ods` file hides, which SheetJS does not read. Undefined for the files of another format. */
function openDocumentSheets(files: Readonly<Partial<Record<string, Uint8Array>>>): Visibility[] | undefined {
  const content = files['content.xml'];
  if (!content) return undefined;
  const [root] = children(parseMarkup(new TextDecoder().decode(content), 'xml'));
  const hiddenStyles = children(child(root, 'automatic-styles'))
    .filter((style) => child(style, 'table-properties')?.attributes.display === 'false')
    .map(({ attributes }) => attributes.name);
  return children(child(root, 'body', 'spreadsheet'), 'table').map((table) => ({
    isHidden: hiddenStyles.includes(table.attributes['style-name']),
    hidesRow: hiddenIn(table, 'row'),
    hidesColumn: hiddenIn(table, 'column'),
  }));
}

const bufferOf = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);

/** Only with `cellStyles` does the library read what is hidden. Where a file has no styles, it then throws for each cell. */
function open(bytes: Uint8Array, cellStyles: boolean): WorkBook {
  try {
    return parse(bufferOf(bytes), { dense: true, cellNF: true, cellStyles, cellHTML: false, sheetStubs: true });
  } catch (error) {
    throw damaged('workbook', error);
  }
}

export function read(bytes: Uint8Array): DocumentText {
  const files = bytes[0] === 0x50 ? unzip(bytes, LIMITS.unpackedWorkbookBytes) : undefined;
  const mayHide = !files || Object.values(files).some((file) => bufferOf(file).includes('hidden'));
  // Without compression, the library cannot be made to unpack more than the limit.
  const { SheetNames, Sheets, Workbook } = open(files ? zipSync(files, { level: 0 }) : bytes, mayHide);
  const main = files && Part.mainOf(files);
  const listed = children(child(main?.root, 'sheets'));
  const openSheets = files && openDocumentSheets(files);
  const dialect = { countsFrom1904: Boolean(Workbook?.WBProps?.date1904), storesShownText: openSheets !== undefined };
  let text = '';
  const sheets = SheetNames.map((ownName, index): Worksheet => {
    const sheet = Sheets[ownName];
    // The library skips a sheet that it cannot parse.
    if (!sheet) throw new Error(`Sheet ${index + 1} of the workbook is damaged.`);
    const hidden = openSheets?.[index] ?? {
      isHidden: Boolean(Workbook?.Sheets?.[index]?.Hidden),
      hidesRow: (row) => Boolean(sheet['!rows']?.[row]?.hidden),
      hidesColumn: (column) => Boolean(sheet['!cols']?.[column]?.hidden),
    };
    const name = ownName.replace(/\s+/g, ' ') + (hidden.isHidden ? ' (hidden)' : '');
    const csv = csvOf(sheet, hidden, dialect, text.length);
    // A cell with a line of backticks would end a shorter fence.
    const longest = (csv.match(/^ *`{3,}/gm) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
    const fence = '`'.repeat(longest + 1);
    text += `${text && '\n'}## Sheet: ${name}\n\n${fence}csv\n`;
    const start = text.length;
    const drawings = drawingsOn(main?.withId(listed[index]?.attributes.id));
    text += `${csv}${fence}\n${drawings.map((each) => `\n${each}\n`).join('')}`;
    return { name, start, end: start + csv.length };
  });
  return { text, sheets };
}
