import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bookmarkOf, targetOfStored } from '../../src/servers/target';
import { isBlocked } from '../../src/servers/access';
import { causeOf, inShortLines } from '../../src/servers/failure-summary';
import { withSharedFile } from '../../src/base/shared-file';
import { appWith, machineWith, serving } from '../support/app';
import { MemoryStore } from '../support/memory-store';
import type { Script } from '../support/wire-server';

const URI = 'docs://a';
const WIKI: Script = { wire: 'stdio', era: 'modern', texts: { [URI]: 'A' } };
const ASKED = { interactive: true };

test('a typo in a file ends no connection and erases nothing, and removing the file does', async () => {
  const { app, root, write, servers, target, wires } = await appWith({ wiki: WIKI });
  const file = join(root, 'User/mcp.json');
  const resource = await target(`wiki ${URI}`);
  await resource.server.session.connect(ASKED);
  await app.bookmarks.visit(await bookmarkOf(app.uriSecrets, resource));
  const rows = async () => (await app.configuration.servers()).map(({ unusable }) => unusable?.reason);

  for (const typo of ['{"servers": {', '{"servers": []}']) {
    write('User/mcp.json', typo);
    await app.configuration.reread(file);
    expect(await rows()).toEqual(['broken-file', undefined]);
  }
  write('User/mcp.json', { servers });
  await app.configuration.reread(file);
  expect([await rows(), resource.server.session.state, wires.wiki.starts()]).toEqual([[undefined], 'connected', 1]);
  expect(app.bookmarks.recents.items).toHaveLength(1);

  rmSync(file);
  await app.configuration.reread(file);
  expect([await rows(), resource.server.session.state]).toEqual([[], 'stopped']);
});

test("each file that appears in Continue's folder is read", async () => {
  const { app, write } = await appWith({});
  const keys = async () => (await app.configuration.servers()).map(({ key }) => key);
  write('.continue/mcpServers/a.yaml', 'mcpServers:\n  - name: wiki\n    command: wiki');
  expect(await keys()).toEqual(['continue:a.yaml/wiki']);
  write('.continue/mcpServers/b.json', { mcpServers: { db: { command: 'db' } } });
  await expect.poll(keys).toEqual(['continue:a.yaml/wiki', 'continue:b.json/db']);
});

test('a variable that nothing sets is named, until something does', async () => {
  const { app, write } = await appWith({});
  const env = { A: '$STOCK_DB', B: '${PATH}', C: '${LEVEL:-1}' };
  write('.gemini/settings.json', { mcpServers: { db: { command: 'db', args: ['$literal'], env } } });
  const unset = async () => (await app.configuration.servers())[0].unsetVariables;
  expect(await unset()).toEqual(['STOCK_DB']);
  write('.gemini/.env', 'STOCK_DB=main');
  await expect.poll(unset).toEqual([]);
});

test('a pin and a block hold when their server is also added to a second file', async () => {
  const { app, root, write, servers, target } = await appWith({ wiki: serving({ [URI]: 'A' }) });
  write('User/mcp.json', {});
  write('.cursor/mcp.json', { mcpServers: servers });
  const resource = await target(`wiki ${URI}`);
  const { id } = resource.server.session.server;
  await app.bookmarks.pin([await bookmarkOf(app.uriSecrets, resource)]);

  write('User/mcp.json', { servers });
  await app.configuration.reread(join(root, 'User/mcp.json'));
  const pinned = await targetOfStored(app, app.bookmarks.pins.items[0].ref, { mayRunLookup: true });
  expect([pinned.server.key, app.bookmarks.isPinned({ server: 'user/wiki', uri: URI })]).toEqual(['user/wiki', true]);
  expect(isBlocked(pinned.server.session.server, [id])).toBe(true);
  await app.bookmarks.unpin([{ server: 'user/wiki', uri: URI }]);
  expect(app.bookmarks.pins.items).toEqual([]);
});

test("two windows keep each other's pins, and those of an earlier release", async () => {
  const { root, platform, openWindow } = await machineWith({});
  const pinOf = (uri: string) => ({ ref: { server: 'user/wiki', uri }, title: uri });
  const open = async () => {
    const own = new MemoryStore({ workspace: { pins: { version: 1, items: [pinOf('old')] } } });
    Object.assign(platform, { store: withSharedFile(own, 'pins', join(root, 'pins/shop.json'), () => undefined) });
    return (await openWindow()).app.bookmarks;
  };
  const first = await open();
  const second = await open();
  await first.pin([pinOf('a')]);
  await second.pin([pinOf('b')]);
  await first.pins.reload();
  expect(first.pins.items.map(({ title }) => title)).toEqual(['old', 'a', 'b']);
});

