import type { Span } from './span';

// The reader is ours because find, selection and excerpts need each cell's offsets in the source, which CSV libraries drop.

/** Where two fit equally well, the first wins: commas and bars also stand in values. */
export const SEPARATORS = ['\t', ';', ',', '|'] as const;
export type Separator = (typeof SEPARATORS)[number];

/** The span leaves out enclosing quotes. Inside them, a quote is still doubled. */
export interface Cell extends Span {
  readonly quoted: boolean;
}

export interface TableRow {
  readonly cells: readonly Cell[];
  /** Where the next row starts. */
  readonly end: number;
}

export interface TableLayout {
  readonly separator: Separator;
  /** The zero-based row that names the columns. Those above it are a title. */
  readonly headingRow: number;
}

const SAMPLE_ROWS = 40;
const MOST_TITLE_ROWS = 12;
const FIGURE = /^[^\p{L}\d]*\d[^\p{L}]*(?:T\d\S*)?$/u;
const PERIOD = /^\s*(?:19|20)\d\d(?:-\d\d){0,2}\s*$/;

function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at < 0 ? text.length : at;
}

/** One row of RFC 4180, read leniently: spaces may stand before a quote, and a cell with text after its closing quote is kept as it was written. */
export function readRow(text: string, start: number, separator: Separator): TableRow {
  const cells: Cell[] = [];
  for (let from = start === 0 && text.startsWith('\ufeff') ? 1 : start; ;) {
    let opening = from;
    while (text[opening] === ' ') opening++;
    const closing = text[opening] === '"' ? closingQuote(text, opening) : undefined;
    let stop = closing ?? from;
    while (stop < text.length && text[stop] !== separator && text[stop] !== '\n' && text[stop] !== '\r') stop++;
    cells.push(
      closing === stop - 1
        ? { start: opening + 1, end: closing, quoted: true }
        : { start: from, end: stop, quoted: false },
    );
    const next = stop + (text.startsWith('\r\n', stop) ? 2 : 1);
    if (text[stop] !== separator) return { cells, end: Math.min(next, text.length) };
    from = next;
  }
}

export function readRows(text: string, separator: Separator): TableRow[] {
  const rows: TableRow[] = [];
  for (let start = 0; start < text.length;) {
    const row = readRow(text, start, separator);
    rows.push(row);
    start = row.end;
  }
  return rows;
}

/** The spans of a cell's value: all of it, but for the second of each doubled quote. */
export function valueSpans(text: string, { start, end, quoted }: Cell): Span[] {
  const parts = quoted ? text.slice(start, end).split('""') : [text.slice(start, end)];
  let from = start;
  return parts.map(({ length }, index) => {
    const span = { start: from, end: from + length + Number(index < parts.length - 1) };
    from = span.end + 1;
    return span;
  });
}

/** Up to its last value: a spreadsheet pads a title with separators. */
function filledWidth({ cells }: TableRow): number {
  return cells.findLastIndex(({ start, end }) => start < end) + 1;
}

/** A point for each row of the commonest width, half for any other that is split, and one off for each that is not. */
function scoreOf(rows: readonly TableRow[]): number {
  const widths = rows.filter((row) => filledWidth(row) > 0).map(({ cells }) => cells.length);
  const first = widths.findIndex((width) => width > 1);
  if (first < 0) return 0;
  const split = widths.filter((width) => width > 1);
  const regular = Math.max(...split.map((width) => split.filter((other) => other === width).length));
  return (regular + split.length) / 2 - (widths.length - first - split.length);
}

/**
 * A title is made of rows with one value, or of narrower rows that an empty one parts from the table. Unless it is
 * both, the next row must name the columns: one with a number or a date is data, and the first row stays the heading.
 */
function headingRowOf(text: string, rows: readonly TableRow[]): number {
  const widths = rows.slice(0, MOST_TITLE_ROWS + 1).map(filledWidth);
  const afterGap = widths.findLastIndex(
    (width, row) => widths[row - 1] === 0 && widths.slice(0, row).every((above) => above < width),
  );
  const firstWide = widths.findIndex((width) => width > 1);
  if (afterGap > 0 && afterGap === firstWide) return afterGap;
  const figuresIn = (row: number): string[] =>
    (rows[row]?.cells ?? []).map(({ start, end }) => text.slice(start, end)).filter((value) => FIGURE.test(value));
  // Years or months are names too, where several stand side by side.
  const namesColumns = (row: number): boolean => {
    const figures = figuresIn(row);
    return figures.length === 0 || (figures.length > 1 && figures.every((figure) => PERIOD.test(figure)));
  };
  const firstFilled = widths.findIndex((width) => width > 0);
  return [afterGap, firstWide].find((row) => row > 0 && namesColumns(row)) ?? Math.max(0, firstFilled);
}

/** How to read a table, judged by its start. `known` is the separator that its type demands. */
export function layoutOf(sample: string, known?: Separator): TableLayout {
  const rowsBy = (separator: Separator): TableRow[] => readRows(sample, separator).slice(0, SAMPLE_ROWS);
  const stated = /^\ufeff?"?sep=(.)"?[\r\n]/i.exec(sample)?.[1];
  const declared = SEPARATORS.find((each) => each === stated);
  if (declared) return { separator: declared, headingRow: 1 + headingRowOf(sample, rowsBy(declared).slice(1)) };
  const scores = SEPARATORS.map((each) => scoreOf(rowsBy(each)));
  const best = Math.max(...scores);
  const separator = known ?? (best > 0 ? SEPARATORS[scores.indexOf(best)] : undefined) ?? ',';
  return { separator, headingRow: headingRowOf(sample, rowsBy(separator)) };
}
