import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findInCells } from '../../src/content/find-lines';
import { SEED } from '../support/contents';

function found(text: string, source: string, isRegExp = false): string[] {
  const spans = findInCells(text, ',', { source, isRegExp, matchCase: true }, 100);
  return spans.map(({ start, end }) => text.slice(start, end));
}

test('Find matches what a cell shows, and neither its quotes nor a separator', () => {
  const table = 'part,size\n"5"" nail, steel",12\n"a",120\n';
  expect(found(table, '5" nail')).toEqual(['5"" nail']);
  expect(found(table, '"')).toEqual(['"']);
  expect(found(table, ',')).toEqual([',']);
  expect(found(table, '^12$', true)).toEqual(['12']);
});

test('each match covers the source of the text that was asked for', () => {
  const value = fc.string({ unit: fc.constantFrom('a', '"', ','), minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(fc.array(value), value, (values, needle) => {
      const matches = found(values.map((each) => `"${each.replaceAll('"', '""')}"`).join(), needle);
      const count = values.reduce((sum, each) => sum + each.split(needle).length - 1, 0);
      expect(matches.map((match) => match.replaceAll('""', '"'))).toEqual(Array(count).fill(needle));
    }),
    SEED,
  );
});
