import { describe, expect, test } from 'vitest';
import { configFiles } from '../../src/config/files';
import { FakeHost } from './fake-host';

const pathsOf = (overrides: Partial<FakeHost>): Record<string, string> =>
  Object.fromEntries(configFiles(new FakeHost({}, overrides).search).map(({ slug, path }) => [slug, path]));

describe('where files are', () => {
  test.each<[string, Partial<FakeHost>, Record<string, string>]>([
    [
      'Linux',
      {},
      {
        workspace: '/shop/.vscode/mcp.json',
        user: '/data/User/mcp.json',
        copilot: '/home/ada/.copilot/mcp-config.json',
        'claude-desktop': '/home/ada/.config/Claude/claude_desktop_config.json',
        cline: '/home/ada/.cline/data/settings/cline_mcp_settings.json',
      },
    ],
    [
      'macOS',
      { platform: 'darwin' },
      { 'claude-desktop': '/home/ada/Library/Application Support/Claude/claude_desktop_config.json' },
    ],
    [
      'Windows',
      { platform: 'win32', home: 'C:\\Users\\ada', env: { AppData: 'D:\\Roaming' } },
      {
        'claude-desktop': 'D:\\Roaming\\Claude\\claude_desktop_config.json',
        codex: 'C:\\Users\\ada\\.codex\\config.toml',
      },
    ],
    [
      'moved by variables',
      { env: { XDG_CONFIG_HOME: '/x', COPILOT_HOME: '/p', CLINE_DIR: '/l', CODEX_HOME: '/c', CLAUDE_CONFIG_DIR: '' } },
      {
        'claude-desktop': '/x/Claude/claude_desktop_config.json',
        copilot: '/p/mcp-config.json',
        cline: '/l/data/settings/cline_mcp_settings.json',
        codex: '/c/config.toml',
        'claude-code': '/home/ada/.claude.json',
      },
    ],
  ])('%s', (_title, overrides, expected) => {
    expect(pathsOf(overrides)).toMatchObject(expected);
  });

  test('a source that is switched off is not looked at', () => {
    expect(Object.values(pathsOf({ sourcesOff: ['cursor'] })).filter((path) => path.includes('cursor'))).toEqual([]);
  });

  test("with the home folder open, the user's files stay the user's", () => {
    const files = { '/home/ada/.cursor/mcp.json': { mcpServers: { wiki: { command: 'wiki' } } } };
    const host = new FakeHost(files, { folders: [{ name: 'ada', path: '/home/ada' }] });
    expect(host.servers).toMatchObject([{ key: 'cursor/wiki', scope: 'user' }]);
  });

  test('each folder and the workspace file have their own servers, also where folders share a name', () => {
    const servers = { wiki: { command: 'wiki' } };
    const folders = ['/a/api', '/b/api', '/web'].map((path) => ({ path, name: path.replace(/.*\//, '') }));
    const files = Object.fromEntries(folders.map(({ path }) => [`${path}/.vscode/mcp.json`, { servers }]));
    const workspaceFile = '/all.code-workspace';
    const host = new FakeHost(
      { ...files, [workspaceFile]: { settings: { mcp: { servers } } } },
      { folders, workspaceFile },
    );
    const keys = host.servers.map(({ key }) => key);
    expect(new Set(keys).size).toBe(4);
    expect(keys.slice(2)).toEqual(['workspace:web/wiki', 'workspace-file/wiki']);
    expect(host.servers.every(({ scope }) => scope === 'workspace')).toBe(true);
  });

  test('an additional file is read in the format it has, and is a workspace file when it lies in one', () => {
    const files = {
      '/home/ada/a.json': { servers: { a: { command: 'a' } } },
      '/shop/b.json': { mcpServers: { b: { command: 'b' } } },
      '/etc/c.toml': '[mcp_servers.c]\ncommand = "c"',
    };
    const host = new FakeHost(files, {
      additionalFiles: ['~/a.json', '/home/ada/a.json', '/shop/b.json', '/etc/c.toml', ' '],
    });
    expect(host.servers.map(({ name, scope }) => `${name} ${scope}`)).toEqual(['a user', 'b workspace', 'c user']);
  });

  test("Claude Code's servers for a project appear only in that project, however Windows spells its path", () => {
    const project = (name: string): unknown => ({ mcpServers: { [name]: { command: name } } });
    const projects = { 'C:/Work/Shop': project('here'), 'C:/Work/Other': project('elsewhere') };
    const folders = [{ name: 'shop', path: 'c:\\work\\shop' }];
    const host = new FakeHost(
      { 'C:\\ada\\.claude.json': { projects } },
      { platform: 'win32', home: 'C:\\ada', folders },
    );
    expect(host.servers).toMatchObject([{ key: 'claude-code-local/here' }]);
  });
});
