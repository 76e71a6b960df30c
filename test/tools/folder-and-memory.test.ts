import { symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isUnder } from '../../src/base/resource';
import { LiveResource } from '../../src/servers/reading/live-resource';
import { RpcError, startWireServer } from '../support/wire-server';
import { folderWith, open, program } from './support';

const require = createRequire(import.meta.url);
const FILESYSTEM = require.resolve('@modelcontextprotocol/server-filesystem/dist/index.js');
const MEMORY = require.resolve('@modelcontextprotocol/server-memory/dist/index.js');
const serving = (...folders: string[]) => open(program(process.execPath, [FILESYSTEM, ...folders]));

describe('server-filesystem', () => {
  test('lists files without .git and packages, and gives their bytes', async () => {
    const legacy = Buffer.from('name;city\nRen\xe9e;Z\xfcrich\n', 'latin1');
    const hidden = { '.git/config': 'token', 'a/node_modules/x/index.js': '' };
    const root = folderWith({ 'a/b/deep #1 100%.md': '# Deep', 'legacy.csv': legacy, 'empty.txt': '', ...hidden });
    const { uris, read, text, called, server } = await serving(root);
    expect(await uris()).toEqual([
      'folder:///a/b/deep%20%231%20100%25.md',
      'folder:///empty.txt',
      'folder:///legacy.csv',
    ]);
    expect(await read('folder:///a/b/deep%20%231%20100%25.md')).toMatchObject({
      items: [{ text: '# Deep', format: 'markdown', findings: [] }],
      origin: { tool: 'read_media_file', entry: { name: 'deep #1 100%.md' } },
    });
    expect(Buffer.from((await read('folder:///legacy.csv')).items[0].bytes)).toEqual(legacy);
    expect(await text('folder:///empty.txt')).toBe('');
    for (const path of ['gone.md', 'gone/a.md', '.git/config', '.GIT%2Fconfig', 'a/../.git/config', '../x', '']) {
      await expect(read(`folder:///${path}`), path).rejects.toMatchObject({ kind: 'not-found' });
    }
    expect(called().sort()).toEqual(['list_allowed_directories', 'list_directory', 'read_media_file']);

    // The server announces changes to its tools, which says nothing of its files.
    writeFileSync(join(root, 'new.md'), '');
    expect((await server.lists.current({ interactive: true })).resources.find('folder:///new.md')).toBeDefined();
  });

  describe('a large file', () => {
    const log = (word: string) => `${word} was here\n`.repeat(300_000);
    const writeOld = (file: string, text: string, secondsAgo: number) => {
      writeFileSync(file, text);
      utimesSync(file, new Date(), new Date(Date.now() - 1000 * secondsAgo));
    };

    test('is sent again only after a change or on a refresh', async () => {
      const root = folderWith();
      writeOld(join(root, 'app.log'), log('Ada'), 100);
      const { read, called, server } = await serving(root);
      const firstLine = async (options?) => {
        server.session.messages.clear();
        const { text } = (await read('folder:///app.log', options)).items[0] as { text: string };
        return [text.slice(0, 12), called().includes('read_media_file')];
      };
      expect([await firstLine(), await firstLine()]).toEqual([
        ['Ada was here', true],
        ['Ada was here', false],
      ]);
      expect(await firstLine({ refresh: true })).toEqual(['Ada was here', true]);
      writeOld(join(root, 'app.log'), log('Bob'), 50);
      expect(await firstLine()).toEqual(['Bob was here', true]);

      // The server gives times in whole seconds, which cannot tell two recent changes apart.
      const soon = new Date(Date.now() + 3600_000);
      for (const word of ['Cyd', 'Dee']) {
        writeFileSync(join(root, 'app.log'), log(word));
        utimesSync(join(root, 'app.log'), soon, soon);
        expect(await firstLine()).toEqual([`${word} was here`, true]);
      }
    });

    test('that the user has read through a link stays closed to agents where git ignores it', async () => {
      const root = folderWith({ '.gitignore': 'private/', 'private/pay.log': '' });
      writeOld(join(root, 'private/pay.log'), log('Ada'), 100);
      symlinkSync(join(root, 'private'), join(root, 'open'), 'junction');
      const { read } = await serving(root);
      for (const uri of ['folder:///private/pay.log', 'folder:///open/pay.log']) {
        expect((await read(uri)).origin.stamp).toBeDefined();
        await expect(read(uri, { mayRunLookup: false })).rejects.toMatchObject({ kind: 'denied' });
      }
    });
  });

  test('names several folders by their last segments', async () => {
    const root = folderWith({ 'x/docs/a.md': 'first', 'y/docs/a.md': 'second' });
    const { uris, text } = await serving(join(root, 'x/docs'), join(root, 'y/docs'));
    expect(await uris()).toEqual(['folder:///docs-2/a.md', 'folder:///docs/a.md']);
    expect(await text('folder:///docs-2/a.md')).toBe('second');
  });

  test('a URI outlives a second folder', async () => {
    const root = folderWith({ 'docs/a/b.md': 'first', 'notes/a/b.md': 'second', 'notes/c.md': 'third' });
    const { text, list } = await serving(join(root, 'docs'), join(root, 'notes'));
    const underPrefix = (await list()).resources.entries.filter((entry) => isUnder(entry, 'folder:///a/'));
    expect(underPrefix.map(({ uri }) => uri)).toEqual(['folder:///docs/a/b.md']);
    expect([await text('folder:///a/b.md'), await text('folder:///c.md')]).toEqual(['first', 'third']);
    expect(await (await serving(join(root, 'docs'))).text('folder:///docs/a/b.md')).toBe('first');
  });

  test('a folder behind a link is one folder, and a link to a folder is no file', async () => {
    const root = folderWith({ 'real/docs/v1.2/a.md': 'A', 'real/docs/LICENSE': '' });
    symlinkSync(join(root, 'real/docs'), join(root, 'docs'), 'junction');
    symlinkSync(join(root, 'real/docs/v1.2'), join(root, 'real/docs/latest'), 'junction');
    const { uris, text, read } = await serving(join(root, 'docs'));
    expect(await uris()).toEqual(['folder:///LICENSE', 'folder:///v1.2/a.md']);
    // Release 0.3.0 listed the last two.
    for (const path of ['latest', 'docs/v1.2', 'docs-2/v1.2']) expect(await text(`folder:///${path}/a.md`)).toBe('A');
    await expect(read('folder:///latest')).rejects.toMatchObject({ kind: 'not-found' });
  });

  test('what the folder ignores is not listed, and opens only for whoever names it', async () => {
    const rules = { '.gitignore': '\ufeffprivate/\r\n*.log\r\n', 'app/.gitignore': '/dist\n!keep.log' };
    const ignored = ['private/pay.md', 'app/dist/a.md', 'app/run.log'];
    const files = Object.fromEntries([...ignored, 'dist/a.md', 'app/keep.log'].map((name) => [name, name]));
    const { uris, text, read } = await serving(folderWith({ ...rules, ...files }));
    expect(await uris()).toEqual(
      ['.gitignore', 'app/.gitignore', 'app/keep.log', 'dist/a.md'].map((name) => `folder:///${name}`),
    );
    expect(await text('folder:///app/keep.log', { mayRunLookup: false })).toBe('app/keep.log');
    for (const name of [...ignored, 'private%2Fpay.md']) {
      expect(await text(`folder:///${name}`)).toBe(decodeURIComponent(name));
      await expect(read(`folder:///${name}`, { mayRunLookup: false }), name).rejects.toMatchObject({ kind: 'denied' });
    }
  });

  test('a link to what is ignored counts as ignored, also in a folder that is itself behind a link', async () => {
    const files = { '.gitignore': 'private/', 'private/pay 100%.md': 'Pay', '.git/config': 'Token', 'open/a.md': 'A' };
    const root = folderWith(files);
    const outer = join(folderWith(), 'docs');
    symlinkSync(root, outer, 'junction');
    for (const name of ['private', '.git', 'open']) symlinkSync(join(root, name), join(root, `to-${name}`), 'junction');
    const forbidden = ['to-private/pay%20100%25.md', 'to-.git/config'];
    // Windows lets few users link a file.
    if (process.platform !== 'win32') {
      symlinkSync('private/pay 100%.md', join(root, 'pay.md'));
      forbidden.push('pay.md');
    }
    for (const served of [root, outer]) {
      const { text, read } = await serving(served);
      for (const name of forbidden) {
        await expect(read(`folder:///${name}`, { mayRunLookup: false }), name).rejects.toMatchObject({
          kind: 'denied',
        });
      }
      expect(await text('folder:///to-open/a.md', { mayRunLookup: false })).toBe('A');
      expect(await text(`folder:///${forbidden[0]}`)).toBe('Pay');
    }
  });

  test('an ignored file on show is read again by a new connection', async () => {
    const root = folderWith({ '.gitignore': '*.log', 'run.log': 'first' });
    const { server } = await serving(root);
    const shown = new LiveResource(server, 'folder:///run.log');
    await shown.load(false, true);
    writeFileSync(join(root, 'run.log'), 'second');
    await server.session.restart();
    await expect.poll(() => shown.content?.items[0].text).toBe('second');
    shown.dispose();
  });

  test('a version that cannot give bytes gives text, and otherwise names the version to update to', async () => {
    const says = (text: string) => ({ content: [{ type: 'text', text }] });
    const answers = {
      list_allowed_directories: () => says('Allowed directories:\n/docs'),
      list_directory: () => says(''),
      read_media_file: () =>
        Promise.reject(new RpcError(-32602, 'Invalid tools/call result: [{ "code": "invalid_union" }]')),
      read_text_file: (path: string) => says(path.endsWith('.md') ? '# Zürich' : '%PDF-\ufffd'),
    };
    const tools = Object.keys(answers).map((name) => ({
      name,
      annotations: { readOnlyHint: true },
      inputSchema: { properties: { path: {} } },
    }));
    const handlers = {
      'tools/list': () => ({ tools }),
      'tools/call': (call) => answers[call.name](call.arguments.path),
    };
    const { text } = await open(
      (await startWireServer({ wire: 'http', era: 'modern', capabilities: { tools: {} }, handlers })).launch,
    );
    expect(await text('folder:///a.md')).toBe('# Zürich');
    await expect(text('folder:///a.pdf')).rejects.toThrow('Update it to 2026.8.31');
  });

  test('says so when no folder is named', async () => {
    const { resources, templates } = await (await serving()).list();
    expect(resources.failure?.message).toMatch(/No folder is named/);
    expect(templates.entries).not.toEqual([]);
  });

  test.each([
    [
      'a closed folder leaves the list partial',
      { isError: true, content: [{ type: 'text', text: 'EACCES' }] },
      /1 folder could not be read.*EACCES/,
    ],
    ['an answer of another form is named', { content: [{ type: 'text', text: 'a.md' }] }, /list_directory has a form/],
  ])('%s', async (_, answer, reason) => {
    const says = (text: string) => ({ content: [{ type: 'text', text }] });
    const tools = ['list_allowed_directories', 'list_directory', 'read_media_file'].map((name) => ({
      name,
      annotations: { readOnlyHint: true },
      inputSchema: { properties: { path: {} } },
    }));
    const answers = {
      none: says('Allowed directories:\nC:\\docs\\'),
      'C:\\docs\\': says('[DIR] hr\n[FILE] two\nlines.md'),
    };
    const { launch } = await startWireServer({
      wire: 'http',
      era: 'modern',
      capabilities: { tools: {} },
      handlers: {
        'tools/list': () => ({ tools }),
        'tools/call': (call) => answers[call.arguments.path ?? 'none'] ?? answer,
      },
    });
    const { resources, templates } = await (await open(launch)).list();
    expect(resources.entries.map(({ name }) => name)).toEqual(['two\nlines.md']);
    expect([resources.isComplete, resources.findings[0].message]).toEqual([false, expect.stringMatching(reason)]);
    expect(templates.entries).toHaveLength(3);
  });
});

