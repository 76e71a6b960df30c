import { utils, write } from '@e965/xlsx';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { read as readWorkbook } from '../../src/content/readers/read-workbook';
import { xlsx } from '../support/documents';

const linesOf = (file: Uint8Array) => {
  const { text, sheets } = readWorkbook(file);
  return text.slice(sheets[0].start, sheets[0].end).trimEnd().split('\n');
};
const text = (place: string, value: string) => `<c r="${place}" t="inlineStr"><is><t>${value}</t></is></c>`;
const styled = (value: number) => ({ S: [[{ xml: `s="1"><v>${value}</v>` }]] });

test.each([
  [14, 45809, '2025-06-01'],
  [22, 45809.75, '2025-06-01 18:00'],
  [30, 45809, '2025-06-01'],
  [55, 45809, '2025-06-01'],
  ['d/m/yy', 45809, '2025-06-01'],
  ['[$-411]gge"年"m"月"d"日"', 45809, '2025-06-01'],
  ['mmm-yy', 45809, '2025-06'],
  ['dd.mm.yyyy hh:mm:ss', 45809.5, '2025-06-01 12:00:00'],
  ['[h]:mm', 2.5, '60:00'],
  ['0.0,"k"', 1250, '1.3k'],
  ['00000', 42, '00042'],
  ['0;[Red]0', -8, '-8'],
  ['0;(0)', -8, '(8)'],
  [';;;', 8, '8'],
])('in the format %s, %d is %s', (format, value, shown) => {
  expect(linesOf(xlsx(styled(value), { formats: [format] }))).toEqual([shown]);
});

test('a workbook may count its days from 1904', () => {
  expect(linesOf(xlsx(styled(44347), { properties: '<workbookPr date1904="1"/>' }))).toEqual(['2025-06-01']);
});

test('what is hidden or merged is marked where it stands', () => {
  const rows = [
    `<row r="1">${text('A1', 'Port')}${text('B1', 'Cost')}</row>`,
    `<row r="2">${text('A2', 'Oslo')}${text('B2', '4')}</row>`,
    `<row r="3" hidden="1">${text('B3', '5')}</row>`,
  ];
  const sheet = `<cols><col min="2" max="2" hidden="1"/></cols><sheetData>${rows.join('')}</sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells>`;
  expect(linesOf(xlsx({ S: sheet }))).toEqual(['Port,Cost [hidden column],', 'Oslo,4,', '↑,5,[hidden row]']);
});

test.each(['xlsx', 'biff8', 'ods'] as const)('a comment in %s stands beside its row', (bookType) => {
  const sheet = utils.aoa_to_sheet([['Port'], [7]]);
  sheet.A2.c = [{ a: 'Ada', t: 'Guessed' }];
  expect(linesOf(write(utils.book_new(sheet), { type: 'buffer', bookType }))).toEqual([
    'Port,',
    '7,[comment on column A: Guessed]',
  ]);
});

test('a hidden row of OpenDocument is marked', () => {
  const files = unzipSync(
    write(utils.book_new(utils.aoa_to_sheet([['a'], ['b']])), { type: 'buffer', bookType: 'ods' }),
  );
  const content = strFromU8(files['content.xml']).replace('<table:table-row', '$& table:visibility="collapse"');
  expect(linesOf(zipSync({ ...files, 'content.xml': strToU8(content) }))).toEqual(['a,[hidden row]', 'b,']);
});

test('a far cell costs a line, and says how far it is', () => {
  const sheet = `<sheetData><row r="1">${text('A1', 'a')}</row><row r="900000">${text('WWW900000', 'z')}</row></sheetData>`;
  expect(linesOf(xlsx({ S: sheet }))).toEqual([
    'a,[columns B to WWV are empty],',
    '[rows 2 to 899999 are empty],,',
    ',,z',
  ]);
});

test('cells that would make a vast table are refused', () => {
  const rows = Array.from(
    { length: 9000 },
    (_, at) => `<row r="${at + 1}">${text(utils.encode_cell({ r: at, c: at }), 'x')}</row>`,
  );
  expect(() => readWorkbook(xlsx({ S: `<sheetData>${rows.join('')}</sheetData>` }))).toThrow('more than 64 MB');
});
