import { describe, expect, test } from 'vitest';
import { appearanceOf } from '../../src/servers/registry';
import { FakeHost, USER, WORKSPACE } from './fake-host';

const CURSOR = '/home/ada/.cursor/mcp.json';
const CLAUDE = '/home/ada/.claude.json';
const GEMINI = '/home/ada/.gemini/settings.json';
const wiki = { command: 'wiki', env: { A: '${env:A}', B: 'b' } };

describe('identity', () => {
  test('one definition in several files is one row, whichever way each spells it', () => {
    const host = new FakeHost({
      [USER]: { servers: { wiki: { type: 'stdio', ...wiki } } },
      [CLAUDE]: { mcpServers: { wiki: { command: 'wiki', args: [], env: { B: 'b', A: '${A}' } } } },
      [CURSOR]: { mcpServers: { wiki: { ...wiki, args: ['--other'] } } },
    });
    expect(host.servers).toMatchObject([
      { key: 'user/wiki', locations: [{ file: USER }, { file: CLAUDE }] },
      { key: 'cursor/wiki' },
    ]);
  });

  test("a workspace's copy of the user's server is a row of its own", () => {
    const host = new FakeHost({ [USER]: { servers: { wiki } }, [WORKSPACE]: { servers: { wiki } } });
    expect(host.servers.map(({ key, scope }) => `${key} ${scope}`)).toEqual([
      'workspace/wiki workspace',
      'user/wiki user',
    ]);
  });

  test('an edit keeps the key and changes the id', () => {
    const [before, after] = ['a', 'b'].map((command) =>
      new FakeHost({ [USER]: { servers: { wiki: { command } } } }).server(),
    );
    expect(before?.id).toMatch(/^user\/wiki#[\da-f]{12}$/);
    expect(after?.key).toBe(before?.key);
    expect(after?.id).not.toBe(before?.id);
  });

  test('a name cannot imitate an id or break a line', () => {
    expect(new FakeHost({ [USER]: { servers: { 'wiki#1\n': wiki } } }).server().key).toBe('user/wiki%231%0A');
  });

  test('a change elsewhere in a busy file changes only the line', () => {
    const [before, after] = [[], ['a', 'b']].map(
      (history) => new FakeHost({ [CLAUDE]: { history, mcpServers: { wiki } } }),
    );
    expect(appearanceOf(after?.servers ?? [])).toBe(appearanceOf(before?.servers ?? []));
    expect(after?.server().locations).not.toEqual(before?.server().locations);
  });
});

test.each([
  [{ command: 'wiki', args: ['--port', '80', 'two words'] }, 'wiki --port 80 "two words"'],
  [{ command: 'wiki', args: ['--api-key', 'hunter2', '--token=hunter2'] }, 'wiki --api-key *** --token=***'],
  [
    { command: 'wiki', args: ['-e', 'DB_PASSWORD=hunter2', '--header=Authorization: Bearer hunter2'] },
    'wiki -e DB_PASSWORD=*** "--header=Authorization: Bearer ***"',
  ],
  [{ command: 'wiki', args: ['postgres://ada:hunter2@db/shop'] }, 'wiki postgres://ada:***@db/shop'],
  [{ url: 'https://wiki.test/mcp?token=hunter2', headers: { A: 'hunter2' } }, 'https://wiki.test/mcp?token=***'],
])('the summary of %j holds no credential', (entry, summary) => {
  const server = new FakeHost({ [USER]: { servers: { wiki: entry } } }).server();
  expect(server.summary).toBe(summary);
  expect(JSON.stringify(server)).not.toContain('hunter2');
});

describe('off switches', () => {
  const gemini = { mcpServers: { wiki } };
  const user = { [USER]: { servers: { wiki } } };
  test.each<[string, Record<string, unknown>, Partial<FakeHost>?]>([
    ['"disabled"', { [CURSOR]: { mcpServers: { wiki: { ...wiki, disabled: 'True' } } } }],
    ['"enabled"', { '/home/ada/.codex/config.toml': '[mcp_servers.wiki]\ncommand = "a"\nenabled = false' }],
    ['mcp.excluded', { [GEMINI]: { ...gemini, mcp: { excluded: [{}, 'wiki'] } } }],
    ['mcp.allowed', { [GEMINI]: { mcp: { allowed: ['other'] } }, '/shop/.gemini/settings.json': gemini }],
    [
      'enablement.json',
      { [GEMINI]: gemini, '/home/ada/.gemini/mcp-server-enablement.json': { wiki: { enabled: false } } },
    ],
    ['chat.mcp.access', user, { settings: { 'chat.mcp.access': 'none' } }],
    ['registry', user, { settings: { 'chat.mcp.access': 'registry' } }],
  ])('%s', async (cause, files, overrides) => {
    const host = new FakeHost(files, overrides);
    expect(host.server().unusable).toEqual({ reason: 'disabled', message: expect.stringContaining(cause) });
    await expect(host.prepare()).rejects.toMatchObject({ kind: 'denied' });
    expect(host.events).toEqual([]);
  });

  test('of two equal definitions, the one that is switched on is in force', () => {
    const host = new FakeHost({
      [USER]: { servers: { wiki: { ...wiki, disabled: true } } },
      [CURSOR]: { mcpServers: { wiki } },
    });
    expect(host.servers).toHaveLength(1);
    expect(host.server('cursor/wiki')).not.toHaveProperty('unusable');
  });

  test.each<[string, object, boolean]>([
    ['deniedServers', { serverName: 'wiki' }, false],
    ['deniedServers', { serverUrl: 'https://*.wiki.test/*' }, false],
    ['deniedServers', { serverCommand: ['wiki'] }, true],
    ['allowedServers', { serverUrl: 'https://eu.wiki.test:443/mcp' }, true],
    ['allowedServers', { serverUrl: 'https://eu.wiki.test:*/*' }, true],
    ['allowedServers', { serverUrl: 'https://*mcp' }, false],
    ['allowedServers', { serverName: 'other' }, false],
  ])('the policy %s with %j', async (list, rule, starts) => {
    const files = { [USER]: { servers: { wiki: { url: 'https://EU.wiki.test/mcp' } } } };
    const prepared = new FakeHost(files, { settings: { [`chat.mcp.${list}`]: [rule] } }).prepare();
    expect(
      await prepared.then(
        () => 'started',
        ({ kind }) => kind,
      ),
    ).toBe(starts ? 'started' : 'denied');
  });
});

test.each([
  [['mcp-resources', 'serve', '--set', 'a'], 0],
  [['cmd', '/c', 'C:\\npm\\mcp-resources.cmd', 'serve'], 0],
  [['npx', '-y', 'mcp-resource-browser@1.0.0', 'serve'], 0],
  [['node', '/data/globalStorage/a.b/mcp-resources.cjs', 'serve'], 0],
  [['node', '/x/mcp-resource-browser.mcp-resource-browser-0.3.0/dist/cli.js', 'serve'], 0],
  [['node', '/x/other/dist/cli.js', 'serve'], 1],
  [['other-mcp-resources', 'serve'], 1],
])('%j has %i rows, since our own server is never listed', ([command, ...args], count) => {
  expect(new FakeHost({ [USER]: { servers: { wiki: { command, args } } } }).servers).toHaveLength(count);
});
