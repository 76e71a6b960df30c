import { expect, test } from 'vitest';
import { walkPages } from '../../../src/servers/catalog/listing';

const PAGE = { entries: [], rejected: [], unnamedRejects: 0, size: 0, ttlMs: 0 };

test('each page is asked for once, before the one before it is taken in', async () => {
  const events: string[] = [];
  const fetchPage = async (cursor = 'a') => {
    events.push(`ask ${cursor}`);
    return { ...PAGE, entries: [{ uri: cursor }], nextCursor: { a: 'b', b: 'c', c: 'b' }[cursor] };
  };
  await walkPages(fetchPage, ({ entries }) => events.push(`have ${entries.map(({ uri }) => uri).join('')}`));
  expect(events).toEqual(['ask a', 'ask b', 'have a', 'ask c', 'have ab', 'have abc']);
});

test.each([
  [{ size: 10 * 2 ** 20 }, 21, ['The list is partial: it is larger than 200 MB.']],
  [
    { unnamedRejects: 300_000 },
    4,
    ['The list is partial: it has more than 1,000,000 entries.', '1,200,000 more broken entries left out.'],
  ],
])('endless pages with %o end as a partial list', async (page, kept, messages) => {
  const fetchPage = async (cursor = '0') => ({
    ...PAGE,
    ...page,
    entries: [{ uri: cursor }],
    nextCursor: `${+cursor + 1}`,
  });
  const { entries, findings } = await walkPages(fetchPage);
  expect([entries.length, findings.map(({ message }) => message)]).toEqual([kept, messages]);
});
