import { describe, expect, test } from 'vitest';
import { configFiles } from '../../src/config/files';
import { FakeHost, USER } from './fake-host';

const HOME = '/home/ada';
const GEMINI = `${HOME}/.gemini/settings.json`;
const CODEX = `${HOME}/.codex/config.toml`;
const CLAUDE = `${HOME}/.claude.json`;
const url = 'https://wiki.test/mcp';
const wiki = { command: 'wiki' };
const one = (entry: object) => ({ mcpServers: { wiki: entry } });
const launchOf = async (files: Record<string, unknown>, overrides: Partial<FakeHost> = {}) =>
  (await new FakeHost(files, { env: { PATH: '/bin', TEAM: 'blue' }, ...overrides }).prepare()).launch;

test.each<[string, unknown, object]>([
  [`${HOME}/.config/zed/settings.json`, { context_servers: { own: { settings: {} }, wiki } }, wiki],
  [
    '/shop/.zed/settings.json',
    { context_servers: { wiki: { command: { path: 'wiki', args: ['a'], env: { A: 'b' } } } } },
    { command: 'wiki', args: ['a'], env: { A: 'b' } },
  ],
  [
    `${HOME}/.config/opencode/opencode.jsonc`,
    { mcp: { wiki: { type: 'local', command: ['wiki', '{env:TEAM}'], environment: { A: 'b' } } } },
    { command: 'wiki', args: ['blue'], env: { A: 'b' } },
  ],
  [
    '/shop/opencode.json',
    { mcp: { servers: { wiki: { type: 'remote', url, headers: { A: '{file:./key}' }, oauth: false } } } },
    { transport: 'http', headers: { A: 'from-file' } },
  ],
  [`${HOME}/.kiro/settings/mcp.json`, one({ ...wiki, args: ['${TEAM}'] }), { args: ['blue'] }],
  ['/shop/.roo/mcp.json', one({ type: 'streamable-http', url: `${url}/\${env:TEAM}` }), { url: `${url}/blue` }],
  [`${HOME}/.aws/amazonq/agents/default.json`, one(wiki), wiki],
  [
    `${HOME}/.aws/amazonq/cli-agents/dev.json`,
    one({ url: 'https://wiki.test', oauthScopes: ['read'] }),
    { oauth: { scopes: ['read'] } },
  ],
  [
    `${HOME}/.copilot/mcp-config.json`,
    one({ url: 'https://wiki.test', oauthClientId: 'ours', oauth: {} }),
    { oauth: { clientId: 'ours' } },
  ],
  [
    `${HOME}/.config/zed/settings.json`,
    { context_servers: { wiki: { url: 'https://wiki.test', oauth: { client_id: 'ours', client_secret: 'hush' } } } },
    { oauth: { clientId: 'ours', clientSecret: 'hush' } },
  ],
  [`${HOME}/.config/devin/mcp_config.json`, one(wiki), wiki],
  [
    `${HOME}/.continue/config.yaml`,
    `mcpServers:\n  - uses: hub/block\n  - name: Wiki\n    url: ${url}\n    requestOptions:\n      headers:\n        A: \${{ secrets.KEY }}`,
    { url, headers: { A: 'from-env' } },
  ],
  ['/shop/.github/mcp.json', one(wiki), wiki],
  [`${HOME}/.codeium/windsurf/mcp_config.json`, one({ ...wiki, args: ['${file:~/key}'] }), { args: ['at-home'] }],
  [
    GEMINI,
    one({ url, oauth: { redirectUri: 'http://localhost:7/cb' } }),
    { oauth: { redirectUri: 'http://localhost:7/cb' } },
  ],
  [
    CODEX,
    `[mcp_servers.wiki]\nurl = "${url}"\nhttp_headers_helper = "sign"\noauth_resource = "api://wiki"`,
    { headers: { 'X-Token': 'from-helper' }, oauth: { resource: 'api://wiki' } },
  ],
])('the server in %s starts', async (path, content, launch) => {
  const others = { '/shop/key': 'from-file\n', [`${HOME}/key`]: 'at-home', [`${HOME}/.continue/.env`]: 'KEY=from-env' };
  expect(await launchOf({ ...others, [path]: content })).toMatchObject(launch);
});

test('a file that a workspace server would send is named for approval, and its text is a secret', async () => {
  const entry = { type: 'remote', url, headers: { A: '{file:~/key}' } };
  const host = new FakeHost({ '/shop/opencode.json': { mcp: { wiki: entry } }, [`${HOME}/key`]: 'open-sesame' });
  expect((await host.prepare()).secrets).toEqual(['open-sesame']);
  expect(host.dialogs[0].detail).toContain('Variables sent to it: {file:~/key}');
  expect(host.dialogs[0].detail).not.toContain('open-sesame');
});

test('broken YAML names its line and quotes nothing', () => {
  const [{ unusable }] = new FakeHost({ [`${HOME}/.continue/config.yaml`]: 'a: 1\nb: *hunter2\n' }).servers;
  expect(unusable?.message).toBe('Line 2: this is not valid YAML (unidentified alias). Correct it and save the file.');
});

test("Windows has Claude Desktop's package and Zed's own folder, and Gemini CLI moves", () => {
  const env = { APPDATA: 'R:\\', LOCALAPPDATA: 'L:\\', GEMINI_CLI_HOME: 'G:\\' };
  const { search } = new FakeHost({}, { platform: 'win32', home: 'C:\\ada', env });
  expect(Object.fromEntries(configFiles(search).map(({ slug, path }) => [slug, path]))).toMatchObject({
    'claude-desktop-package':
      'L:\\Packages\\Claude_pzs8sxrjxfjjc\\LocalCache\\Roaming\\Claude\\claude_desktop_config.json',
    zed: 'R:\\Zed\\settings.json',
    gemini: 'G:\\.gemini\\settings.json',
  });
});

