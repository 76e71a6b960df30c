import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findMatches } from '../../src/content/find-lines';
import { awkwardText, SEEDED } from '../preview/samples';

function startsOf(text: string, needle: string): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length)) starts.push(at);
  return starts;
}

test('counts what one pass over the whole text finds, and lists the matches on both sides of a place', () =>
  fc.assert(
    fc.property(
      awkwardText.map((text) => text.repeat(4)),
      fc.constantFrom('a', 'aaa', 'Aa', 'word w', '😀', '.*', '\n', 'absent'),
      fc.nat(),
      fc.boolean(),
      (text, source, seed, matchCase) => {
        const near = seed % (text.length + 1);
        const starts = matchCase ? startsOf(text, source) : startsOf(text.toLowerCase(), source.toLowerCase());
        const { listed, skipped, count } = findMatches({ text, pattern: { source, isRegExp: false, matchCase }, near });
        const expected = starts.slice(skipped, skipped + 20_000).map((start) => [start, start + source.length]);
        expect(listed.map(({ start, end }) => [start, end]).join()).toBe(expected.join());
        expect(count).toBe(starts.length);
        const passed = starts.filter((start) => start < near).length;
        expect(skipped).toBeLessThanOrEqual(Math.max(0, passed - 4000));
        expect(skipped + listed.length).toBeGreaterThanOrEqual(Math.min(count, passed + 4000));
      },
    ),
    SEEDED,
  ));

function found(text: string, source: string, isRegExp = false): string[] {
  const { listed } = findMatches({ text, pattern: { source, isRegExp, matchCase: true }, near: 0, separator: ',' });
  return listed.map(({ start, end }) => text.slice(start, end));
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
    SEEDED,
  );
});
