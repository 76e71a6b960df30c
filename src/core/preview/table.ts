import type { Span } from '../model/span';

// The reader is ours because find, selection and excerpts need each cell's offsets in the source, which CSV libraries drop.

const SEPARATORS = [',', '\t', ';', '|'] as const;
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

const SAMPLE_ROWS = 30;

function closingQuote(text: string, opening: number): number {
  let at = text.indexOf('"', opening + 1);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at < 0 ? text.length : at;
}

/** One row of RFC 4180, read leniently: a cell with text after its closing quote is kept as it was written. */
export function readRow(text: string, start: number, separator: Separator): TableRow {
  const cells: Cell[] = [];
  for (let from = start === 0 && text.startsWith('\ufeff') ? 1 : start; ;) {
    const closing = text[from] === '"' ? closingQuote(text, from) : undefined;
    let stop = closing ?? from;
    while (stop < text.length && text[stop] !== separator && text[stop] !== '\n') stop++;
    const end = text[stop] === '\n' && text[stop - 1] === '\r' ? stop - 1 : stop;
    cells.push(
      closing === end - 1 ? { start: from + 1, end: closing, quoted: true } : { start: from, end, quoted: false },
    );
    if (text[stop] !== separator) return { cells, end: Math.min(stop + 1, text.length) };
    from = stop + 1;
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

/** The separator that gives most rows the same number of cells as the first, and then the most cells. */
export function guessSeparator(sample: string): Separator {
  const score = (separator: Separator): number => {
    const widths = readRows(sample, separator)
      .slice(0, SAMPLE_ROWS)
      .map(({ cells }) => cells.length);
    const [columns = 1] = widths;
    return columns > 1 ? widths.filter((width) => width === columns).length / widths.length - 0.01 / columns : 0;
  };
  return SEPARATORS.reduce((best, separator) => (score(separator) > score(best) ? separator : best));
}
