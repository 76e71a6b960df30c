import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextSearch } from '../../src/preview/search';
import { awkwardText, SEEDED } from './samples';

function startsOf(text: string, needle: string): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length)) starts.push(at);
  return starts;
}

test('finds what one pass over the whole text finds, in both directions', () =>
  fc.assert(
    fc.asyncProperty(
      awkwardText,
      fc.constantFrom('a', 'aaa', 'Aa', 'word w', '😀', '.*', '\n', 'absent'),
      fc.record({ from: fc.nat(), matchCase: fc.boolean(), backwards: fc.boolean() }),
      async (text, needle, options) => {
        const from = options.from % (text.length + 1);
        const starts = options.matchCase ? startsOf(text, needle) : startsOf(text.toLowerCase(), needle.toLowerCase());
        const start = options.backwards
          ? (starts.findLast((at) => at < from) ?? starts.at(-1))
          : (starts.find((at) => at >= from) ?? starts[0]);
        expect(await new TextSearch(text).find({ ...options, text: needle, from })).toEqual(
          start === undefined
            ? null
            : { start, end: start + needle.length, index: starts.indexOf(start), count: starts.length },
        );
      },
    ),
    SEEDED,
  ));

test('a new search ends the one before', async () => {
  const search = new TextSearch(`${'a'.repeat(20_000_000)}Ü`);
  const step = { matchCase: false, from: 0, backwards: false };
  const [first, second] = await Promise.allSettled([
    search.find({ ...step, text: 'a' }),
    search.find({ ...step, text: 'ü' }),
  ]);
  expect(first.status).toBe('rejected');
  expect(second).toMatchObject({ value: { start: 20_000_000, count: 1 } });
});
