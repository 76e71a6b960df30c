import { expect, test } from 'vitest';
import * as z from 'zod';
import { isBlocked, isOpenToAgents } from '../../src/servers/access';
import { anyAttachment } from '../../src/delivery/earlier-attachments';
import { ATTACHMENTS_VERSION } from '../../src/delivery/attachment-record';
import { Bookmarks } from '../../src/servers/bookmarks';
import { recordsOf } from '../../src/servers/connection-records';
import { StoredList, StoredValue } from '../../src/base/store';
import { UriSecrets } from '../../src/servers/stored-ref';
import { machineWith } from '../support/app';
import { configured, TOKEN } from '../support/contents';
import { MemoryStore } from '../support/memory-store';
import { FakeHost, WORKSPACE } from '../config/fake-host';
// The code of commit 9c5b47f wrote this.
import VERSION_1 from './version-1.json';

async function windowOn(store: MemoryStore) {
  const uriSecrets = new UriSecrets(store, (error) => expect.unreachable(String(error)));
  const bookmarks = new Bookmarks(store, uriSecrets, (key) => key);
  const history = new StoredList(store, 'attachments', anyAttachment, ATTACHMENTS_VERSION);
  await history.loaded;
  await uriSecrets.settled();
  const pin = async (uri: string) => {
    await bookmarks.pin([{ ref: await uriSecrets.seal({ server: 's', uri }), title: 't' }]);
    await uriSecrets.settled();
  };
  return { uriSecrets, bookmarks, history, pin };
}

const labelOf = ({ uri, sha256, part }) => ({ uri, sha256, partName: part });

test('the lists of version 1 open whole', async () => {
  const store = new MemoryStore(VERSION_1);
  const { bookmarks, history, uriSecrets } = await windowOn(store);
  const { pins, recents, attachments } = VERSION_1.workspace;
  const pinned = { server: 'user/db', uri: 'db://app:hunter2@h/t' };
  expect(bookmarks.pins.items).toEqual(pins.items);
  expect([await uriSecrets.open(pins.items[0].ref), bookmarks.isPinned(pinned)]).toEqual([pinned, true]);
  expect(bookmarks.recents.items).toEqual(recents.items);
  expect(bookmarks.recentValues({ server: 'user/db', template: 'db://{table}', values: new Map() }, 'table')).toEqual([
    'orders',
  ]);

  await history.update((records) => records);
  const { id, at, by, serverName, title, file, imageFile, bytes, tokens, ref, items } = attachments.items[0];
  const [image, several] = (await windowOn(store)).history.items;
  expect(image).toMatchObject({ id, at, by, serverName, title, file, imageFiles: [imageFile], bytes, tokens });
  expect(image.items).toMatchObject([{ ...labelOf(items[0]), ref, version: 'ab12cd', source: 'same', hasText: false }]);
  expect(several.items).toMatchObject([
    { ref, source: 'changed' },
    {
      ...labelOf(attachments.items[1].items[1]),
      ref: { uri: 'docs://b' },
      part: {
        ranges: [
          { first: 2, last: 3 },
          { first: 9, last: 9 },
        ],
      },
      changes: ['redacted'],
      source: 'same',
    },
  ]);
});

test('what version 1 did not record of an attachment is not made up when it is restored', async () => {
  const machine = await machineWith({});
  const image = { ...VERSION_1.workspace.attachments.items[0], at: Date.now() };
  Object.assign(machine.store.held, { workspace: { attachments: { version: 1, items: [image] } } });
  machine.write(`snapshots/${image.file}`, '[MCP resource 7f3a9c: data]\nAn image.\n[end of MCP resource 7f3a9c]');
  const { history } = (await machine.openWindow()).app;
  await history.list.loaded;
  const [{ item, runs }] = await history.restore(history.list.items[0]);
  expect(runs).toEqual(['An image.\n']);
  expect(item.provenance).toEqual({
    server: 'wiki',
    source: 'user',
    uri: 'docs://a',
    readAt: image.at,
    sha256: 'ab12cd34',
  });
  expect(item.reading).toEqual({ version: 'ab12cd', wasListed: false });
  expect(item).not.toHaveProperty('secrets');
  expect(item).not.toHaveProperty('doubts');
});

