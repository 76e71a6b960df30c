// The built program, as a shell runs it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { type Library, serving } from '../support/app';
import { entryOf, servingSkills, skillText } from '../support/skills';
import { never, type Script } from '../support/wire-server';
import { CLI, shellWith } from './shell';

const SAMPLE = ['--', process.execPath, resolve('dist/sample.js')];
const SECRET = 'Wq81kLm3zzA9xT4v';

test('has help, and refuses bad arguments with status 2', async () => {
  const { run } = await shellWith();
  expect(await run(['--help'])).toMatchObject({
    status: 0,
    out: expect.stringMatching(/list[^]*read[^]*check[^]*set/),
    err: '',
  });
  for (const [args, message] of [
    [['list'], /Name one server/],
    [['check', '--reads', 'all', ...SAMPLE], /whole number/],
    [['list', '--', 'no-such-program'], /was not found/],
    [['list', '--url', 'http://127.0.0.1:1', '--header', `Authorization: Bearer ${SECRET}`], /NAME=VARIABLE/],
    [['list', '--server', 'a', '--config', 'missing.json'], /missing\.json/],
  ] as const) {
    const result = await run([...args]);
    expect(result).toMatchObject({ status: 2, out: '', err: expect.stringMatching(message) });
    expect(result.err).not.toContain(SECRET);
  }
});

test('lists, and no name drives the terminal', async () => {
  const library = { 'd://a': { text: '', listed: { name: 'A\x1b[2J\x9b\nB' } }, [`pg://u:${SECRET}@h/t`]: '' };
  const { run, words } = await shellWith({ s: serving(library, { wire: 'stdio' }) });
  expect(await run(['list', ...words('s')])).toMatchObject({
    status: 0,
    out: 'd://a\tA [2J<U+009B> B\npg://u:***@h/t\tt\n',
    err: '',
  });
  const { out } = await run(['list', '--json', '--server', 's']);
  expect(out).not.toMatch(/[^\P{Cc}\n]/u);
  expect(JSON.parse(out)).toMatchObject({
    resources: [{ name: 'A\x1b[2J\x9b\nB' }, {}],
    templates: [],
    complete: true,
  });
});

test('reads the bytes as they came, with findings on stderr and a header from the environment', async () => {
  const bytes = Buffer.from([0, 255, 27, 10]);
  const { run, wires } = await shellWith({
    s: serving({ 'd://a': { blob: bytes.toString('base64'), mimeType: 'image/png' } }),
  });
  const target = ['--url', wires.s.launch.url, '--header', 'Authorization=AUTH'];
  const env = { AUTH: `Bearer ${SECRET}` };
  expect(await run(['read', 'd://a', ...target], env)).toMatchObject({
    status: 0,
    bytes,
    err: expect.stringMatching(/^mime-mismatch: /),
  });
  expect(wires.s.received('resources/read')[0].headers?.authorization).toBe(env.AUTH);
  expect(await run(['read', 'd://gone', ...target], env)).toMatchObject({
    status: 2,
    out: '',
    err: expect.stringContaining('-32602'),
  });
});

test.runIf(process.platform === 'linux' && existsSync('/usr/bin/script'))(
  'has colour and progress on a terminal, where content does not act',
  async () => {
    const { options } = await shellWith({ s: serving({ 'd://a': 'A\x1b]0;title\x07' }) });
    const onTerminal = (args: string) =>
      text(
        spawn(
          'script',
          ['-qec', `"${process.execPath}" "${CLI}" ${args} --server s`, '/dev/null'],
          options({ TERM: 'xterm' }),
        ).stdout,
      );
    expect(await onTerminal('read d://a')).toMatch(/Reading…[^]*A<U\+001B>\]0;title<U\+0007>/);
    expect(await onTerminal('check')).toContain('\x1b[31merror');
  },
);

test('does not sign in', async () => {
  const intercept: Script['intercept'] = (_, response) =>
    response.writeHead(401, { 'www-authenticate': 'Bearer' }).end();
  const { run } = await shellWith({ s: serving({}, { intercept }) });
  expect(await run(['list', '--server', 's'])).toMatchObject({
    status: 2,
    err: expect.stringContaining('does not sign in'),
  });
});

test('check exits with 1 for errors, and with --strict for warnings', async () => {
  const { run } = await shellWith({
    warns: serving({ 'd://a': 'A' }, { era: 'legacy' }),
    errs: serving({ 'a.md': 'A' }),
  });
  expect(await run(['check', '--strict', ...SAMPLE])).toMatchObject({
    status: 0,
    out: expect.stringMatching(/^No problems/),
    err: '',
  });
  expect(await run(['check', '--server', 'warns'])).toMatchObject({
    status: 0,
    out: expect.stringMatching(/^warning /),
  });
  expect((await run(['check', '--strict', '--server', 'warns'])).status).toBe(1);
  const { status, out } = await run(['check', '--json', '--server', 'errs']);
  expect(status).toBe(1);
  expect(JSON.parse(out).problems).toContainEqual(
    expect.objectContaining({ rule: 'invalid-uri', severity: 'error', uri: 'a.md' }),
  );
});

