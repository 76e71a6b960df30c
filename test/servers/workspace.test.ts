import { execFileSync } from 'node:child_process';
import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createApi } from '../../src/public-api';
import { ServerSearch } from '../../src/search/names/server-search';
import { machineWith, NEVER } from '../support/app';

const HERE = '@workspace';
const onUnix = test.skipIf(process.platform === 'win32');

async function workspaceWith(files: Record<string, string>, settings: Record<string, unknown> = {}) {
  const machine = await machineWith({});
  for (const [path, text] of Object.entries(files)) machine.write(`shop/${path}`, text);
  const { get } = machine.platform.settings;
  machine.platform.settings.get = (key) => settings[key] ?? get(key);
  machine.set('agent.servers', [HERE]);
  const window = await machine.openWindow();
  const api = createApi(window.app);
  return {
    ...machine,
    ...window,
    api,
    at: (path: string) => join(machine.root, 'shop', path),
    listed: async () => {
      const { resources } = await (await window.app.registry.find(HERE)).lists.current({ interactive: true });
      return resources.entries.map(({ uri }) => uri).sort();
    },
    found: async (question: string) => (await api.passages(question, { servers: [HERE] })).map(({ uri }) => uri),
    text: async (uri: string) => (await api.read(HERE, uri)).items[0].text,
    agentReads: async (uri: string) => (await window.app.agents.read({ server: HERE, uri }, NEVER)).text,
  };
}

test('the files are listed without what git and the settings exclude, and the workspace is no server', async () => {
  const names = 'a.ts a.js b.js build/x.md docs/my#guide.md docs/draft.md node_modules/p/i.md .git/config tmp/t.md';
  const { listed, api } = await workspaceWith(
    {
      ...Object.fromEntries(names.split(' ').map((name) => [name, 'x'])),
      '.gitignore': 'build/\n',
      'docs/.gitignore': 'draft.md',
    },
    {
      'files.exclude': { '**/*.js': { when: '$(basename).ts' }, '**/.gitignore': true },
      'search.exclude': { 'tmp/': true, docs: false },
    },
  );
  expect(await listed()).toEqual(['a.ts', 'b.js', 'docs/my#guide.md']);
  expect(await api.servers()).toEqual([]);
  await expect(api.check(HERE)).rejects.toThrow('no server');
});

test('a label gives the path from the folder', async () => {
  const { attach, chat } = await workspaceWith({ 'docs/my guide.md': 'Number the files.' });
  await attach(`${HERE} docs/my guide.md`);
  expect(chat.text()).toMatch(/server="@workspace".*uri="docs\/my guide.md"[^]*Number the files/);
});

test('the user can name an ignored file, and an agent cannot', async () => {
  const { text, agentReads } = await workspaceWith({
    '.gitignore': 'out/',
    'out/a.md': 'built',
    'a.md': 'written',
    '.git/HEAD': 'x',
  });
  expect(await text('out/a.md')).toBe('built');
  expect(await agentReads('./a.md')).toContain('written');
  for (const uri of ['out/a.md', './out//a.md', 'out\\a.md', '.git/HEAD'])
    await expect(agentReads(uri)).rejects.toThrow('exclude');
});

onUnix('no path or link leads outside, or to an ignored file, and a pipe is refused', async () => {
  const { text, agentReads, write, root, at, listed } = await workspaceWith({
    '.gitignore': 'own.md',
    'own.md': 'mine',
    'a.md': 'a',
  });
  write('shop-2/outside.txt', 'outside');
  symlinkSync(join(root, 'shop-2/outside.txt'), at('file'));
  symlinkSync(join(root, 'shop-2'), at('folder'));
  symlinkSync('own.md', at('alias.md'));
  execFileSync('mkfifo', [at('pipe')]);
  for (const uri of ['file', 'folder/outside.txt', '../shop-2/outside.txt', '..\\shop-2\\outside.txt', at('a.md')]) {
    await expect(text(uri)).rejects.toThrow('not inside the workspace');
  }
  await expect(agentReads('alias.md')).rejects.toThrow('exclude');
  await expect(text('pipe')).rejects.toThrow('not a file');
  await expect(text('a\0.md')).rejects.toThrow('has no file');
  expect(await listed()).toEqual(['.gitignore', 'a.md']);
});

test('a search follows edits, new and moved folders, deletions and .gitignore', async () => {
  const pages = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`docs/${i}.md`, 'Ordinary matters.']));
  const { found, write, at } = await workspaceWith(pages);
  const koalas = () => expect.poll(async () => (await found('koalas')).sort());
  await koalas().toEqual([]);
  write('shop/docs/7.md', 'Koalas.');
  await koalas().toEqual(['docs/7.md']);
  write('shop/new/deep/a.md', 'More koalas.');
  await koalas().toEqual(['docs/7.md', 'new/deep/a.md']);
  rmSync(at('docs/7.md'));
  renameSync(at('new'), at('old'));
  write('shop/new/deep/a.md', 'Wombats.');
  await koalas().toEqual(['old/deep/a.md']);
  write('shop/new/deep/a.md', 'Koalas again.');
  write('shop/.gitignore', 'old/');
  await koalas().toEqual(['new/deep/a.md']);
});

test('a lock file is searched, and comes after what people wrote', async () => {
  const { found } = await workspaceWith({
    'uv.lock': 'size = 1, upload-time = 2\n'.repeat(20),
    'guide.md': 'Set the largest size that the server takes for one upload.',
  });
  expect(await found('upload size')).toEqual(['guide.md', 'uv.lock']);
});

test('with several folders a path starts with the name of its own, and an earlier path still opens', async () => {
  const { listed, text, workspace, write, root, set } = await workspaceWith({ 'a.md': 'first' });
  expect(await listed()).toEqual(['a.md']);
  write('other/shop/a.md', 'second');
  workspace.folders.push({ name: 'shop', path: join(root, 'other/shop') });
  set('tree.sortBy', 'name');
  expect(await listed()).toEqual(['shop-2/a.md', 'shop/a.md']);
  expect([await text('shop-2/a.md'), await text('a.md')]).toEqual(['second', 'first']);
});

test('an untrusted workspace has no files, and a blocked one gives agents none', async () => {
  const { text, agentReads, workspace, set } = await workspaceWith({ 'a.md': 'a' });
  set('attach.blockedServers', [HERE]);
  await expect(agentReads('a.md')).rejects.toThrow('opened only');
  workspace.trusted = false;
  await expect(text('a.md')).rejects.toThrow('trusted');
});

test('nothing is read of the folder until the search by name opens', async () => {
  const { app } = await workspaceWith({ 'docs/migrations.md': 'x' });
  await app.registry.all();
  expect(app.registry.workspace!.session.state).toBe('stopped');
  const search = new ServerSearch(app.registry, { limit: 5 });
  let uris: unknown[] = [];
  search.onDidAnswer(({ hits }) => (uris = hits.map(({ entry }) => 'uri' in entry && entry.uri)));
  search.ask('migr');
  await expect.poll(() => uris).toEqual(['docs/migrations.md']);
  search.dispose();
});
