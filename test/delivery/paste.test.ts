import { spawnSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { altered } from '../../src/delivery/changes';
import { bracketedPaste, forPasting, pasteAlterations, PasteMode } from '../../src/delivery/terminal/paste';
import { agentOfCommandLine, agentOfProcess } from '../../src/delivery/terminal/terminal-agents';
import { type Envelope, joined } from '../../src/delivery/envelope';
import { SEED } from '../support/contents';

const agent = (line: string) => agentOfCommandLine(line, 'linux')!;

test.each([
  ['claude', 'Claude Code'],
  ['  ~/.local/bin/claude --model opus "fix this; then that"', 'Claude Code'],
  ['npx -y @anthropic-ai/claude-code@latest', 'Claude Code'],
  ['cd api && DEBUG=1 codex resume', 'Codex'],
  ['"/opt/my tools/gemini" --yolo', 'Gemini CLI'],
  ['pnpm dlx @github/copilot', 'Copilot CLI'],
  ['bunx opencode-ai', 'OpenCode'],
  ['vim claude', undefined],
  ['echo codex', undefined],
  ['npm install -g @openai/codex', undefined],
  ['claude-monitor', undefined],
  ['claude -p "summarise"', undefined],
  ['codex exec tidy', undefined],
  ['codex --version', undefined],
  ['codex; sh', undefined],
  ['gemini || bash', undefined],
  ['cat notes | gemini', undefined],
  ['codex &', undefined],
])('the line %j leaves %s in the foreground', (line, name) => {
  expect(agentOfCommandLine(line, 'linux')?.name).toBe(name);
});

test('a Windows path and the call operator are understood', () => {
  expect(agentOfCommandLine(String.raw`& "C:\Program Files\nodejs\codex.cmd"`, 'win32')?.name).toBe('Codex');
});

test.each([
  ['node /usr/lib/node_modules/@google/gemini-cli/bundle/index.js', 'Gemini CLI'],
  ['/usr/bin/node --max-old-space-size=8000 /home/ada/.npm/_npx/1f/node_modules/.bin/gemini', 'Gemini CLI'],
  ['node /Users/ada/Library/Application Support/fnm/bin/codex', 'Codex'],
  ['claude', 'Claude Code'],
  ['/usr/bin/less /usr/bin/claude', undefined],
  ['/usr/bin/vim notes/claude', undefined],
  ['-bash', undefined],
])('the process %j is %s', (line, name) => {
  expect(agentOfProcess(line)?.name).toBe(name);
});

test.each([
  ['codex', 'see @notes.txt, @Override, ada@example.com @ noon'],
  ['claude', String.raw`see \@notes.txt, \@Override, ada@example.com @ noon`],
  ['gemini', String.raw`see \@notes.txt, \@Override, ada\@example.com @ noon`],
])('for %s, only an @ that could read a file is altered', async (line, expected) => {
  const text = 'see @notes.txt, @Override, ada@example.com @ noon';
  expect(await altered(text, pasteAlterations(agent(line)))).toEqual({
    text: expected,
    changes: expected === text ? [] : [agent(line).mention],
  });
});

test.each([
  ['codex', '$\\release costs $5\tor ${x}', ['dollar-signs']],
  ['claude', '$release costs $5    or ${x}', ['tabs']],
  ['gemini', '$release costs $5\tor ${x}', []],
])('%s gets no name of a skill, and no tab that it would replace unsaid', async (line, text, changes) => {
  expect(await altered('$release costs $5\tor ${x}', pasteAlterations(agent(line)))).toEqual({ text, changes });
});

test.skipIf(process.platform === 'win32').each(['', 'ls ', '# '])(
  'a shell runs no line of a paste that follows %j',
  (draft) => {
    const item = { opening: '[MCP resource] uri="$(echo ran)"', body: 'echo ran', closing: '[end]' } as Envelope;
    const paste = joined(forPasting([{ ...item, body: '' }, item], agent('gemini')));
    for (const script of [draft + paste, `{ ${draft}${paste}\n}`]) {
      const { stdout, stderr } = spawnSync('bash', ['-c', script], { encoding: 'utf8' });
      expect([stdout, stderr]).toEqual(['', expect.stringContaining('syntax error')]);
    }
  },
);

test('no content can end the paste or press a key, and what is altered is named', async () => {
  const pieces = fc.constantFrom('\x1b[201~', '\x9b201~', '\x1b', '\r', '\r\n', '\x03', '\x7f', '\n', '\t', 'a');
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(pieces, fc.string({ unit: 'binary' }))), async (parts) => {
      const { text, changes } = await altered(parts.join(''), pasteAlterations(agent('codex')));
      expect(text).not.toMatch(/[^\P{Cc}\t\n]/u);
      expect(bracketedPaste(text)).toBe(`\x1b[200~${text}\x1b[201~`);
      expect(changes.length > 0).toBe(text !== parts.join(''));
    }),
    SEED,
  );
});

test('the paste mode follows the output, however it is cut into pieces', () => {
  const mode = new PasteMode();
  const after = (...pieces: string[]) => (pieces.forEach((piece) => mode.see(piece)), mode.isOn);
  expect([after('Starting'), after('\x1b[?20', '04h> '), after('x'.repeat(99)), after('\x1b[?25;2004l')]).toEqual([
    false,
    true,
    true,
    false,
  ]);
});