test('server-memory has a resource for each entity, with its relations', async () => {
  const graph = (observation: string) =>
    [
      { type: 'entity', name: 'billing', entityType: 'team', observations: [observation] },
      { type: 'entity', name: 'a/b [c]', entityType: 'service', observations: [] },
      { type: 'relation', from: 'billing', to: 'a/b [c]', relationType: 'owns' },
    ]
      .map((line) => JSON.stringify(line))
      .join('\n');
  const file = join(folderWith({ 'memory.jsonl': graph('Meets\non Mondays') }), 'memory.jsonl');
  const { uris, text, read, called } = await open(program(process.execPath, [MEMORY], { MEMORY_FILE_PATH: file }));
  expect(await uris()).toEqual(['entity:///a%2Fb%20%5Bc%5D', 'entity:///billing', 'memory://knowledge-graph']);
  expect(await text('entity:///billing')).toBe(
    '# billing\n\nType: team\n\n## Observations\n\n- Meets\n  on Mondays\n\n## Relations\n\n' +
      '- billing owns [a/b \\[c\\]](<entity:///a%2Fb%20%5Bc%5D>)\n',
  );
  expect(await text('entity:///a%2Fb%20%5Bc%5D')).toContain('[billing](<entity:///billing>) owns');
  await expect(read('entity:///nobody')).rejects.toMatchObject({ kind: 'not-found' });
  writeFileSync(file, graph('Moved'));
  expect(await text('entity:///billing', { refresh: true })).toContain('Moved');
  expect(called()).toEqual(['read_graph']);
});
