import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { parse as parseToml } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import {
  describeSetup,
  type Installation,
  type Served,
  setupFor,
  variablesFor,
  writeLauncher,
} from '../../src/agents/other-agents';
import { SEED } from '../support/contents';

const set = (name: string, variables: string[] = []): Served => ({
  kind: 'set',
  name,
  reference: name,
  workspace: '/my shop',
  variables,
});
const installed = (more: Partial<Installation> = {}): Installation => ({
  program: '/extension/cli.js',
  runtime: process.execPath,
  editorFolder: '/User',
  storage: '/storage',
  platform: 'linux',
  ...more,
});
const onPosix = test.skipIf(process.platform === 'win32');

const names = fc
  .array(fc.constantFrom(...'a -\'"$`;&|*\\\n!~é', '$(id)'), { minLength: 1 })
  .map((parts) => parts.join(''));

onPosix('any name reaches the client as one word', () => {
  fc.assert(
    fc.property(names, (name) => {
      const script = `codex() { printf '%s\\0' "$@"; }\n${setupFor('Codex', set(name), installed())}`;
      const words = execFileSync('sh', ['-c', script], { encoding: 'utf8' }).split('\0');
      expect(words.slice(3, -1)).toEqual([
        '--',
        '/storage/mcp-resources',
        'serve',
        `--set=${name}`,
        '--workspace=/my shop',
      ]);
    }),
    { ...SEED, numRuns: 30 },
  );
});

test('on Windows the line is for PowerShell, and starts the editor as Node', () => {
  const windows = installed({ platform: 'win32', runtime: String.raw`C:\VS Code\Code.exe` });
  expect(setupFor('Claude Code', set('Ada’s $set'), windows).replace(/\S*mcp-resources\.cjs'/, 'LAUNCHER')).toBe(
    String.raw`claude mcp add resources-ada-s-set --env ELECTRON_RUN_AS_NODE=1 --scope local '--' 'C:\VS Code\Code.exe' LAUNCHER serve '--set=Ada’’s $set' '--workspace=/my shop'`,
  );
});

test('a client passes on the variables of the servers, of their inputs and of the proxy, and no other', () => {
  const servers = [{ variables: ['SHOP_DSN', 'a b'], inputIds: ['db-secret'] }, { variables: ['SHOP_DSN'] }];
  const variables = variablesFor(servers, { https_proxy: 'http://proxy', GITHUB_TOKEN: 'x' });
  expect(variables).toEqual(['SHOP_DSN', 'MCP_INPUT_DB_SECRET', 'https_proxy']);
  expect(setupFor('Gemini CLI', set('a', ['SHOP_DSN']), installed())).toContain(
    " --env 'SHOP_DSN=$SHOP_DSN' --scope user ",
  );
  expect(describeSetup('Codex', set('a', ['SHOP_DSN']))).toMatch(
    /^It holds in all your projects\. Codex will pass on SHOP_DSN /,
  );
});

onPosix('any name reaches the table that the line adds to the file of Codex', () => {
  const home = mkdtempSync(join(tmpdir(), 'codex '));
  onTestFinished(() => rmSync(home, { recursive: true }));
  fc.assert(
    fc.property(names, (name) => {
      writeFileSync(join(home, 'config.toml'), 'model = "a"');
      const line = setupFor('Codex', set(name, ['SHOP_DSN']), installed());
      execFileSync('sh', ['-c', `codex() { true; }\n${line}`], { env: { ...process.env, CODEX_HOME: home } });
      const { model, mcp_servers } = parseToml(readFileSync(join(home, 'config.toml'), 'utf8'));
      expect([model, ...Object.values(mcp_servers)]).toEqual([
        'a',
        {
          command: '/storage/mcp-resources',
          args: ['serve', `--set=${name}`, '--workspace=/my shop'],
          env_vars: ['SHOP_DSN'],
        },
      ]);
    }),
    { ...SEED, numRuns: 30 },
  );
});

onPosix('what a client was given leads to the new version after an update', async () => {
  const storage = mkdtempSync(join(tmpdir(), "it's here "));
  onTestFinished(() => rmSync(storage, { recursive: true }));
  const { command, args } = JSON.parse(setupFor('Any other client', set('a'), installed({ storage }))).mcpServers[
    'resources-a'
  ];
  for (const version of ['1', '2']) {
    const program = join(storage, `${version}.js`);
    writeFileSync(program, `console.log(${version}, process.argv[2], process.env.MCP_RESOURCES_EDITOR_FOLDER)`);
    await writeLauncher(installed({ storage, program }));
    expect(execFileSync(command, args, { encoding: 'utf8', env: {} })).toBe(`${version} serve /User\n`);
  }
});
