import { expect, test } from 'vitest';
import { configured } from '../support/contents';
import { never, RpcError } from '../support/wire-server';
import { USER, world } from '../support/world';

const page = (names: string, nextCursor?: string | null, more = {}) => ({
  resources: [...names].map((name) => ({ uri: `x://${name}`, name })),
  nextCursor,
  ...more,
});
const refuse = (code: number) => {
  throw new RpcError(code, 'No');
};
const listing = (list) =>
  world({ wire: 'http', era: 'modern', handlers: { 'resources/list': ({ cursor }) => list(cursor) } });
let walks = 0;

test.each([
  ['repeats merge', (cursor) => (cursor ? page('bc', null) : page('ab', '1')), 'abc'],
  [
    'an empty page is passed',
    (cursor) => (!cursor ? page('a', '1') : cursor === '1' ? page('', '2') : page('b')),
    'ab',
  ],
  ['an empty cursor continues', (cursor) => (cursor === '' ? page('b') : page('a', '')), 'ab'],
  ['an empty cursor that brings nothing ends', () => page('a', ''), 'a'],
  ['an empty cursor that is refused ends', (cursor) => (cursor === '' ? refuse(-32602) : page('a', '')), 'a'],
  ['a loop stops', (cursor = 'a') => page(cursor, cursor === 'b' ? 'c' : 'b'), 'abc partial cursor-loop'],
  [
    'a stale cursor starts over',
    (cursor) => (cursor === '1' ? refuse(-32602) : cursor ? page('c') : page(++walks > 1 ? 'b' : 'a', `${walks}`)),
    'bc',
  ],
  [
    'one that is always stale gives up',
    (cursor) => (cursor ? refuse(-32602) : page('a', '1')),
    'a partial partial-list',
  ],
  ['a failed page keeps what came', (cursor) => (cursor ? refuse(-32603) : page('a', '1')), 'a partial partial-list'],
  ['a broken entry is named', () => ({ resources: [{ name: 'b' }, ...page('a').resources] }), 'a invalid-entry'],
  ['a server without the method has none', () => refuse(-32601), ''],
])('%s', async (_, list, outcome) => {
  const { resources, findings } = await (await listing(list)).lists.load(USER);
  const names = resources.entries.map(({ name }) => name).join('');
  expect([names, ...(resources.isComplete ? [] : ['partial']), ...findings.map(({ code }) => code)].join(' ')).toBe(
    outcome,
  );
});

test('a list that fails at once is a failure', async () => {
  await expect((await listing(() => refuse(-32603))).lists.load(USER)).rejects.toMatchObject({ kind: 'upstream' });
});

test('the first page shows before the last has come, and a disconnect ends the walk', async () => {
  const { lists, session } = await listing((cursor) => (cursor ? never() : page('a', '1')));
  const loading = lists.load(USER).catch(({ kind }) => kind);
  await expect.poll(() => lists.catalog.resources.entries.length).toBe(1);
  await session.disconnect();
  expect([await loading, lists.catalog.resources.entries, session.state]).toEqual(['cancelled', [], 'stopped']);
});

test('a list is kept for the shortest time of its pages, until a change is announced', async () => {
  let [names, ttlMs] = ['b', 0];
  const { lists, wire } = await world({
    wire: 'stdio',
    era: 'modern',
    handlers: {
      'resources/list': ({ cursor }) => (cursor ? page(names, null, { ttlMs }) : page('a', '1', { ttlMs: 1e6 })),
      'resources/templates/list': () => ({ resourceTemplates: [], ttlMs: 1e6 }),
    },
  });
  await lists.load(USER);
  await expect.poll(() => lists.isLive && !lists.catalog.isLoading).toBe(true);
  expect(lists.catalog.isFresh).toBe(false);
  ttlMs = 1e6;
  await lists.load(USER);
  names = 'bc';
  expect((await lists.load(USER)).resources.entries).toHaveLength(2);
  wire.listChanged();
  await expect.poll(() => lists.catalog.resources.entries.length).toBe(3);
});

test('an idle server disconnects with its lists on show, and connects again on use', async () => {
  const { lists, session, reader, settings, wire } = await world({
    wire: 'stdio',
    era: 'modern',
    texts: { 'x://a': 'a' },
  });
  settings.idleMs = 50;
  await lists.load(USER);
  await expect.poll(() => session.state).toBe('idle');
  expect(lists.catalog.resources.entries).toHaveLength(1);
  expect((await reader.read('x://a', USER)).items).toHaveLength(1);
  expect(wire.starts()).toBe(2);
});

test('a server is found by id, by an id from before an edit, or by a name that is its alone', async () => {
  const { registry, settings, server, lists, session } = await world({
    wire: 'http',
    era: 'modern',
    texts: { 'x://a': 'a' },
  });
  await lists.load(USER);
  settings.servers = [
    configured('wiki', { id: 'user/wiki#2' }),
    configured('wiki', { key: 'workspace/wiki', id: 'workspace/wiki#1' }),
  ];
  expect(await registry.find('user/wiki#1')).toBe(server);
  expect([session.state, lists.catalog.isLoaded]).toEqual(['stopped', false]);
  await expect(registry.find('wiki')).rejects.toThrow(/Several servers.*user\/wiki#2/);
  await expect(registry.find('none')).rejects.toMatchObject({ kind: 'not-found' });
});

test('the first read after a restart is checked against the new list', async () => {
  let mimeType = 'image/png';
  const { lists, session, reader } = await world({
    wire: 'stdio',
    era: 'modern',
    texts: { 'x://a': 'a' },
    handlers: { 'resources/list': () => ({ resources: [{ uri: 'x://a', name: 'a', mimeType }] }) },
  });
  const findings = async () => (await reader.read('x://a', USER)).items[0].findings;
  await lists.load(USER);
  expect(await findings()).toMatchObject([{ code: 'mime-mismatch' }]);
  mimeType = 'text/plain';
  await session.restart();
  expect(await findings()).toEqual([]);
});
