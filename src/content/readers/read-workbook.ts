import { type CellObject, read, utils, type WorkBook, type WorkSheet } from '@e965/xlsx';
import { damaged, storedZip } from '../unpack';

const quoted = (value: string): string => (/[",;|\t\r\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);

/** What the cell shows in a spreadsheet, where that is enough to tell its value. */
function valueOf(cell: CellObject | undefined): string {
  if (!cell) return '';
  // A program wrote the formula, and no spreadsheet has worked it out yet.
  if (cell.f && (cell.v === undefined || cell.t === 'z')) return `=${cell.f}`;
  // The general format would shorten an id of twelve digits to 1.23457E+11.
  if (typeof cell.v === 'number' && cell.t === 'n' && (cell.z ?? 'General') === 'General') {
    return String(Number.isInteger(cell.v) ? cell.v : Number(cell.v.toPrecision(15)));
  }
  return utils.format_cell(cell);
}

/** From A1 to the last value. The range that a sheet states for itself is often far larger. */
function csvOf(sheet: WorkSheet | undefined): string {
  const rows = Array.from((sheet?.['!data'] ?? []) as (CellObject[] | undefined)[], (cells) =>
    Array.from(cells ?? [], valueOf),
  );
  const length = rows.reduce((most, values) => Math.max(most, values.findLastIndex(Boolean) + 1), 0);
  return rows
    .slice(0, rows.findLastIndex((values) => values.some(Boolean)) + 1)
    .map((values) => `${Array.from({ length }, (_, column) => quoted(values[column] ?? '')).join(',')}\n`)
    .join('');
}

function open(bytes: Uint8Array): WorkBook {
  const isZip = bytes[0] === 0x50;
  const buffer = isZip ? storedZip(bytes) : Buffer.from(bytes);
  try {
    // A date in the reader's own format would be written as in the United States, which others misread.
    return read(buffer, { dense: true, cellNF: true, cellHTML: false, sheetStubs: true, dateNF: 'yyyy-mm-dd' });
  } catch (error) {
    throw damaged('workbook', error);
  }
}

export function readWorkbook(bytes: Uint8Array): { name: string; csv: string }[] {
  const { SheetNames, Sheets, Workbook } = open(bytes);
  return SheetNames.map((name, index) => {
    // The library skips a sheet that it cannot parse.
    if (!Sheets[name]) throw new Error(`Sheet ${index + 1} of the workbook is damaged.`);
    const hidden = Workbook?.Sheets?.[index]?.Hidden ? ' (hidden)' : '';
    return { name: name.replace(/\s+/g, ' ') + hidden, csv: csvOf(Sheets[name]) };
  });
}
