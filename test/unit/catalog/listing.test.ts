import { expect, test } from 'vitest';
import { walkPages } from '../../../src/core/catalog/listing';

test('each page is asked for once, before the one before it is taken in', async () => {
  const events: string[] = [];
  const fetchPage = async (cursor = 'a') => {
    events.push(`ask ${cursor}`);
    return { entries: [cursor], rejected: [], nextCursor: { a: 'b', b: 'c', c: 'b' }[cursor], ttlMs: 0 };
  };
  await walkPages(fetchPage, String, ({ entries }) => events.push(`have ${entries.join('')}`));
  expect(events).toEqual(['ask a', 'ask b', 'have a', 'ask c', 'have ab', 'have abc']);
});
