import type { CellObject } from '@e965/xlsx';
import { format, getFormatDateInfo, isValidFormat } from 'numfmt';

const DAYS_FROM_1900_TO_1904 = 1462;
/** How SheetJS shows a date in a built-in East Asian format, whose pattern it does not give. */
const UNNAMED_DATE = /^\d+\/\d+\/\d+$/;
const NEGATIVE = /[-−(△▲▼]|\b[CD]R\b/i;

/** The same parts of a date as `pattern` shows, in an order that no reader can mistake. Undefined for other formats. */
function isoPattern(pattern: string): string | undefined {
  const { year, month, day, hours, seconds } = getFormatDateInfo(pattern);
  if (!month || !(day || year)) return undefined;
  const time = seconds ? ` hh:mm:ss${/s(\.0+)/i.exec(pattern)?.[1] ?? ''}` : ' hh:mm';
  return (day ? 'yyyy-mm-dd' : 'yyyy-mm') + (hours ? time : '');
}

const readings = new Map<string, { readonly isFormatted: boolean; readonly date: string | undefined }>();

/** A few patterns serve millions of cells. */
function readingOf(pattern: string): { readonly isFormatted: boolean; readonly date: string | undefined } {
  let reading = readings.get(pattern);
  if (!reading) {
    const isFormatted = !/^(?:general|@)$/i.test(pattern) && isValidFormat(pattern);
    reading = { isFormatted, date: isFormatted ? isoPattern(pattern) : undefined };
    readings.set(pattern, reading);
  }
  return reading;
}

/** What differs between workbooks. */
export interface Dialect {
  readonly countsFrom1904: boolean;
  /** OpenDocument stores the text that each cell shows, and its formats do not all have an equal in Excel's. */
  readonly storesShownText: boolean;
}

/** What a spreadsheet shows in the cell, where that is enough to tell its value. */
export function shownValue({ t: type, v: value, w: shown, z, f: formula }: CellObject, dialect: Dialect): string {
  // A program wrote the formula, and no spreadsheet has worked it out yet.
  if (formula && (value === undefined || type === 'z')) return `=${formula}`;
  const pattern = String(z ?? (UNNAMED_DATE.test(shown ?? '') ? 'yyyy-mm-dd' : 'General'));
  const { isFormatted, date } = readingOf(pattern);
  if (type === 's') return isFormatted && pattern.includes('@') ? format(pattern, value).trim() : String(value);
  if (type !== 'n' || typeof value !== 'number') return shown ?? '';
  // The general format would shorten an id of twelve digits to 1.23457E+11.
  const plain = String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
  if (!isFormatted) return plain;
  if (date) return format(date, value + (dialect.countsFrom1904 ? DAYS_FROM_1900_TO_1904 : 0));
  const formatted = (dialect.storesShownText ? (shown ?? '') : format(pattern, value)).trim();
  // A format can blank a value out, fail to hold it, or show its sign by colour alone.
  if (/^#*$/.test(formatted)) return plain;
  return value < 0 && !NEGATIVE.test(formatted) ? `-${formatted}` : formatted;
}