test("a template's value is offered again only under the same parent, and while it leads somewhere", async () => {
  const library: Record<string, string> = { 'db://shop/orders': 'O' };
  const { app } = await appWith({ db: serving(library) });
  const { key, reader } = await app.registry.find('db');
  const answers = (values: object) => ({
    server: key,
    template: 'db://{db}/{table}',
    values: new Map(Object.entries(values)),
  });
  const open = async (db: string, table: string) => {
    app.bookmarks.noteAnswers(answers({ db, table }), `db://${db}/${table}`);
    await Promise.allSettled([reader.read(`db://${db}/${table}`, { ...ASKED, refresh: true })]);
  };
  const tables = (db: string) => app.bookmarks.recentValues(answers({ db }), 'table');
  await open('shop', 'typo');
  await open('shop', 'orders');
  await expect.poll(() => tables('shop')).toEqual(['orders']);
  expect([tables('crm'), app.bookmarks.recentValues(answers({}), 'db')]).toEqual([[], ['shop']]);

  delete library['db://shop/orders'];
  await open('shop', 'orders');
  await expect.poll(() => tables('shop')).toEqual([]);
});

test('a slow start has its last line of stderr, masked', async () => {
  const { app, write } = await appWith({});
  const script = "console.error('one\\nFetching with ' + process.env.TOKEN); process.stdin.resume()";
  write('User/mcp.json', {
    servers: { slow: { command: process.execPath, args: ['-e', script], env: { TOKEN: 'open-sesame' } } },
  });
  const { session } = await app.registry.find('slow');
  void session.start();
  await expect.poll(() => session.startOutput).toBe('Fetching with ***');
});

test('a server that hangs is called slow, and a restart ends it before its successor starts', async () => {
  const { app, write, set, root } = await appWith({});
  set('requestTimeoutSeconds', 0.05);
  const saidSoFar = new Set<string | undefined>();
  const script = `
    const fs = require('fs');
    const isRunning = (pid) => { try { return process.kill(Number(pid), 0); } catch { return false; } };
    const earlier = fs.existsSync(process.argv[1]) && fs.readFileSync(process.argv[1], 'utf8');
    fs.writeFileSync(process.argv[1], String(process.pid));
    console.error(!earlier ? 'first' : isRunning(earlier) ? 'beside the first' : 'after the first');
    setInterval(() => {}, 1000);`;
  write('User/mcp.json', {
    servers: { hangs: { command: process.execPath, args: ['-e', script, join(root, 'pid')] } },
  });
  const { session } = await app.registry.find('hangs');
  session.onDidChange(() => saidSoFar.add(session.startOutput));
  void session.start();
  await expect.poll(() => [...saidSoFar].join()).toMatch(/^(?=.*no answer yet)(?=.*first)/);
  void Promise.allSettled([session.restart()]);
  expect(session).toMatchObject({ state: 'connecting', startOutput: undefined });
  await expect.poll(() => session.startOutput).toMatch(/the first/);
  expect(session.startOutput).toContain('after the first');
  await session.disconnect();
  expect(session).toMatchObject({ state: 'stopped', startOutput: undefined });
});

test.each([
  [['-e', "require('left-pad-nobody-has')"], process.execPath, "Cannot find module 'left-pad-nobody-has'"],
  [['-e', "console.error('starting\\nno licence'); process.exit(2)"], process.execPath, 'no licence'],
  [
    [
      '-e',
      "console.error('Fatal error: Error [E_DRIVER]: no driver\\n    at load {\\n  code: 7\\n}'); process.exit(2)",
    ],
    process.execPath,
    'no driver',
  ],
  [['-e', 'process.exit(2)'], process.execPath, 'exited with code 2. It gave no reason.'],
  [[], 'a-program-nobody-has', 'not found: "a-program-nobody-has"'],
])('the row of a server that fails with %j starts with the cause', async (args, command, cause) => {
  const { app, write } = await appWith({});
  write('User/mcp.json', { servers: { broken: { command, args } } });
  const { message } = await (await app.registry.find('broken')).session.connect(ASKED).catch((error) => error);
  expect(causeOf(message)).toBe(cause);
  expect(Math.max(...inShortLines(message).map((line) => line.length))).toBeLessThan(35);
});
