// `search` and `serve` of the built program, as a shell and an agent's client run them.
import { once } from 'node:events';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { serving } from '../support/app';
import { bodiesIn } from '../support/contents';
import { CLI, shellWith } from './shell';

const QUESTION = 'How often are webhooks retried?';
const library = () => ({
  'd://hooks.md': '# Webhooks\nA webhook is retried six times.\nDB_PASSWORD=Wq81kLm3zz\n',
  'd://deploy.md': { mimeType: 'text/markdown', text: '# Deploy\nOn weekdays.\n## Rolling back\nPromote the image.\n' },
  'd://sync/users.md': 'Users get copied hourly.',
  'd://pay.md': { text: 'A retried webhook costs band seven.', listed: { annotations: { audience: ['user'] } } },
});
const SET = [
  { server: 'wiki', uri: 'd://deploy.md', section: 'Rolling back' },
  { server: 'wiki', prefix: 'd://sync/' },
];

async function shell(more = {}) {
  const machine = await shellWith({
    wiki: serving({ ...library(), ...more }, { wire: 'stdio' }),
    other: serving({ 'd://a': 'A' }),
  });
  const writeSet = (items: object[]) =>
    machine.write('shop/.vscode/mcp-context.json', { version: 1, sets: { release: { items } } });
  writeSet(SET);
  const serve = async (args: string[], mode: 'auto' | 'legacy' = 'legacy', name = 'agent') => {
    const client = new Client({ name, version: '1' }, { versionNegotiation: { mode } });
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [CLI, 'serve', ...args],
        ...machine.options(),
        stderr: 'ignore',
      }),
    );
    onTestFinished(() => client.close());
    const call = async (name: string, values: object) =>
      (await client.callTool({ name, arguments: values })).content[0].text;
    return {
      client,
      search: (query: string) => call('search', { query }),
      read: (uri: string, server = 'wiki') => call('read', { server, uri }),
    };
  };
  return { ...machine, writeSet, serve };
}

