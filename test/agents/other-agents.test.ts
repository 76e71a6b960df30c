import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { inputsAdvice, type Installation, type Served, setupFor, writeLauncher } from '../../src/agents/other-agents';
import { SEED } from '../support/contents';

const set = (name: string): Served => ({ kind: 'set', name, reference: name, workspace: '/my shop' });
const installed = (more: Partial<Installation> = {}): Installation => ({
  program: '/extension/cli.js',
  runtime: process.execPath,
  editorFolder: '/User',
  storage: '/storage',
  platform: 'linux',
  ...more,
});
const onPosix = test.skipIf(process.platform === 'win32');

onPosix('any name reaches the client as one word', () => {
  const names = fc
    .array(fc.constantFrom(...'a -\'"$`;&|*\\\n!~é', '$(id)'), { minLength: 1 })
    .map((parts) => parts.join(''));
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
    String.raw`claude mcp add resources-ada-s-set --env ELECTRON_RUN_AS_NODE=1 '--' 'C:\VS Code\Code.exe' LAUNCHER serve '--set=Ada’’s $set' '--workspace=/my shop'`,
  );
});

test('the advice on inputs names their variables, and where they go', () => {
  expect(inputsAdvice('Codex', ['db-secret', 'team'])).toBe(
    'Put --env MCP_INPUT_DB_SECRET=VALUE --env MCP_INPUT_TEAM=VALUE before the lone -- of the line.',
  );
  expect(inputsAdvice('Any other client', ['db-secret'])).toBe('Set MCP_INPUT_DB_SECRET under "env".');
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
