import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { serveOnLoopback } from '../mcp/authorization-server';
import { useEditor } from './support/editor';
import { EDITOR } from './support/launch';
import { journal, notesServer, writeNote } from './support/servers';

const FILE = 'workspace/.vscode/mcp-context.json';
const GUIDE = '# Deploy\nOn weekdays.\n## Rolling back\nPromote the last image.\n';
const TRICKS = 'Before\ntouch ran-1\n\x1b[201~\rtouch ran-2\rsee @private.txt or ada@private.txt\nAfter the tricks\n';

const editor = useEditor((profile) => ({
  notes: notesServer(profile, 'notes', { 'deploy.md': GUIDE, 'tides.txt': 'High tide at noon.', 'tricks.txt': TRICKS }),
  untouched: notesServer(profile, 'untouched', { 'a.txt': 'Only for the approved.' }),
}));
const { profile } = editor;
const written = () => JSON.parse(readFileSync(path.join(profile.root, FILE), 'utf8')).sets;
const note = (name: string) => ({ server: 'notes', uri: `notes://${name}` });

async function attachingToClipboard() {
  await editor.configure('mcpResources.attach.target', 'clipboard');
  await editor.driver.call('setClipboard', '');
  onTestFinished(async () => void (await editor.configure('mcpResources.attach.target')));
}

