// Gathering a task's context in one box, and keeping it as a set.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { root } from '../../scripts/lib/project.mjs';
import { bodiesIn, TOKEN } from '../support/contents';
import { HAS_COPILOT } from './support/chat';
import { useEditor } from './support/editor';
import { EDITOR } from './support/launch';
import { notesServer, writeNote } from './support/servers';

const FILE = 'workspace/.vscode/mcp-context.json';
const HAS_KEYS = EDITOR.version !== '1.99';
const GUIDE = '# Guide\n\n## Backfills\n\nBackfill in batches.\n';

const editor = useEditor((profile) => {
  profile.configure({ 'mcpResources.attach.target': 'clipboard' });
  profile.write('workspace/docs/guide.md', GUIDE);
  profile.write('folder/a.txt', 'A');
  profile.write(FILE, { version: 1, sets: { 'tides and winds': { items: [{ file: 'docs/' }] } } });
  const folderServer = path.join(root, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');
  return {
    notes: notesServer(profile, 'notes', {
      'tides.txt': 'High tide.',
      'winds.txt': 'West.',
      'deploy.txt': `key=${TOKEN}`,
    }),
    folder: { command: process.execPath, args: [folderServer, path.join(profile.root, 'folder')] },
  };
});
const written = () => JSON.parse(readFileSync(path.join(editor.profile.root, FILE), 'utf8')).sets;
const input = () => editor.picker.locator('input[type=text]:visible');
const attached = async () => bodiesIn(await editor.clipboard());
const press = (key: string) => editor.page.keyboard.press(key);

async function openBox() {
  await editor.api.list('notes');
  await editor.driver.call('setClipboard', '');
  await editor.openBox('search');
}

async function collect(typed: string, row: string | RegExp = typed) {
  await editor.page.keyboard.insertText(typed);
  await editor.choice(row).waitFor();
  await (HAS_KEYS ? press('Shift+Enter') : editor.choice(row).getByRole('button', { name: 'Collect' }).click());
  await editor.picker.getByText('collected', { exact: true }).filter({ visible: true }).waitFor();
}

describe('the box', () => {
  it.runIf(HAS_KEYS)(
    'puts an exact name before a set that only contains it, and Ctrl+Enter attaches the row',
    async () => {
      await openBox();
      await editor.page.keyboard.insertText('tides');
      await expect
        .poll(() => editor.picker.locator('.label-name').allInnerTexts())
        .toEqual(['tides.txt', 'tides and winds', expect.any(String)]);
      await press('Control+Enter');
      await expect.poll(attached).toEqual(['High tide.\n']);
      await editor.picker.waitFor({ state: 'hidden' });
    },
  );

  it('collects in order and once each, lets a row be removed, saves a set and attaches all together', async () => {
    await openBox();
    for (const name of ['winds.txt', 'guide.md', 'tides.txt', 'winds.txt']) await collect(name);
    await editor.picker.getByText('attaches 3 items: winds.txt, guide.md, tides.txt.').waitFor();
    await editor.choice('tides.txt').hover();
    await editor.choice('tides.txt').getByRole('button', { name: 'Remove' }).click();
    await editor.picker.getByText('attaches 2 items').waitFor();
    await editor.picker.getByRole('button', { name: /as a Set/ }).click();
    await editor.type(/A short name/, 'task');
    await expect
      .poll(() => written().task)
      .toEqual({ items: [{ server: 'notes', uri: 'notes://winds.txt' }, { file: 'docs/guide.md' }] });
    await editor.page.locator('.notifications-toasts').getByText('your colleagues need a server named notes').waitFor();

    await editor.picker.locator('.quick-input-titlebar').getByRole('button', { name: 'Attach' }).click();
    await expect.poll(attached).toEqual(['West.\n', GUIDE]);
  });

  it.runIf(HAS_KEYS)(
    'keeps what is collected through a question that is cancelled, and takes it to Find Passages',
    async () => {
      await openBox();
      await collect('deploy.txt');
      await press('Control+Enter');
      await editor.dialog.getByRole('button', { name: 'Cancel' }).click();
      await input().fill('how to backfill');
      await editor.choice('Find Passages').click();
      await editor.choice('@workspace').filter({ hasText: 'Your files' }).click();
      await editor.picker.getByRole('button', { name: 'OK' }).click();
      await editor.choice('Backfill in batches').waitFor();
      await press('Shift+Enter');
      await editor.picker.getByText('attaches 2 items: deploy.txt, guide.md (lines 1-5).').waitFor();
      await press('Control+Enter');
      await editor.dialog.getByRole('button', { name: /^Redact/ }).click();
      await expect.poll(attached).toEqual(['key=[REDACTED GitHub token]\n', GUIDE]);
    },
  );

  it('keeps what is collected when Find Passages takes it over and loses the focus', async () => {
    await openBox();
    await collect('winds.txt');
    await editor.page.keyboard.insertText('how to backfill');
    await editor.choice('Find Passages').click();
    await editor.choice('Backfill in batches.').waitFor();
    await editor.page.locator('.part.editor').click({ position: { x: 20, y: 600 } });
    await editor.picker.getByRole('button', { name: 'Attach What Is Collected' }).click();
    await expect.poll(attached).toEqual(['West.\n']);
  });

  it('stays open when it is opened from the tree, though it lists a server of that tree again', async () => {
    await editor.expand('folder');
    await editor.row('a.txt').waitFor();
    for (const name of ['b.txt', 'c.txt', 'd.txt']) {
      editor.profile.write(`folder/${name}`, name);
      await editor.command('mcpResources.servers.focus');
      await openBox();
      await editor.row(name).waitFor();
      await editor.page.keyboard.insertText(name);
      await editor.choice(name).waitFor();
      await editor.dismissQuestions();
    }
  });
});

describe('a set', () => {
  it('takes a folder from the Explorer', async () => {
    await editor.command('workbench.view.explorer');
    await editor.page.locator('.explorer-folders-view').getByText('docs', { exact: true }).click({ button: 'right' });
    await editor.page.getByRole('menuitem', { name: /^Add to Set/ }).hover();
    await press('Enter');
    await editor.choice('New Set').click();
    await editor.type(/A short name/, 'manual');
    await expect.poll(() => written().manual).toEqual({ items: [{ file: 'docs/' }] });
  });

  it('says what is new or has changed, with a button for the difference', async () => {
    await editor.configure('mcpResources.attach.target', 'chat');
    await editor.command('mcpResources.attachSet', { name: 'manual' });
    editor.profile.write('workspace/docs/guide.md', GUIDE.replace('in batches', 'at night'));
    editor.profile.write('workspace/docs/new.md', 'New.');
    await editor.command('mcpResources.attachSet', { name: 'manual' });
    const toasts = editor.page.locator('.notifications-toasts');
    await toasts.getByText('Changed since you last attached manual: guide.md. New in its folders: new.md.').waitFor();
    await toasts.getByRole('button', { name: 'Show the Difference' }).click();
    await expect.poll(() => editor.page.locator('.part.editor').innerText()).toMatch(/in\sbatches[^]*at\snight/);
  });

  it('is saved as one Markdown file', async () => {
    await editor.showTree();
    await editor.chooseFromMenu('manual', 'Save As');
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    const saved = () => readFileSync(path.join(editor.profile.workspace, 'manual.md'), 'utf8');
    await expect.poll(saved).toMatch(/^# manual\n\n## guide\.md\n\n```text\n\[MCP resource[^]*## new\.md/);
  });

  it('is made of several rows of the Attachments view', async () => {
    await editor.configure('mcpResources.attach.target', 'chat');
    for (const name of ['ebb.txt', 'flood.txt']) {
      writeNote(editor.profile, 'notes', name, name);
      await editor.command('mcpResources.attach', { server: 'notes', uri: `notes://${name}` });
    }
    await editor.command('mcpResources.attachments.focus');
    const row = (name: string) => editor.page.locator('.part.sidebar .pane').last().getByRole('treeitem', { name });
    await row('ebb.txt').click();
    await row('flood.txt').click({ modifiers: ['ControlOrMeta'] });
    await row('flood.txt')
      .getByRole('button', { name: /^Save as Set/ })
      .click();
    await editor.type(/A short name/, 'both');
    await expect
      .poll(() => written().both?.items.map(({ uri }) => uri))
      .toEqual(['notes://ebb.txt', 'notes://flood.txt']);
  });
});

it.runIf(HAS_COPILOT)('typing goes on in the box after a row’s paperclip has given chat the focus', async () => {
  await editor.configure('mcpResources.attach.target', 'chat');
  await openBox();
  await editor.page.keyboard.insertText('winds.txt');
  await editor.choice('winds.txt').hover();
  await editor.choice('winds.txt').getByRole('button', { name: 'Attach' }).click();
  await editor.page.locator('.chat-attached-context-attachment').getByText('winds.txt').waitFor();
  await expect(input().and(editor.page.locator(':focus')).waitFor()).resolves.toBeUndefined();
});