test('the approval, input, era and sign-in of version 1 still hold', async () => {
  const wiki = { url: 'https://wiki.test/mcp', headers: { 'X-Key': '${input:key}' } };
  const host = new FakeHost({ [WORKSPACE]: { inputs: [{ id: 'key', password: true }], servers: { wiki } } });
  host.store = new MemoryStore(VERSION_1);
  host.newWindow();
  const { launch, fingerprint } = await host.prepare();
  expect([host.events, launch]).toMatchObject([[], { headers: { 'X-Key': 'typed-key' } }]);

  const { remembered, credentials } = recordsOf(host.store, host.server(), fingerprint);
  expect(await remembered.get()).toBe('{"transport":"http","era":"modern"}');
  expect(await credentials.get()).toBe('{"tokens":{"access_token":"made-up"}}');
});

test.each([
  ['nothing', undefined, '{"version":1,"data":"ours"}', []],
  ['damaged data', '{', '{"version":1,"data":"ours"}', []],
  ['data of a later release', '{"version":2,"data":"theirs"}', '{"version":2,"data":"theirs"}', ['name']],
])('storing over %s', async (_title, before, after, warned) => {
  const store = new MemoryStore({ global: { name: before } });
  const value = new StoredValue(store, { area: 'global', key: 'name', schema: z.object({ data: z.string() }) });
  expect(await value.read()).toBeUndefined();
  await value.write({ data: 'ours' });
  expect([await value.read(), store.held.global.name, store.newer]).toEqual([{ data: 'ours' }, after, warned]);
});

test('a later release keeps its pins and its sign-in', async () => {
  const store = new MemoryStore({ workspace: { pins: { version: 2, groups: [] } } });
  const { credentials } = recordsOf(store, configured('wiki'), 'print');
  await credentials.set('first');
  const [key] = Object.keys(store.held.secret);
  store.held.secret[key] = '{"version":2}';
  const before = structuredClone(store.held);

  await credentials.set('second');
  await (await windowOn(store)).pin('x://a');
  expect([store.held, store.newer]).toEqual([before, [key, 'pins']]);
});

test('one record that cannot be read is kept, and does not lock its list', async () => {
  const good = { ref: { server: 's', uri: 'x://a' }, title: 'a' };
  const store = new MemoryStore({ workspace: { pins: { version: 1, items: [{ ref: 7 }, good] } } });
  const { bookmarks, pin } = await windowOn(store);
  await pin('x://b');
  expect(bookmarks.pins.items.map(({ ref }) => ref.uri)).toEqual(['x://a', 'x://b']);
  expect(store.held.workspace.pins).toEqual({ version: 1, items: [...bookmarks.pins.items, { ref: 7 }] });
});

test('credentials in a URI and secret-looking values stay out of the stored state', async () => {
  const store = new MemoryStore();
  for (let i = 0; i < 2; i++) await (await windowOn(store)).pin('db://app:hunter2@h/t');
  const { bookmarks, uriSecrets } = await windowOn(store);
  const values = new Map(Object.entries({ password: 'hunter2', q: TOKEN, table: 'orders' }));
  bookmarks.noteAnswers({ server: 's', template: 't', values }, 'x://a');
  await bookmarks.noteRead({ server: 's', uri: 'x://a' }, true);
  expect(JSON.stringify(store.held.workspace)).not.toMatch(/hunter2|ghp_/);
  expect(bookmarks.pins.items).toHaveLength(1);
  expect((await uriSecrets.open(bookmarks.pins.items[0].ref)).uri).toBe('db://app:hunter2@h/t');
});

test('URIs that differ only in a masked value are two pins, and each secret goes with its pin', async () => {
  const store = new MemoryStore();
  const first = await windowOn(store);
  await first.pin('x://a?token=one1');
  expect(first.bookmarks.isPinned({ server: 's', uri: 'x://a?token=two2' })).toBe(false);
  await first.pin('x://a?token=two2');

  const { bookmarks, uriSecrets } = await windowOn(store);
  await bookmarks.unpin([bookmarks.pins.items[0].ref]);
  await uriSecrets.settled();
  expect(Object.values(store.held.secret)).toEqual(['x://a?token=two2']);
});

test('an invitation is for one definition, and a block outlasts an edit', () => {
  const own = configured('wiki');
  const cloned = configured('wiki', { key: 'workspace/wiki', id: 'workspace/wiki#2', scope: 'workspace' });
  const open = (invited: string[], blocked: string[] = []) =>
    [own, cloned].map((server) => isOpenToAgents(server, { invited, blocked }));
  expect(open(['wiki'])).toEqual([true, false]);
  expect(open(['workspace/wiki#2'])).toEqual([false, true]);
  expect(open(['workspace/wiki#1', 'workspace/wiki'])).toEqual([false, false]);
  expect(open(['wiki', 'workspace/wiki#2'], ['Wiki'])).toEqual([false, false]);
  expect(isBlocked(cloned, ['workspace/wiki#1'])).toBe(true);
});
