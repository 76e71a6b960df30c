import { describe, expect, test } from 'vitest';
import { FakeHost, USER } from './fake-host';

const env = { PATH: '/bin', TEAM: 'blue', EMPTY: '', WIKI_TOKEN: 'wiki-token-1', LOOP: '${TEAM}' };
const PORTABLE = '/shop/.mcp.json';
const CURSOR = '/home/ada/.cursor/mcp.json';
const GEMINI = '/home/ada/.gemini/settings.json';
const CLINE = '/home/ada/.cline/data/settings/cline_mcp_settings.json';
const CODEX = '/home/ada/.codex/config.toml';
const DESKTOP = '/home/ada/.config/Claude/claude_desktop_config.json';
const WINDSURF = '/home/ada/.codeium/windsurf/mcp_config.json';
const url = 'https://wiki.test/mcp?a=%7e&b';

async function launchOf(path: string, entry: unknown, overrides: Partial<FakeHost> = {}): Promise<object> {
  const section = path === USER ? 'servers' : 'mcpServers';
  const content = typeof entry === 'string' ? `[mcp_servers.wiki]\n${entry}` : { [section]: { wiki: entry } };
  const files = { [path]: content, '/shop/.env': '\ufeffA="two words"\r\n  # B=comment\r\nexport C=file\r\n' };
  return (await new FakeHost(files, { env, settings: { 'wiki.port': 81 }, ...overrides }).prepare()).launch;
}

describe('each format has its own variables', () => {
  test.each([
    [USER, '${env:TEAM} ${env:UNSET}|${TEAM} $TEAM', 'blue |${TEAM} $TEAM'],
    [USER, '${workspaceFolder}${/}${workspaceFolderBasename} ${workspaceFolder:shop}', '/shop/shop /shop'],
    [USER, '${userHome}${pathSeparator}${config:wiki.port}', '/home/ada/81'],
    [USER, '~/notes/~', '/home/ada/notes/~'],
    [USER, '~notes ${env:constructor}', '~notes '],
    [PORTABLE, '${TEAM} ${UNSET} ${UNSET:-x} [${EMPTY:-x}] $TEAM ${LOOP}', 'blue ${UNSET} x [] $TEAM ${TEAM}'],
    [PORTABLE, '${input:key} ${command:run}', '${input:key} ${command:run}'],
    ['/home/ada/.copilot/mcp-config.json', '${TEAM} $TEAM $UNSET', 'blue blue $UNSET'],
    ['/home/ada/.claude.json', '${UNSET:-x} ${env:TEAM}', 'x ${env:TEAM}'],
    [DESKTOP, '${TEAM} ${env:TEAM}', '${TEAM} ${env:TEAM}'],
    [CURSOR, '${env:TEAM} ${workspaceFolder} ${command:run}', 'blue /shop ${command:run}'],
    [WINDSURF, '${env:TEAM} ${userHome}', 'blue ${userHome}'],
    [GEMINI, '$TEAM ${TEAM} ${UNSET:-x} $UNSET %TEAM%', 'blue blue x $UNSET %TEAM%'],
    [CLINE, '${env:TEAM} ${env:UNSET}', 'blue ${env:UNSET}'],
  ])('%s: %s', async (path, written, expected) => {
    expect(await launchOf(path, { command: 'wiki', args: [written] })).toMatchObject({ args: [expected] });
  });
});