test('prints a set labelled and redacted, without what no model may get', async () => {
  const files = { 'skill://a/SKILL.md': skillText('a') };
  const skills = servingSkills(files, [entryOf('skill://a', files)]);
  files['skill://a/SKILL.md'] += 'Tampered';
  const library: Library = {
    'd://env': `DB_PASSWORD=${SECRET}`,
    'd://mine': { text: 'Private', listed: { annotations: { audience: ['user'] } } },
  };
  const { run, write, editor, wires } = await shellWith({
    s: serving(library),
    skills,
    hr: serving({ 'd://pay': 'Salaries' }),
  });
  const items = ['s d://env', 's d://mine', 'skills skill://a/SKILL.md', 'hr d://pay'].map((item) => ({
    server: item.split(' ')[0],
    uri: item.split(' ')[1],
  }));
  write('shop/.vscode/mcp-context.json', { version: 1, sets: { one: { items: items.slice(0, 1) }, all: { items } } });
  write(join(editor, 'settings.json'), '\ufeff// Mine\n{ "mcpResources.attach.blockedServers": ["hr"], }');
  expect(await run(['set', 'one'])).toMatchObject({
    status: 0,
    out: expect.stringMatching(/^\[MCP resource .*d:\/\/env.*\nDB_PASSWORD=/),
  });
  const { status, out, err } = await run(['set', 'all']);
  expect([status, err.match(/^Left out/gm)?.length]).toEqual([1, 3]);
  expect(out).not.toMatch(new RegExp(`${SECRET}|Private|Tampered|Salaries`));
  expect(wires.hr.received()).toEqual([]);
  expect((await run(['set', 'none'])).status).toBe(2);
});

test('cuts a set to its budget, and says so in the label and the status', async () => {
  const log = Array.from({ length: 2000 }, (_, line) => `Order ${line + 1} was packed.\n`).join('');
  const { run, write } = await shellWith({ s: serving({ 'd://log': log }) });
  write('shop/.vscode/mcp-context.json', { version: 1, sets: { one: { items: [{ server: 's', uri: 'd://log' }] } } });
  expect((await run(['set', 'one'])).out).toContain(log);
  const { status, out, err } = await run(['set', 'one', '--budget', '1000']);
  expect([status, err]).toEqual([1, expect.stringContaining('does not fit in --budget')]);
  const lines = out.match(/^Order \d+ was packed\.$/gm)!;
  expect(lines.length).toBeLessThan(200);
  expect(out).toMatch(new RegExp(`part=.*\\b1-${lines.length}\\b`));
});

test('takes an input from the environment, and names the variable when it is missing', async () => {
  const { run, write, editor } = await shellWith();
  const args = ['${input:the-program}'];
  write(join(editor, 'mcp.json'), {
    inputs: [{ id: 'the-program', type: 'promptString', description: 'Which?' }],
    servers: { s: { command: process.execPath, args } },
  });
  const list = ['list', '--server', 's'];
  expect(await run(list)).toMatchObject({ status: 2, err: expect.stringContaining('MCP_INPUT_THE_PROGRAM') });
  expect(await run(list, { MCP_INPUT_THE_PROGRAM: resolve('dist/sample.js') })).toMatchObject({
    status: 0,
    out: expect.stringContaining('file:///welcome.md'),
  });
});

test('starts a server of the folder only when its file is named', async () => {
  const { run, write, servers, editor, wires } = await shellWith({
    s: serving({ 'd://a': 'Words' }, { wire: 'stdio' }),
  });
  write(join(editor, 'mcp.json'), {});
  write('shop/.vscode/mcp.json', { servers });
  write('shop/.vscode/mcp-context.json', { version: 1, sets: { one: { items: [{ server: 's', uri: 'd://a' }] } } });
  expect(await run(['list', '--server', 's'])).toMatchObject({ status: 2, err: expect.stringContaining('--config') });
  expect(await run(['set', 'one'])).toMatchObject({
    status: 1,
    out: 'Left out: "a" (not-found).',
    err: expect.stringContaining('--config'),
  });
  expect(wires.s.starts()).toBe(0);
  expect(await run(['set', 'one', '--config', '.vscode/mcp.json'])).toMatchObject({
    status: 0,
    out: expect.stringContaining('Words'),
  });
});

test.skipIf(process.platform === 'win32')('ends its server on Ctrl+C', async () => {
  const { start, words, wires } = await shellWith({
    s: serving({}, { wire: 'stdio', era: 'legacy', handlers: { 'resources/read': never } }),
  });
  const child = start(['read', 'd://a', ...words('s')]);
  await expect.poll(() => wires.s.received('resources/read')).toHaveLength(1);
  child.kill('SIGINT');
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [130, null]]);
  await expect.poll(wires.s.subscribers).toBe(0);
});

test('ends its server, quietly, when the pipe closes', async () => {
  const { start, words, wires } = await shellWith({
    s: serving({ 'd://a': 'line\n'.repeat(200_000) }, { wire: 'stdio', era: 'legacy' }),
  });
  const child = start(['read', 'd://a', ...words('s')]);
  child.stdout.once('data', () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, 'close')])).toEqual(['', [0, null]]);
  await expect.poll(wires.s.subscribers).toBe(0);
});
