import { type Piece, regionsOf } from './pdf-rows';
import { type Cell, type CellRow, gridOf, tableLength, withCells } from './pdf-tables';

/** A part of a page's text. One that is drawn on the page names its item. */
export interface TextPart {
  readonly text: string;
  readonly item?: number;
}

/** In font sizes. */
const WORD_GAP = 0.1;
const LONGEST_SCRIPT = 24;
const MOST_SPACES = 200;
const FIGURES = '0123456789+-−=()';
const SCRIPTS = { '^': '⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾', _: '₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎' } as const;
const RIGHT_TO_LEFT = /[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/g;
/** pdf.js loses the space where the direction of writing changes. */
const CHANGE_OF_SCRIPT = /[a-z][\u05d0-\u05ea\u0621-\u064a]/i;

const joined = (parts: readonly (readonly TextPart[])[], text: string): TextPart[] =>
  parts.flatMap((each, at) => (at === 0 ? each : [{ text }, ...each]));

function readsRightToLeft(pieces: readonly Piece[]): boolean {
  const text = pieces.map((piece) => piece.text).join('');
  const count = text.match(RIGHT_TO_LEFT)?.length ?? 0;
  return count > 0 && count * 2 >= (text.match(/\p{L}/gu)?.length ?? 0);
}

/** From the order on the page. Each piece is in the order of reading within itself already. */
function inReadingOrder(pieces: readonly Piece[]): readonly Piece[] {
  if (pieces.every(({ text }) => text.search(RIGHT_TO_LEFT) < 0)) return pieces;
  const isLineReversed = readsRightToLeft(pieces);
  const runs: { isReversed: boolean; pieces: Piece[] }[] = [];
  for (const piece of pieces) {
    const isReversed = /[\p{L}\p{N}]/u.test(piece.text) ? piece.text.search(RIGHT_TO_LEFT) >= 0 : isLineReversed;
    if (runs.at(-1)?.isReversed === isReversed) runs.at(-1)?.pieces.push(piece);
    else runs.push({ isReversed, pieces: [piece] });
  }
  if (isLineReversed) runs.reverse();
  return runs.flatMap((run) => (run.isReversed ? run.pieces.reverse() : run.pieces));
}

const gapBetween = (a: Piece, b: Piece): number => Math.max(a.left - b.right, b.left - a.right);

function scriptOf(piece: Piece, base: Piece | undefined): keyof typeof SCRIPTS | undefined {
  if (!base || piece.text.length > LONGEST_SCRIPT || piece.size < base.size * 0.4) return undefined;
  const rise = (base.y - piece.y) / base.size;
  if (piece.size < base.size * 0.9) return rise > 0.15 ? '^' : rise < -0.08 ? '_' : undefined;
  const isAttached = piece.left > base.left && gapBetween(base, piece) < WORD_GAP * base.size;
  return isAttached && Math.abs(rise) > 0.2 && /^[-−]?\d+$/.test(piece.text) ? (rise > 0 ? '^' : '_') : undefined;
}

/** 10⁶ and H₂O, or else x^{a+b}. */
function scripted(parts: readonly TextPart[], script: keyof typeof SCRIPTS): TextPart[] {
  if (parts.some(({ text }) => Array.from(text).some((sign) => !FIGURES.includes(sign)))) {
    return [{ text: `${script}{` }, ...parts, { text: '}' }];
  }
  const small = (sign: string): string => SCRIPTS[script].charAt(FIGURES.indexOf(sign));
  return parts.map((part) => ({ ...part, text: part.text.replace(/./g, small) }));
}

function cellText(cell: Cell): TextPart[] {
  const pieces = inReadingOrder(cell.pieces);
  const groups: { script: ReturnType<typeof scriptOf>; parts: TextPart[] }[] = [];
  let base: Piece | undefined;
  for (const [at, piece] of pieces.entries()) {
    const script = scriptOf(piece, base ?? pieces[at + 1]);
    if (!script) base = piece;
    const before = pieces[at - 1];
    const gap = before ? gapBetween(before, piece) / Math.max(before.size, piece.size) : 0;
    const group = groups.at(-1);
    const isOverlaid = gap < -1 && !script && !group?.script;
    const isApart =
      gap > WORD_GAP ||
      (before !== undefined && piece.followsSpace) ||
      isOverlaid ||
      CHANGE_OF_SCRIPT.test((before?.text.at(-1) ?? '') + piece.text.charAt(0));
    const space = isApart && !/^\p{M}/u.test(piece.text) ? [{ text: ' ' }] : [];
    if (group && group.script === script) group.parts.push(...space, piece);
    else groups.push({ script: undefined, parts: space }, { script, parts: [piece] });
  }
  return groups.flatMap(({ script, parts }) => (script ? scripted(parts, script) : parts));
}

const piecesOf = (cells: readonly Cell[]): Piece[] => cells.flatMap(({ pieces }) => pieces);

function lineText(cells: readonly Cell[]): TextPart[] {
  const ordered = cells.length > 1 && readsRightToLeft(piecesOf(cells)) ? cells.toReversed() : cells;
  return joined(ordered.map(cellText), '  ');
}

function tableLines(rows: readonly CellRow[]): TextPart[][] {
  const isReversed = readsRightToLeft(rows.flatMap(({ cells }) => piecesOf(cells)));
  const grid = gridOf(rows).map((places) => (isReversed ? places.reverse() : places));
  // Labels with their values need no columns, and the first of them is no heading.
  const isLabelled = ([label = [], ...values]: Cell[][]): boolean =>
    values.length === 1 && /[:：]$/.test(lineText(label).at(-1)?.text ?? '');
  if (grid.every(isLabelled)) return rows.map(({ cells }) => lineText(cells));
  const escaped = (part: TextPart): TextPart => ({ ...part, text: part.text.replaceAll('|', '\\|') });
  const placeText = (cells: readonly Cell[]): TextPart[] => lineText(cells).map(escaped);
  const lines = grid.map((places) => [{ text: '| ' }, ...joined(places.map(placeText), ' | '), { text: ' |' }]);
  return lines.toSpliced(1, 0, [{ text: `|${' --- |'.repeat(grid[0]?.length ?? 0)}` }]);
}

/** In code, and in whatever else has letters of one width, spaces keep each piece in its place. */
function monospaceLines(rows: readonly CellRow[]): TextPart[][] {
  const margin = rows.reduce((least, { cells }) => Math.min(least, cells[0]?.left ?? least), Infinity);
  return rows.map(({ cells, base }) => {
    const width = (base.right - base.left) / base.text.length;
    return cells.flatMap((cell, at) => {
      const spaces = Math.round((cell.left - (cells[at - 1]?.right ?? margin)) / width) || 0;
      return [{ text: ' '.repeat(Math.min(MOST_SPACES, Math.max(Math.min(at, 1), spaces))) }, ...cellText(cell)];
    });
  });
}

function regionLines(rows: readonly CellRow[]): TextPart[][] {
  const isMonospace = (row: CellRow | undefined): boolean =>
    row !== undefined && piecesOf(row.cells).every((piece) => piece.isMonospace);
  const blocks: TextPart[][][] = [];
  for (let at = 0; at < rows.length;) {
    let end = at;
    while (isMonospace(rows[end])) end++;
    if (end > at) blocks.push(monospaceLines(rows.slice(at, end)));
    else {
      end = at + tableLength(rows, at);
      // Without the empty lines, the text around it would be read as more rows.
      if (end > at) blocks.push([[], ...tableLines(rows.slice(at, end)), []]);
      else blocks.push([lineText(rows[end++]?.cells ?? [])]);
    }
    at = end;
  }
  return blocks.flat();
}

/** The text of a page as a reader sees it: in lines, with tables in their columns and raised figures apart. */
export function layOut(pieces: readonly Piece[], fields: readonly Piece[]): TextPart[] {
  const lines = regionsOf(pieces, fields).flatMap((region) => regionLines(region.map(withCells)));
  const kept = lines.filter((line, at) => line.length > 0 || (lines[at - 1]?.length && at < lines.length - 1));
  return joined(kept, '\n');
}