describe('each format has its own fields', () => {
  test.each<[string, unknown, object]>([
    [USER, { command: 'wiki', args: [8080, true] }, { transport: 'stdio', args: ['8080', 'true'], cwd: '/shop' }],
    [USER, { command: '~/bin/wiki', cwd: 'tools' }, { command: '/home/ada/bin/wiki', cwd: '/shop/tools' }],
    [
      USER,
      { command: 'wiki', envFile: '.env', env: { C: 4, PATH: '/opt' } },
      { env: { A: 'two words', C: '4', PATH: '/bin:/opt' } },
    ],
    [USER, { config: { command: 'wiki' }, version: '1' }, { command: 'wiki' }],
    [USER, { url, oauth: { clientId: 'app' } }, { transport: 'http', url, oauth: { clientId: 'app' } }],
    [USER, { Type: 'SSE', URL: ` ${url} `, headers: null }, { transport: 'sse', url }],
    [USER, { url: 'unix:///run/wiki.sock#/mcp' }, { url: 'unix:///run/wiki.sock#/mcp' }],
    [PORTABLE, { type: 'local', command: 'wiki', env: { PATH: '/opt' } }, { env: { PATH: '/opt' } }],
    [
      PORTABLE,
      { url, oauth: { scopes: 'a b', callbackPort: 81 } },
      { oauth: { scopes: ['a', 'b'], callbackPort: 81 } },
    ],
    [DESKTOP, { command: 'wiki' }, { cwd: '/home/ada' }],
    [CURSOR, { command: 'npx -y "wiki server"' }, { command: 'npx', args: ['-y', 'wiki server'] }],
    [CURSOR, { command: '/opt/my wiki/run' }, { command: '/opt/my wiki/run' }],
    [
      CURSOR,
      { url, auth: { CLIENT_ID: 'app', CLIENT_SECRET: '${env:TEAM}' } },
      { oauth: { clientId: 'app', clientSecret: 'blue' } },
    ],
    [WINDSURF, { serverUrl: url }, { transport: 'http', url }],
    [GEMINI, { httpUrl: url, url: 'https://old.test', type: 'sse' }, { transport: 'http', url }],
    [GEMINI, { command: 'wiki', env: { A: '$UNSET' } }, { env: { A: '' } }],
    [CLINE, { url, oauth: { clientId: 'saved' } }, { transport: 'sse', oauth: undefined }],
    [CLINE, { url, transportType: 'http' }, { transport: 'http' }],
    [CLINE, { transport: { type: 'streamableHttp', url }, disabled: false }, { transport: 'http', url }],
    [CODEX, `url = "${url}"\nscopes = ["a"]\noauth.client_id = "app"`, { oauth: { clientId: 'app', scopes: ['a'] } }],
    [CODEX, 'command = "wiki"\nenv_vars = [{ name = "WIKI_TOKEN" }]', { env: { WIKI_TOKEN: 'wiki-token-1' } }],
  ])('%s: %j', async (path, entry, expected) => {
    expect(await launchOf(path, entry)).toMatchObject(expected);
  });

  test('Codex takes headers from named variables and leaves out those that are not set', async () => {
    const entry = `url = "${url}"\nbearer_token_env_var = "WIKI_TOKEN"\nhttp_headers = { A = "$TEAM" }\nenv_http_headers = { B = "TEAM", C = "UNSET" }`;
    expect(await launchOf(CODEX, entry)).toHaveProperty('headers', {
      A: '$TEAM',
      B: 'blue',
      Authorization: 'Bearer wiki-token-1',
    });
  });

  test('null removes a variable, and Gemini CLI withholds inherited credentials', async () => {
    expect(await launchOf(USER, { command: 'wiki', env: { TEAM: null } })).not.toHaveProperty('env.TEAM');
    expect(await launchOf(GEMINI, { command: 'wiki' })).not.toHaveProperty('env.WIKI_TOKEN');
  });

  test('Windows ignores the letter case of variables', async () => {
    const entry = { command: 'wiki', env: { PATH: '%tools%', TEAM: '$team' } };
    const windows = {
      platform: 'win32',
      home: 'C:\\ada',
      env: { Path: 'C:\\bin', Tools: 'D:\\', Team: 'blue' },
    } as const;
    const launch = await launchOf('C:\\ada\\.gemini\\settings.json', entry, windows);
    expect(launch).toHaveProperty('env', { Path: 'D:\\', Tools: 'D:\\', Team: 'blue' });
  });
});

test.each<[string, unknown, RegExp]>([
  [USER, { command: 'wiki', envFile: 'absent.env' }, /env file \/shop\/absent\.env.*does not exist/],
  [USER, { command: '${env:UNSET}' }, /"command".*is empty/],
  [USER, { command: '${workspaceFolder:api}/run' }, /folder named "api"/],
  [USER, { command: '${config:no.such}' }, /\$\{config:no\.such\}/],
  [USER, { url: '${env:UNSET}/mcp' }, /not an address/],
  [USER, { url: 'file:///etc/passwd' }, /not an address/],
  [USER, { url, headers: { A: 'one\r\nB: two' } }, /header "A" holds a line break/],
  [CODEX, `url = "${url}"\nbearer_token_env_var = "UNSET"`, /needs the variable UNSET/],
])('a start that cannot work names its cause: %s %j', async (path, entry, message) => {
  await expect(launchOf(path, entry)).rejects.toMatchObject({
    kind: 'unavailable',
    message: expect.stringMatching(message),
  });
});
