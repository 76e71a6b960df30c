import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { linesOfList, listOfLines } from '../../src/servers/catalog/list-record';
import { type Answer, ServerSearch } from '../../src/search/names/server-search';
import { ListFiles } from '../../src/servers/catalog/remembered-lists';
import { machineWith, serving } from '../support/app';

const LIBRARY = {
  'docs://groups.md': {
    text: 'Copied nightly.',
    listed: { description: 'Uses api_key=Zx81qqLm42Pw', annotations: { priority: 1 } },
  },
  'postgres://app:Hunter2Pw9@db/orders': 'Orders.',
};

/** A machine on which an earlier window has listed the server. */
async function listedBefore() {
  const machine = await machineWith({
    wiki: serving(LIBRARY, { wire: 'stdio', entry: { envFile: '${workspaceFolder}/.env' } } as never),
  });
  machine.write('shop/.env', 'WIKI_TOKEN=first-Token-123');
  const { app } = await machine.openWindow();
  await (await app.registry.find('wiki')).lists.load({ interactive: true });
  await app.dispose();
  const folder = join(machine.root, 'lists');
  const reopen = async () => {
    const { app } = await machine.openWindow();
    await app.rememberedLists.recall();
    const [server] = await app.registry.all();
    return { app, server, names: () => server.lists.catalog.remembered?.resources.map(({ name }) => name) };
  };
  return { ...machine, reopen, files: () => readdirSync(folder).map((name) => join(folder, name)) };
}

test('after a reload the search answers without a start, and the next list takes over', async () => {
  const { reopen, wires } = await listedBefore();
  const { app, server, names } = await reopen();
  const search = new ServerSearch(app.registry, { limit: 3 });
  onTestFinished(() => search.dispose());
  let answer: Answer;
  search.onDidAnswer((last) => (answer = last));
  search.ask('groups');
  await expect
    .poll(() => answer?.hits[0]?.entry)
    .toMatchObject({ uri: 'docs://groups.md', annotations: { priority: 1 } });
  expect([wires.wiki.starts(), server.lists.catalog.resources.entries]).toEqual([1, []]);
  await server.lists.load({ interactive: true });
  expect(names()).toBeUndefined();
});

test('the file is its owner’s alone, and holds no body and no credential', async () => {
  const { files, reopen } = await listedBefore();
  const [file] = files();
  expect(readFileSync(file, 'utf8')).not.toMatch(/nightly|Hunter2|orders|Zx81|first-Token/);
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await reopen()).server.lists.catalog.remembered.isComplete).toBe(false);
});

test.each([
  ['credentials', (machine) => machine.write('shop/.env', 'WIKI_TOKEN=second-Token-456')],
  [
    'definition',
    (machine) => machine.write('User/mcp.json', { servers: { wiki: { ...machine.servers.wiki, env: { A: '1' } } } }),
  ],
  ['name', (machine) => machine.write('User/mcp.json', { servers: { other: machine.servers.wiki } })],
])('it goes with a change of the server’s %s between two windows', async (_what, change) => {
  const machine = await listedBefore();
  change(machine);
  expect([(await machine.reopen()).names(), machine.files()]).toEqual([undefined, []]);
});

test.each([
  ['signing out', ({ server }) => server.session.signOut()],
  ['the command', ({ app }) => app.rememberedLists.forgetAll()],
])('%s forgets it', async (_how, forget) => {
  const { reopen, files } = await listedBefore();
  const window = await reopen();
  expect(window.names()).toEqual(['groups.md']);
  await forget(window);
  await window.app.rememberedLists.flush();
  expect([window.names(), files()]).toEqual([undefined, []]);
});

test('a typo in the configuration costs no list', async () => {
  const { reopen, write, servers, openWindow } = await listedBefore();
  write('User/mcp.json', '{"servers": {');
  await (await openWindow()).app.rememberedLists.recall();
  write('User/mcp.json', { servers });
  expect((await reopen()).names()).toEqual(['groups.md']);
});

test('a broken file counts as none', async () => {
  const { reopen, files } = await listedBefore();
  writeFileSync(files()[0], readFileSync(files()[0], 'utf8').slice(0, -9));
  expect((await reopen()).names()).toBeUndefined();
});

test('a list is cut at its limit and says so, and the oldest lists make room', async () => {
  const resources = Array.from({ length: 2000 }, (_, at) => ({ uri: `x://${at}`, name: `${at}` }));
  const list = { at: 1, isComplete: true, resources, templates: [] };
  const linesWithin = (mostBytes: number) => linesOfList(list, { owner: 'me', secrets: [], mostBytes });
  expect(await listOfLines(await linesWithin(1e6), 'me')).toEqual(list);
  expect((await listOfLines((await linesWithin(1e6)).slice(0, -1), 'me')).isComplete).toBe(false);
  expect(await listOfLines(await linesWithin(20_000), 'me')).toEqual({
    ...list,
    isComplete: false,
    resources: resources.slice(0, 500),
  });

  const folder = join((await machineWith({})).root, 'lists');
  const files = new ListFiles(folder, 10);
  await files.write('old', ['123456']);
  utimesSync(join(folder, 'old'), 1, 1);
  await files.write('new', ['123456']);
  expect(readdirSync(folder)).toEqual(['new']);
});