test.each(['{"theme": "dark"}', ''])('an additional file that holds %j says that it has no servers', (content) => {
  const host = new FakeHost({ '/a.json': content }, { additionalFiles: ['/a.json'] });
  expect(host.servers[0].unusable?.message).toContain('no servers were recognised');
});

describe('what a server inherits', () => {
  const harmless = { PATH: '/bin', HOME, EDITOR: 'vi', PWD: '/shop' };
  const secret = { STRIPE_KEY: 'a', PGPASSWORD: 'b', DATABASE_URL: 'c', MIRROR: 'https://ada:pw@h', DB_PASS: 'd' };
  const env = { ...harmless, ...secret, ELECTRON_RUN_AS_NODE: '1' };

  test.each<[string, unknown, object]>([
    [USER, { servers: { wiki } }, env],
    [`${HOME}/.cursor/mcp.json`, one(wiki), { ...harmless, ...secret }],
    [GEMINI, one({ ...wiki, env: { KEY: '$STRIPE_KEY' } }), { ...harmless, KEY: 'a' }],
    [CODEX, '[mcp_servers.wiki]\ncommand = "wiki"\nenv_vars = ["PGPASSWORD"]', { PATH: '/bin', HOME, PGPASSWORD: 'b' }],
  ])('from %s', async (path, content, expected) => {
    expect(await launchOf({ [path]: content }, { env })).toHaveProperty('env', expected);
  });
});

describe("Gemini CLI's env files", () => {
  const files = () => ({
    [GEMINI]: one({ ...wiki, args: ['$TEAM', '$A', '$B'] }),
    '/shop/.env': 'A=project\nTEAM=red\nNODE_OPTIONS=--inspect',
    [`${HOME}/.gemini/.env`]: 'A=home\nB=home',
  });

  test('fill only the variables that are used and not set', async () => {
    const launch = await launchOf(files());
    expect(launch).toMatchObject({ args: ['blue', 'project', 'home'] });
    expect(launch).not.toHaveProperty('env.NODE_OPTIONS');
  });

  test('are not taken from an untrusted workspace', async () => {
    expect(await launchOf(files(), { trusted: false })).toMatchObject({ args: ['blue', 'home', 'home'] });
  });

  test('withdraw a launch when they change', async () => {
    const host = new FakeHost(files());
    await host.prepare();
    expect(host.watched).toContain('/shop/.env');
    host.files['/shop/.env'] = 'A=other';
    await host.launcher.recheck();
    expect(host.withdrawn).toEqual(['gemini/wiki']);
  });
});

describe('Claude Code', () => {
  test('names the project to a server, and the server to its header helper', async () => {
    const program = one({ ...wiki, args: ['${CLAUDE_PROJECT_DIR}/data'] });
    expect(await launchOf({ '/shop/.mcp.json': program })).toMatchObject({
      args: ['/shop/data'],
      env: { CLAUDE_PROJECT_DIR: '/shop' },
    });
    const host = new FakeHost({ [CLAUDE]: one({ url, headersHelper: 'sign' }) });
    await host.prepare();
    expect(host.helperEnv).toMatchObject({ CLAUDE_CODE_MCP_SERVER_NAME: 'wiki', CLAUDE_CODE_MCP_SERVER_URL: url });
  });

  test("has a project's servers under any spelling of its path", () => {
    const projects = { '/shop/': {}, '/shop': one(wiki), '/shop/.': { mcpServers: { wiki, db: wiki } } };
    expect(new FakeHost({ [CLAUDE]: { projects } }).servers.map(({ name }) => name)).toEqual(['wiki', 'db']);
  });

  test('switches servers off for this project only', () => {
    const servers = (...names: string[]) => Object.fromEntries(names.map((name) => [name, wiki]));
    const projects = {
      '/shop': { disabledMcpServers: ['a'], disabledMcpjsonServers: ['b', 'c'] },
      '/other': { disabledMcpServers: ['b', 'e'] },
    };
    const host = new FakeHost({
      [CLAUDE]: { mcpServers: servers('a', 'b'), projects },
      '/shop/.mcp.json': { mcpServers: servers('c', 'd', 'e') },
      '/shop/.claude/settings.local.json': { disabledMcpjsonServers: ['d'] },
    });
    expect(host.servers.flatMap(({ name, unusable }) => (unusable ? name : [])).sort()).toEqual(['a', 'c', 'd']);
  });
});

describe("an organisation's policy", () => {
  const files = { [USER]: { servers: { wiki } } };
  const named = [{ serverName: 'wiki' }];

  test('can allow only the servers of plugins', async () => {
    const settings = { 'chat.customizations.strictPluginOnlyCustomization': true };
    await expect(new FakeHost(files, { settings }).prepare()).rejects.toMatchObject({ kind: 'denied' });
  });

  test.each<[string, unknown[], unknown[], string]>([
    ['its own list', [named], [], 'started'],
    ["the user's list", [null, named], [], 'denied'],
    ['its own list, and a denial that a workspace overrides', [named], [null, named, []], 'denied'],
  ])('of managed servers only, with %s', async (_title, allowed, denied, outcome) => {
    const scopes: Record<string, unknown[]> = {
      'chat.mcp.allowManagedServersOnly': [true],
      'chat.mcp.allowedServers': allowed,
      'chat.mcp.deniedServers': denied,
    };
    const started = new FakeHost(files, { scopes }).prepare().then(() => 'started');
    expect(await started.catch(({ kind }) => kind)).toBe(outcome);
  });
});