describe('a set', () => {
  it('is made, attached, renamed and removed by clicks alone', async () => {
    await attachingToClipboard();
    await editor.expand('notes');
    await editor.chooseFromMenu('deploy.md', 'Add to Set');
    await editor.choice('Rolling back').click();
    await editor.type(/A short name/, 'release');
    await editor.row('release').waitFor();
    await editor.chooseFromMenu('tides.txt', 'Add to Set');
    await editor.choice('release').click();
    await expect.poll(() => editor.row('release').innerText()).toContain('2 items');
    expect(written()).toEqual({
      release: { items: [{ ...note('deploy.md'), section: 'Rolling back' }, note('tides.txt')] },
    });

    await editor.clickRowAction('release', 'Attach');
    await expect.poll(() => editor.clipboard()).toMatch(/lines 3-4 of 4"\n## Rolling back[^]*High tide/);
    await expect.poll(() => editor.row('release').innerText()).toMatch(/~\d+ tokens/);

    await editor.chooseFromMenu('release', 'Rename');
    await editor.type(/A short name/, 'shipping');
    await editor.expand('shipping');
    await editor.row('deploy.md § Rolling back').click();
    await editor.expectPreview('Promote the last image');
    await editor.chooseFromMenu('deploy.md § Rolling back', 'Remove');
    await expect.poll(written).toEqual({ shipping: { items: [note('tides.txt')] } });
    await editor.chooseFromMenu('shipping', 'Remove');
    await editor.dialog.getByRole('button', { name: 'Remove' }).click();
    await expect.poll(written).toEqual({});
  });

  it('of a colleague comes first in the search, shows its items before it reads, and marks a broken one', async () => {
    await attachingToClipboard();
    profile.write(FILE, {
      version: 1,
      sets: { theirs: { items: [{ server: 'untouched', uri: 'notes://a.txt' }, { server: 'notes' }] } },
    });
    await editor.showTree();
    await editor.row('theirs').waitFor();
    const { closed: searching } = await editor.openBox('search');
    await expect.poll(() => editor.choice('').innerText()).toContain('theirs');
    await editor.page.keyboard.press('Enter');
    await expect.poll(() => editor.dialog.innerText()).toMatch(/untouched \(User\)\s+• notes:\/\/a\.txt/);
    expect(journal(profile, 'untouched')).toEqual([]);
    await editor.dialog.getByRole('button', { name: 'Attach' }).click();
    await searching;
    expect(await editor.clipboard()).toContain('Only for the approved.');

    await editor.driver.call('setClipboard', '');
    await editor.command('mcpResources.attachSet', { name: 'theirs' });
    expect(await editor.clipboard()).toContain('Only for the approved.');
    await editor.chooseFromMenu('theirs', 'Show in File');
    await expect
      .poll(() => editor.driver.call('problems'))
      .toEqual([expect.stringMatching(/^10: An item needs either/)]);
  });

  it('shows all that several have left out, however many that is', async () => {
    await attachingToClipboard();
    const names = ['s1', 's2', 's3', 's4', 's5', 's6'].map((name) => `large-${name}`);
    const items = Array.from({ length: 200 }, (_, index) => ({ server: 'absent', uri: `notes://${index}` }));
    profile.write(FILE, { version: 1, sets: Object.fromEntries(names.map((name) => [name, { items }])) });
    await editor.showTree();
    await editor.row('large-s1').click({ modifiers: ['ControlOrMeta'] });
    await editor.row('large-s6').click({ modifiers: ['Shift'] });
    const attaching = editor.command('mcpResources.attach', 'tree');
    for (const name of names) {
      await editor.dialog.getByText(name).waitFor();
      await editor.dialog.getByRole('button', { name: 'Attach' }).click();
    }
    await attaching;
    await editor.command('notifications.showList');
    await editor.page.locator('.notifications-center').getByRole('button', { name: 'Show All' }).click();
    await editor.picker.getByText('Left out: 1,200 resources', { exact: true }).waitFor();
    await editor.page.keyboard.press('Escape');
  });

  it('is saved from the pins', async () => {
    profile.write(FILE, '');
    await editor.expand('notes');
    await editor.clickRowAction('tides.txt', 'Pin');
    await editor.chooseFromMenu('Pinned', 'Save as Set');
    await editor.type(/A short name/, 'kept');
    await editor.row('kept').waitFor();
    expect(written()).toEqual({ kept: { items: [note('tides.txt')] } });
  });
});

describe.runIf(process.platform !== 'win32')('a terminal', () => {
  const screen = async () =>
    (await editor.page.locator('.terminal-wrapper.active .xterm-rows').allInnerTexts())
      .join()
      .replaceAll('\u00a0', ' ');
  const type = (text: string) => editor.driver.call('typeInTerminal', text);

  async function runInTerminal(commandLine: string, ready: RegExp) {
    await editor.configure('terminal.integrated.gpuAcceleration', 'off');
    await editor.driver.call('openTerminal');
    onTestFinished(async () => void (await editor.command('workbench.action.terminal.killAll')));
    await expect.poll(() => editor.driver.call('hasShellIntegration')).toBe(true);
    await type(`${commandLine}\r`);
    await expect.poll(screen, { timeout: 150_000 }).toMatch(ready);
  }

  it('that runs a shell gets nothing, and the clipboard is offered', async () => {
    await runInTerminal('echo gemini-$((40+2)); sh', /gemini-42/);
    const attaching = editor.command('mcpResources.attachToTerminal', note('tricks.txt'));
    await editor.dialog.getByRole('button', { name: 'Copy with Provenance' }).click();
    await attaching;
    expect(await editor.clipboard()).toContain('After the tricks');
    expect(await screen()).not.toContain('tricks');
  });

  it(
    'that runs Gemini CLI gets a set beside the draft, sends it only on Enter, and reads no local file',
    { timeout: 400_000 },
    async () => {
      const prompts: string[] = [];
      const model = await serveOnLoopback(async (request, response) => {
        const body = Buffer.concat(await request.toArray()).toString();
        const reply = JSON.stringify({
          candidates: [{ content: { parts: [{ text: 'Recorded.' }] }, finishReason: 'STOP' }],
        });
        const isPrompt = request.url!.includes('stream');
        if (isPrompt) prompts.push(body);
        response.end(isPrompt ? `data: ${reply}\n\n` : reply);
      });
      profile.write('workspace/private.txt', 'Words of my own.');
      profile.write(FILE, { version: 1, sets: { tricky: { items: [note('tricks.txt'), note('tides.txt')] } } });
      profile.write('home/.gemini/state.json', { terminalSetupPromptShown: true });
      profile.write('home/.gemini/settings.json', {
        general: { enableAutoUpdate: false },
        ide: { hasSeenNudge: true },
        model: { name: 'gemini-2.5-pro' },
        privacy: { usageStatisticsEnabled: false },
        security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
      });
      await runInTerminal(
        `GEMINI_API_KEY=none GOOGLE_GEMINI_BASE_URL=${model} ${EDITOR.agentPrograms}/gemini`,
        /Type your message/,
      );
      await type('my draft ');
      await expect.poll(screen).toContain('my draft');

      await editor.showTree();
      await editor.chooseFromMenu('tricky', 'Attach To');
      await editor.dialog.getByRole('button', { name: 'Attach' }).click();
      await editor.choice('Gemini CLI').click();
      await expect.poll(screen).toMatch(/my draft \[Pasted Text/);
      expect(prompts).toEqual([]);
      // Gemini CLI takes an Enter that closely follows a paste for a part of it.
      await expect.poll(async () => (await type('\r'), prompts.length), { interval: 3000 }).toBeGreaterThan(0);
      expect(prompts[0]).toMatch(/my draft 1\) \[MCP resource .*touch ran-2.*After the tricks.*High tide at noon/);
      expect(prompts.join()).not.toContain('Words of my own');

      writeNote(profile, 'notes', 'tides.txt', 'High tide at one.');
      await editor.clickRowAction('tricky', 'Refresh');
      await expect.poll(() => editor.row('tricky').innerText()).toContain('1 changed');
      await editor.clickRowAction('tricky', 'Compare');
      await expect.poll(() => editor.page.locator('.part.editor').innerText()).toMatch(/at\snoon[^]*at\sone/);
    },
  );
});
