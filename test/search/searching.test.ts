import { expect, onTestFinished, test } from 'vitest';
import { type Answer, ServerSearch } from '../../src/search/names/server-search';
import { never } from '../support/wire-server';
import { USER, world } from '../support/world';

async function searching(list) {
  const found = await world({ wire: 'stdio', era: 'modern', handlers: { 'resources/list': list } });
  const search = new ServerSearch(found.registry, { limit: 3 });
  search.listAfresh();
  onTestFinished(() => search.dispose());
  let last: Answer | undefined;
  search.onDidAnswer((answer) => (last = answer));
  const answer = () => last && { ...last, names: last.hits.map(({ entry }) => entry.name) };
  return { ...found, search, answer };
}

test('it starts no server, and answers from the first page of one that the user starts', async () => {
  const { search, answer, server, session } = await searching(({ cursor }) =>
    cursor ? never() : { resources: [{ uri: 'x://tides', name: 'tides' }], nextCursor: '1' },
  );
  search.ask('tid');
  await expect.poll(() => answer()?.unstarted.map(({ key }) => key)).toEqual([server.key]);
  expect(session.state).toBe('stopped');

  await session.connect(USER);
  await expect.poll(answer).toMatchObject({ query: 'tid', names: ['tides'], isListing: true, unstarted: [] });
});

test('a pasted URI finds its own resource first, and one that is not listed finds nothing exactly', async () => {
  const longer = Array.from({ length: 9 }, (_, i) => ({ uri: `db://rows/1${i}`, name: `r${i}` }));
  const { search, answer, lists } = await searching(() => ({
    resources: [...longer, { uri: 'db://rows/1', name: 'the first row of all' }],
  }));
  await lists.load(USER);

  search.ask(' db://rows/1 ');
  await expect.poll(() => answer()?.names).toEqual(['the first row of all', 'r0', 'r1', 'r2']);
  search.ask('db://rows/8');
  await expect.poll(answer).toMatchObject({ query: 'db://rows/8', hasExactHit: false, total: 10 });
});
