import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import type { StdioLaunch } from '../../src/base/configured-server';
import { ENDS_TREES, runs } from '../support/processes';
import { never } from '../support/wire-server';
import { connectTo, FOR_NODE, node, preloaded, readText, serveAndConnect, signal, testOptions } from './connecting';

const onEachLine = (statement: string): StdioLaunch =>
  node('-e', `readline.createInterface({ input: process.stdin }).on('line', (line) => { ${statement} })`);
const REPLY = `JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, result: { protocolVersion: '2025-06-18' } })`;

test.each([
  ['a missing program', { ...node(), command: 'no-such-program' }, /"no-such-program" was not found/],
  ['a file as its folder', { ...node(), cwd: process.execPath }, /working folder .* does not exist/],
  ['a missing folder', { ...node(), cwd: join(tmpdir(), 'no-such-folder') }, /no-such-folder" does not exist/],
  ['an early exit', node('-e', 'console.error("\\x1b[31mNo API key"); process.exit(7)'), /code 7[^]*\nNo API key$/],
  ['arguments inside the command', { ...node(), command: 'npx -y wiki' }, /Keep "npx" there.*"args"/],
  ['a missing program with a space', { ...node(), command: '/no such/program' }, /was not found/],
  [
    'the first error of a crash',
    node('no-such.js'),
    /^The server exited with code 1\. Error: Cannot find module .*no-such/,
  ],
  [
    'a crash in the middle of a reply',
    onEachLine(`process.stdout.write(${REPLY}.slice(0, -9), () => process.exit(4))`),
    /code 4 in the middle of a message/,
  ],
  [
    'replies framed by their length',
    onEachLine(`process.stdout.write('Content-Length: ' + ${REPLY}.length + '\\r\\n\\r\\n' + ${REPLY})`),
    /Content-Length header/,
  ],
])('names %s', async (_, launch, message) => {
  await expect(connectTo(launch)).rejects.toMatchObject({
    kind: 'unavailable',
    message: expect.stringMatching(message),
  });
});

test('a crash fails what is in flight, and ends the connection with its cause', async () => {
  const { connection } = await serveAndConnect({
    wire: 'stdio',
    era: 'modern',
    handlers: { 'resources/read': (_, { hangUp }) => (hangUp(), never()) },
  });
  const crash = { kind: 'unavailable', message: expect.stringMatching(/code 3[^]*lost its test/) };
  await expect(readText(connection, 'doc://a')).rejects.toMatchObject(crash);
  expect(await connection.ended).toMatchObject(crash);
  await expect(connection.listResources(undefined, signal)).rejects.toMatchObject(crash);
});

test('logs stray output but no content, and fails a malformed reply at once', async () => {
  const { connection, options } = await serveAndConnect({
    wire: 'stdio',
    era: 'legacy',
    handlers: {
      'resources/list': (_, { id, write }) => {
        write(`Listening!\r\n[1, 2]\nno line break{"jsonrpc":"2.0","id":"${id}","result":{"resources":null}}\r`);
        return never();
      },
      'resources/read': (_, { id, write }) => (write(`secret body\n{"id":${id},"result":{"secret body`), never()),
    },
  });
  expect((await connection.listResources(undefined, signal)).entries).toEqual([]);
  await expect(readText(connection, 'doc://a')).rejects.toMatchObject({ kind: 'upstream' });
  expect(options.logged).toContain('[not MCP] Listening!');
  expect(options.logged.join()).not.toContain('secret');
});

test('browses the reference server', async () => {
  const require = createRequire(import.meta.url);
  const main = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');
  const connection = await connectTo(node(main, 'stdio'));
  const { entries, rejected } = await connection.listResources(undefined, signal);
  expect([entries.length > 0, rejected]).toEqual([true, []]);
  for (const { uri } of entries) expect(await readText(connection, uri)).toBeTypeOf('string');
  expect((await connection.listTemplates(undefined, signal)).entries).toHaveLength(2);
});

describe('the process tree', () => {
  /** A server that ignores SIGTERM and the end of its input, with a child that does too. It logs both ids. */
  async function stubborn(detached: boolean): Promise<StdioLaunch> {
    const linger = 'process.on("SIGTERM", () => {}); setTimeout(process.abort, 90000);';
    const preload = `import { spawn } from 'node:child_process'; ${linger} process.exit = () => {};
      const child = spawn(process.execPath, ['-e', '${linger}'], { detached: ${detached}, stdio: 'ignore' });
      console.error('ids', String(process.pid), String(child.pid));`;
    return preloaded(preload);
  }
  const idsIn = (log: string): number[] => /ids (\d+) (\d+)/.exec(log)?.slice(1).map(Number) ?? [];

  test.each(ENDS_TREES ? [false, true] : [false])('ends on close (child in its own group: %s)', async (detached) => {
    const options = testOptions();
    const connection = await connectTo(await stubborn(detached), options);
    // The handshake can overtake what the server wrote to stderr.
    await vi.waitFor(() => expect(idsIn(options.logged.join())).toHaveLength(2), 20_000);
    const ids = idsIn(options.logged.join());
    expect(ids.filter(runs)).toHaveLength(2);
    await connection.close();
    await vi.waitFor(() => expect(ids.filter(runs)).toEqual([]), 20_000);
  });

  test('a server that ends with its input gets no signal', async () => {
    const options = testOptions();
    const tidy = `const { exit } = process; process.exit = () => setTimeout(() => (console.error('tidied'), exit()), 50);`;
    const connection = await connectTo(await preloaded(tidy), options);
    // The grace period never runs out.
    vi.useFakeTimers({ toFake: ['Date'] });
    await connection.close().finally(() => vi.useRealTimers());
    expect(options.logged).toContain('[stderr] tidied');
  });

  test.skipIf(process.platform === 'win32')('a detached helper ends when its server crashes', async () => {
    const options = testOptions();
    const connection = await connectTo(await stubborn(true), options);
    await vi.waitFor(() => expect(idsIn(options.logged.join())).toHaveLength(2), 20_000);
    const [server, helper] = idsIn(options.logged.join());
    process.kill(server, 'SIGKILL');
    await connection.ended;
    await vi.waitFor(() => expect(runs(helper)).toBe(false), 20_000);
  });

  const endings = ['process.exit()', ...(process.platform === 'win32' ? [] : ['process.kill(process.pid, 9)'])];
  test.runIf(ENDS_TREES).each(endings)('ends when the extension host calls %s', async (ending) => {
    const folder = mkdtempSync(join(tmpdir(), 'host-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const contents = `import { connect } from './src/mcp/index';
      const storedText = { get: async () => undefined, set: async () => {} };
      const limits = () => ({ timeoutMs: 30000, maxResponseBytes: 1e6 });
      let log;
      const ids = new Promise((resolve) => (log = (line) => line.includes('ids ') && resolve(line)));
      const options = { signal: new AbortController().signal, log, limits, remembered: storedText };
      connect(${JSON.stringify(await stubborn(true))}, options).then(async () => process.stdout.write(await ids, () => ${ending}));`;
    const outfile = join(folder, 'host.cjs');
    await build({ stdin: { contents, resolveDir: '.' }, outfile, ...FOR_NODE });

    const output = await new Promise<string>((resolve) => {
      execFile(process.execPath, [outfile], (_, stdout, stderr) => resolve(stdout + stderr));
    });
    const ids = idsIn(output);
    expect(ids, output).toHaveLength(2);
    await vi.waitFor(() => expect(ids.filter(runs)).toEqual([]), 20_000);
  });
});