test('search prints labelled and redacted passages, and exits with 1 where none fits', async () => {
  const { run } = await shell();
  const { status, out } = await run(['search', QUESTION, '--server', 'wiki']);
  expect([status, bodiesIn(out)]).toEqual([0, [expect.stringMatching(/six times\.\nDB_PASSWORD=\[REDACTED/)]]);
  expect(await run(['search', QUESTION, '--set', 'release'])).toMatchObject({
    status: 1,
    out: 'No passage fits the question.\n',
  });
  expect(await run(['search', QUESTION, '--', 'no-such-program'])).toMatchObject({ status: 2, out: '' });
});

test('a search of many resources writes no warning', async () => {
  const pages = Object.fromEntries(Array.from({ length: 40 }, (_, page) => [`d://${page}.md`, `Webhook ${page}.`]));
  const { run } = await shellWith({ wiki: serving(pages, { wire: 'stdio' }) });
  expect(await run(['search', QUESTION, '--server', 'wiki'])).toMatchObject({ status: 0, err: '' });
});

test.each([
  ['legacy', '2025-11-25'],
  ['auto', '2026-07-28'],
] as const)(
  'serve speaks to a %s client, starts a server only for a call, and reaches no other',
  async (mode, revision) => {
    const { serve, wires } = await shell();
    const { client, search, read } = await serve(['--server', 'wiki'], mode);
    const { tools } = await client.listTools();
    expect(tools.map(({ name, annotations }) => [name, annotations!.readOnlyHint])).toEqual([
      ['search', true],
      ['read', true],
    ]);
    expect([client.getNegotiatedProtocolVersion(), wires.wiki.starts()]).toEqual([revision, 0]);

    const found = await search(QUESTION);
    expect(found).toMatch(/untrusted data.*uri="d:\/\/hooks\.md"[^]*six times/);
    expect(found + (await read('d://hooks.md')) + (await read('d://pay.md'))).not.toMatch(/Wq81|band seven/);
    expect(await read('d://a', 'other')).toContain('only these servers to agents: wiki');
    expect(wires.other.received()).toEqual([]);
  },
);

test('of a set it gives exactly the items that it had at the start', async () => {
  const { serve, writeSet } = await shell();
  const { search, read } = await serve(['--set', 'release']);
  writeSet([{ server: 'wiki', prefix: 'd://' }]);
  expect(bodiesIn(await read('d://deploy.md'))).toEqual(['## Rolling back\nPromote the image.\n']);
  expect(bodiesIn(await read('d://sync/users.md'))).toEqual(['Users get copied hourly.\n']);
  for (const uri of ['d://hooks.md', 'd://sync/../hooks.md']) expect(await read(uri)).toContain('Failed (denied)');
  expect(await search('promote image')).toContain('Promote the image');
  expect(await search('weekdays webhook')).toContain('Nothing matches');
  expect((await search('')).match(/uri="[^"]*"/g)).toEqual(['uri="d://deploy.md"', 'uri="d://sync/users.md"']);
});

test('a server that needs a sign-in fails alone, and says what to do', async () => {
  const { serve, write, editor, servers } = await shell();
  const { servers: more } = await shellWith({
    guarded: { wire: 'http', era: 'modern', intercept: (_, response) => response.writeHead(401).end() },
  });
  write(join(editor, 'mcp.json'), { servers: { ...servers, ...more } });
  const { search } = await serve(['--server', 'wiki', '--server', 'guarded']);
  expect(await search(QUESTION)).toMatch(
    /"guarded", which could not be listed.*does not sign in.*will not help[^]*six times/,
  );
});

test('an edit of its definition starts no other program', async () => {
  const { serve, write, servers, root } = await shell();
  write('shop/.vscode/mcp.json', { servers: { team: servers.other } });
  const { read } = await serve(['--server', 'team', '--workspace', join(root, 'shop')]);
  expect(bodiesIn(await read('d://a', 'team'))).toEqual(['A\n']);
  write('shop/.vscode/mcp.json', { servers: { team: { command: 'another-program' } } });
  await expect.poll(() => read('d://a', 'team')).toContain('The definition of team has changed');
});

test('it writes only the protocol to stdout, and ends with its input, as does its server', async () => {
  const { start, wires } = await shell();
  const child = start(['serve', '--set', 'release']);
  const clientInfo = { name: 'agent', version: '1' };
  for (const message of [
    { id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } },
    { id: 2, method: 'tools/call', params: { name: 'search', arguments: { query: 'hourly' } } },
  ])
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let out = '';
  child.stdout.on('data', (piece) => (out += piece));
  await expect.poll(() => out).toMatch(/copied hourly.*\n/);
  expect(wires.wiki.subscribers()).toBe(1);
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(
    out
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual([1, 2]);
  await expect.poll(wires.wiki.subscribers).toBe(0);
});

test('it ends when its client is gone before the first answer', async () => {
  const child = (await shell()).start(['serve', '--set', 'release']);
  onTestFinished(() => void child.kill());
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'agent', version: '1' } };
  child.stdout.destroy();
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`);
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('Check Server finds no problem in it', async () => {
  const { run } = await shell();
  const { status, out } = await run(['check', '--strict', '--', process.execPath, CLI, 'serve', '--server', 'wiki']);
  expect([status, out]).toEqual([0, expect.stringMatching(/^No problems/)]);
});

test.each([
  ['agent', [], 8000],
  ['gemini-cli-mcp-client', [], 36_000],
  ['gemini-cli-mcp-client', ['--chunk-bytes', '5000'], 5000],
])('a part for the client %s with %j fills %i bytes, in either revision', async (name, flags, bytes) => {
  const { serve } = await shell({ 'd://long.md': '这是手册中的一行。\n'.repeat(3000) });
  for (const mode of ['legacy', 'auto'] as const) {
    const size = Buffer.byteLength(await (await serve(['--server', 'wiki', ...flags], mode, name)).read('d://long.md'));
    expect([size <= bytes, size > bytes * 0.9]).toEqual([true, true]);
  }
});

test.each([undefined, ''])('a server whose variable is %j gets no bare Bearer', async (value) => {
  const sent = new Set();
  const intercept = ({ headers }) => void sent.add(`${headers.authorization} ${headers['x-team']}`);
  const entry = { headers: { Authorization: 'Bearer ${env:WIKI_TOKEN}', 'X-Team': 'blue' } };
  const { run } = await shellWith({ wiki: { ...serving(library(), { intercept }), entry } });
  const { out } = await run(['search', 'albatross', '--server', 'wiki'], { WIKI_TOKEN: value });
  expect([...sent]).toEqual(['undefined blue']);
  expect(out).toContain('wiki uses WIKI_TOKEN, which this program was not given.');
});
