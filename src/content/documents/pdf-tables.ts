import type { Piece, Row } from './pdf-rows';

// Finds the tables among the rows of a PDF, and the column of each value.

interface Extent {
  left: number;
  right: number;
}

/** Pieces with no wide gap between them, from left to right. */
export interface Cell extends Extent {
  readonly pieces: Piece[];
}

export interface CellRow {
  readonly base: Piece;
  readonly cells: readonly Cell[];
}

/** Distances here are in font sizes. */
const COLUMN_GAP = 0.9;
const ROW_STEP = 2.4;
/** For a row that fits the columns above it, such as a total. */
const LONGEST_ROW_STEP = 6;
const MOST_LONE_ROWS = 3;
const LIST_MARK = /^(?:[^\p{L}\p{N}]|[o\ue000-\uf8ff]|\.\d{1,2}|[([]?(?:\d{1,3}(?:\.\d{1,2})*|\p{L}|[ivx]+)[.)\]])$/u;

const overlap = (a: Extent, b: Extent): boolean => a.left < b.right && b.left < a.right;
const textOf = (cell: Cell | undefined): string => cell?.pieces.map(({ text }) => text).join('') ?? '';

export function withCells({ pieces, base }: Row): CellRow {
  const cells: Cell[] = [];
  for (const piece of pieces.toSorted((a, b) => a.left - b.left)) {
    const cell = cells.at(-1);
    const last = cell?.pieces.at(-1);
    // Some programs make text bold by drawing it twice.
    if (last?.text === piece.text && piece.left - last.left < (last.right - last.left) / 4 / last.text.length) continue;
    if (cell && piece.left - cell.right < COLUMN_GAP * Math.max(piece.size, last?.size ?? 0)) {
      cell.pieces.push(piece);
      cell.right = Math.max(cell.right, piece.right);
    } else cells.push({ pieces: [piece], left: piece.left, right: piece.right });
  }
  return { base, cells };
}

function hasColumns({ cells }: CellRow): boolean {
  const isListItem = cells.length === 2 && LIST_MARK.test(textOf(cells[0]));
  return cells.length > 1 && !isListItem;
}

/** How many rows from `first` on make a table. Zero where none starts there. */
export function tableLength(rows: readonly CellRow[], first: number): number {
  let fullest = rows[first];
  if (!fullest || !hasColumns(fullest)) return 0;
  let end = first + 1;
  let hasSecondRow = false;
  for (let at = end; at < rows.length; at++) {
    const [above, row] = [rows[at - 1], rows[at]] as [CellRow, CellRow];
    const columns = fullest.cells;
    const step = (row.base.y - above.base.y) / row.base.size;
    const spans = row.cells.some((cell) => columns.filter((column) => overlap(cell, column)).length > 1);
    const splits = columns.some((column) => row.cells.filter((cell) => overlap(cell, column)).length > 1);
    const isWide = hasColumns(row);
    const fits = !spans && !splits;
    if (step > (fits ? LONGEST_ROW_STEP : ROW_STEP) || (isWide && !fits && at > end)) break;
    // A lone cell that is not under a later column is the text after the table, unless rows that fit follow it.
    const isValue = fits && at === end && (row.cells[0]?.left ?? 0) > (columns[0]?.right ?? 0);
    if (isWide || isValue) end = at + 1;
    else if (at - end >= MOST_LONE_ROWS || step > ROW_STEP) break;
    // Two lines of justified prose can each have a wide gap, but seldom in the same place.
    hasSecondRow ||= end > at && (Math.max(columns.length, row.cells.length) > 2 || (isWide && fits));
    if (row.cells.length > columns.length) fullest = row;
  }
  return hasSecondRow ? end - first : 0;
}

/** The fullest rows set the columns. A cell that reaches over several of them changes none. */
function columnsOf(rows: readonly CellRow[]): Extent[] {
  const columns: Extent[] = [];
  for (const { cells } of rows.toSorted((a, b) => b.cells.length - a.cells.length)) {
    for (const cell of cells) {
      const [column, second] = columns.filter((each) => overlap(each, cell));
      if (!column) columns.push({ left: cell.left, right: cell.right });
      else if (!second)
        Object.assign(column, { left: Math.min(column.left, cell.left), right: Math.max(column.right, cell.right) });
    }
  }
  return columns.sort((a, b) => a.left - b.left);
}

/**
 * A heading that is centred, or at the left of its column, may not reach the values below it. This finds the nearest
 * two columns of which one holds only such a heading, and the other only values. It gives the index of the first.
 */
function headingApart(grid: readonly Cell[][][], columns: readonly Extent[]): number | undefined {
  const isAbove = (upper: number, lower: number): boolean =>
    grid.findLastIndex((row) => row[upper]?.length) < grid.findIndex((row) => row[lower]?.length) &&
    grid.every((row) => row[upper]?.every((cell) => /\p{L}/u.test(textOf(cell))));
  const middles = columns.map(({ left, right }) => (left + right) / 2);
  const gapAfter = (at: number): number => (middles[at + 1] ?? 0) - (middles[at] ?? 0);
  return [...columns.keys()]
    .slice(0, -1)
    .filter((at) => isAbove(at, at + 1) || isAbove(at + 1, at))
    .sort((a, b) => gapAfter(a) - gapAfter(b))[0];
}

/** For each row and column, the cells that stand there. */
export function gridOf(rows: readonly CellRow[]): Cell[][][] {
  const columns = columnsOf(rows);
  const grid = rows.map(({ cells }) => {
    const places = columns.map((): Cell[] => []);
    for (const cell of cells) {
      const place = columns.findIndex((column) => overlap(column, cell));
      places[Math.max(0, place)]?.push(cell);
    }
    return places;
  });
  for (let pair = headingApart(grid, columns); pair !== undefined; pair = headingApart(grid, columns)) {
    for (const row of grid) row.splice(pair, 2, row.slice(pair, pair + 2).flat());
    columns.splice(pair, 2, { left: columns[pair]?.left ?? 0, right: columns[pair + 1]?.right ?? 0 });
  }
  return grid;
}
