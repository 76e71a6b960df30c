import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layoutOf, readRows, type Separator } from '../../src/base/csv';
import { SEEDED } from '../preview/samples';

function values(text: string, separator: Separator): string[][] {
  return readRows(text, separator).map(({ cells }) =>
    cells.map(({ start, end, quoted }) =>
      quoted ? text.slice(start, end).replaceAll('""', '"') : text.slice(start, end),
    ),
  );
}

test('reads back any table that was written by the rules', () => {
  const cell = fc.string({ unit: fc.constantFrom('a', ' ', '"', ',', ';', '\t', '|', '\n', '\r', 'é') });
  const rows = fc.array(fc.array(cell, { minLength: 1 }));
  fc.assert(
    fc.property(
      rows,
      fc.constantFrom(',', ';', '\t', '|'),
      fc.constantFrom('\n', '\r\n', '\r'),
      (table, separator, lineEnd) => {
        const write = (value: string): string => (/^[aé ]*$/.test(value) ? value : `"${value.replaceAll('"', '""')}"`);
        expect(values(table.map((row) => row.map(write).join(separator) + lineEnd).join(''), separator)).toEqual(table);
      },
    ),
    SEEDED,
  );
});

test.each([
  ['5" nail,b', [['5" nail', 'b']]],
  ['"a"b,c', [['"a"b', 'c']]],
  ['a,"open', [['a', '"open']]],
  ['a, "b, c", d', [['a', 'b, c', ' d']]],
  ['a,', [['a', '']]],
  ['\ufeff"a,b",c', [['a,b', 'c']]],
])('loses nothing of %j', (text, rows) => expect(values(text, ',')).toEqual(rows));

test.each([
  ['a,b\n1,2\n', ','],
  ['price;weight\n1,5;2,25\n3;4\n', ';'],
  ['name\tnote\nAda\tone, two, three\n', '\t'],
  ['a|b|c\n1|2|3\n', '|'],
  ['"a;b;c",d\n"1;2;3",4\n', ','],
  ['alone\n1\n', ','],
])('the separator of %j is %j', (text, separator) => expect(layoutOf(text).separator).toBe(separator));

const TABLE = 'name;total\nAda;7,25\nBo;1,5\n';

test.each([
  [`Sales\n\n${TABLE}`, ';', 2],
  [`Sales, March\nExported, at noon\n${TABLE}`, ';', 2],
  [`Sales;\n;\n${TABLE}`, ';', 2],
  [`sep=;\r\n${TABLE}`, ';', 1],
  [`\ufeffsep=|\nSales\na|b,c\n1|2,3\n`, '|', 2],
  ['Account;123\nOwner;Ada\n\ndate;sum;text\n1;2,5;a\n', ';', 3],
  ['7,25;8,5\n1,5;2,5\n', ';', 0],
  [',total\na,1\n', ',', 0],
  ['part,count\npins,3\n\nclips,8,late\n', ',', 0],
  ['day,\n2025-06-01,12\n2025-06-02,14\n', ',', 0],
  ['when,\n2025-06-01T08:00:00Z,on\n', ',', 0],
  ['Sales\n\nweek,1,2\nNorth,5,6\n', ',', 2],
  ['Sales,,\nregion,2024,2025\nNorth,1,2\n', ',', 1],
  ['\n\n1,2\n3,4\n', ',', 2],
  ['a,b\n1,2\n\n3,4\n', ',', 0],
  ['a,b,c\n1,2\n1,2,3,x;y\n', ',', 0],
  ['note\nplain\none; two\nplain\nplain\n', ',', 0],
])('%j is split at %j, and its heading is row %i', (text, separator, headingRow) => {
  expect(layoutOf(text)).toEqual({ separator, headingRow });
});
