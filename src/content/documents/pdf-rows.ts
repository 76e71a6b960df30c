// A PDF has no lines, only pieces of text at places. This finds the rows that a reader sees, in the order of reading.

/** A piece of text. Its place is measured along its own direction of writing, with `y` growing downwards. */
export interface Piece {
  readonly text: string;
  /** Of its item in the page's text content. The value of a form's field has none. */
  readonly item?: number;
  readonly angle: number;
  readonly left: number;
  readonly right: number;
  readonly y: number;
  readonly size: number;
  readonly followsSpace?: boolean;
  readonly isMonospace?: boolean;
}

export interface Row {
  readonly pieces: Piece[];
  /** Its largest piece, which stands on its baseline. */
  base: Piece;
}

/** Distances here are in font sizes. Text that goes back up by no more than this is the next cell of a table. */
const TALLEST_CELL = 8;
const SAME_LINE = 0.6;
const SAME_BASELINE = 0.3;
/** In characters, on average. A column of longer lines is prose. */
const LONGEST_VALUE = 24;

const isLevel = (a: Piece, b: Piece, within: number): boolean =>
  a.angle === b.angle && Math.abs(a.y - b.y) < within * Math.max(a.size, b.size);

function linesOf(pieces: readonly Piece[]): Row[] {
  const lines: Row[] = [];
  for (const piece of pieces) {
    const line = lines.at(-1);
    // A large initial is as tall as several lines, and belongs to one of them at most.
    const isNear = line && Math.abs(line.base.y - piece.y) < Math.min(line.base.size, piece.size) * 1.1;
    if (line && isNear && isLevel(line.base, piece, SAME_LINE)) {
      line.pieces.push(piece);
      if (piece.size > line.base.size * 1.05) line.base = piece;
    } else lines.push({ pieces: [piece], base: piece });
  }
  return lines;
}

/** Lines that were drawn one below the other. */
function stripsOf(lines: readonly Row[]): Row[][] {
  const strips: Row[][] = [];
  for (const line of lines) {
    const last = strips.at(-1)?.at(-1)?.base;
    if (last?.angle === line.base.angle && line.base.y > last.y) strips.at(-1)?.push(line);
    else strips.push([line]);
  }
  return strips;
}

function holdsValues(lines: readonly Row[]): boolean {
  const length = lines.flatMap(({ pieces }) => pieces).reduce((sum, { text }) => sum + text.length, 0);
  return length <= LONGEST_VALUE * lines.length;
}

/** Whether a strip holds more cells of the rows before it or fills their gaps, and is not the next column of prose. */
function continues(region: readonly Row[], previous: readonly Row[], strip: readonly Row[]): boolean {
  const [last, top] = [previous.at(-1)?.base, strip[0]?.base];
  if (!last || top?.angle !== last.angle) return false;
  if (strip.every(({ base }) => region.every((row) => !isLevel(row.base, base, 1)))) return true;
  const earlier = previous.filter(({ base }) => base.y > top.y - base.size);
  const later = strip.filter(({ base }) => base.y < last.y + base.size);
  const level = later.flatMap(({ base }) => region.find((row) => isLevel(row.base, base, SAME_BASELINE)) ?? []);
  if (later.length > 1 && ![earlier, later].some(holdsValues) && !(level.length > 0 && holdsValues(level)))
    return false;
  return last.y - top.y <= TALLEST_CELL * top.size || level.length >= 0.8 * later.length;
}

function insert(region: Row[], line: Row): void {
  const above = region.findLastIndex(({ base }) => base.y <= line.base.y);
  const row = [region[above], region[above + 1]].find((each) => each && isLevel(each.base, line.base, SAME_BASELINE));
  if (row) for (const piece of line.pieces) row.pieces.push(piece);
  else region.splice(above + 1, 0, line);
}

/** A field goes beside the nearest text on its level, or else below the nearest text of all. */
function insertField(regions: Row[][], field: Piece): void {
  let nearest: { region: Row[]; row: Row; distance: number } | undefined;
  for (const region of regions) {
    for (const row of region.filter(({ base }) => base.angle === field.angle)) {
      for (const { left, right, y } of row.pieces) {
        const distance = Math.max(0, left - field.right, field.left - right) / 50 + Math.abs(y - field.y);
        if (distance < (nearest?.distance ?? Infinity)) nearest = { region, row, distance };
      }
    }
  }
  const base = nearest && isLevel(nearest.row.base, field, SAME_LINE) ? { ...field, y: nearest.row.base.y } : field;
  if (nearest) insert(nearest.region, { pieces: [base], base });
  else regions.push([{ pieces: [base], base }]);
}

/** The rows of a page, in groups that each read from top to bottom. The groups keep the order in which they were drawn. */
export function regionsOf(pieces: readonly Piece[], fields: readonly Piece[]): Row[][] {
  const regions: Row[][] = [];
  let previous: Row[] = [];
  for (const strip of stripsOf(linesOf(pieces))) {
    const region = regions.at(-1);
    if (region && continues(region, previous, strip)) for (const line of strip) insert(region, line);
    else regions.push([...strip]);
    previous = strip;
  }
  for (const field of fields) insertField(regions, field);
  return regions;
}
