// Each command that no other file runs, once, as a user runs it.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { signInGuard, startAuthorizationServer } from '../mcp/authorization-server';
import { startWireServer } from '../support/wire-server';
import { useEditor } from './support/editor';
import { EDITOR } from './support/launch';
import { journal, notesServer, writeNote } from './support/servers';

let userServers: object;
const editor = useEditor((profile) => {
  userServers = {
    notes: notesServer(profile, 'notes', {
      'tides.txt': 'High tide at noon.\nLow tide at six.',
      'berths.txt': 'Berth four is free at noon.',
      'app.env': 'DB_PASSWORD=Wq81kLm3zz',
    }),
  };
  return userServers;
});
const run = (name: string, ...args: unknown[]) => editor.command(`mcpResources.${name}`, ...args);
const shown = () => editor.page.locator('.part.editor').innerText();
const stateOf = async (name: string) => (await editor.api.servers()).find((server) => server.name === name)?.state;

/** Runs a command that asks one question. */
async function answering(name: string, choice: string | RegExp) {
  const done = run(name);
  await editor.choice(choice).click();
  await done;
}

async function preview(name: string) {
  await run('open', { server: 'notes', uri: `notes://${name}` });
  await editor.expectPreview(`notes://${name}`);
}

async function saved(command: string, name: string) {
  const file = path.join(editor.profile.workspace, name);
  const done = run(command);
  await expect.poll(() => editor.picker.locator('input:visible').first().inputValue()).toBe(file);
  await editor.picker.getByRole('button', { name: 'OK' }).click();
  await done;
  return readFileSync(file, 'utf8');
}

// With the clipboard as its target, Attach needs no chat.
beforeAll(() => editor.configure('mcpResources.attach.target', 'clipboard'));

describe('a resource', () => {
  it.each([
    ['copyUri', /^notes:\/\/tides\.txt$/],
    ['attach', /^\[MCP resource .* part=whole\nHigh tide/],
  ])('%s fills the clipboard', async (command, expected) => {
    await preview('tides.txt');
    await editor.driver.call('setClipboard', '');
    await run(command, 'editor');
    expect(await editor.clipboard()).toMatch(expected);
  });

  it('gives the lines that are chosen', async () => {
    await preview('tides.txt');
    const done = run('attachPart');
    await editor.choice('A range of lines').click();
    await editor.type(/Line numbers/, '2');
    await done;
    expect(await editor.clipboard()).toMatch(/part="line 2 of 2"\nLow tide at six\.\n\[end/);
  });

  it('gives the lines that match an expression, also after going back from another way', async () => {
    await preview('tides.txt');
    const done = run('attachPart');
    await editor.choice('A range of lines').click();
    await editor.picker.getByRole('button', { name: /^Back/ }).click();
    await editor.choice('Lines that match').click();
    await editor.picker.getByText('The lines that match').waitFor();
    await editor.picker.locator('input[type=text]:visible').fill('^high');
    await editor.picker.getByText('No line matches.').waitFor();
    await editor.picker.getByLabel('Use Regular Expression').click();
    await editor.picker.getByText(/^1 line, ~/).waitFor();
    await editor.picker.locator('input[type=text]:visible').press('Enter');
    await done;
    expect(await editor.clipboard()).toMatch(/part="line 1 of 2"\nHigh tide at noon\.\n\[end/);
  });

  it('gives the lines that match a text when Enter comes before their count', async () => {
    await preview('tides.txt');
    await editor.driver.call('setClipboard', '');
    const done = run('attachPart');
    await editor.choice('Lines that match').click();
    await editor.picker.getByText('The lines that match').waitFor();
    await editor.page.keyboard.type('high\n');
    await done;
    expect(await editor.clipboard()).toMatch(/part="line 1 of 2"\nHigh tide at noon\.\n\[end/);
  });

  it('is saved under its own name', async () => {
    await preview('berths.txt');
    expect(await saved('saveAs', 'berths.txt')).toBe('Berth four is free at noon.');
  });

  it('opens in a text tab only redacted, and leaves it when its server is blocked', async () => {
    await preview('app.env');
    await editor.preview.getByRole('button', { name: 'Open in Editor' }).click();
    await expect.poll(shown).toMatch(/app \(redacted\)\s*\.env[^]*DB_PASSWORD=\[REDACTED/);
    onTestFinished(async () => void (await editor.configure('mcpResources.attach.blockedServers')));
    await editor.configure('mcpResources.attach.blockedServers', ['notes']);
    await expect.poll(shown).not.toContain('DB_PASSWORD');

    await editor.command('workbench.action.closeAllEditors');
    await preview('tides.txt');
    await editor.preview.getByRole('button', { name: 'Refresh' }).waitFor();
    expect(await editor.preview.getByRole('button', { name: 'Open in Editor' }).count()).toBe(0);
  });

  it('keeps its tab when asked to', async () => {
    await preview('tides.txt');
    await run('keepOpen');
    await run('open', { server: 'notes', uri: 'notes://berths.txt' });
    await expect.poll(() => editor.page.locator('.part.editor .tab').count()).toBe(2);
  });

  it('is compared with another, and the difference is attached', async () => {
    await preview('tides.txt');
    const done = run('compare');
    await editor.choice('Another resource').click();
    await editor.choice('berths.txt').click();
    await done;
    await editor.page
      .locator('.part.editor')
      .getByRole('button', { name: /^Attach/ })
      .waitFor();
    await run('attach', 'editor');
    expect(await editor.clipboard()).toMatch(/before_uri="notes:\/\/tides\.txt"[^]*^-High tide[^]*^\+Berth four/m);
  });

  it('is pinned, attached with the pins, marked when it changes, and unpinned', async () => {
    await editor.showTree();
    await preview('berths.txt');
    await run('pin');
    await editor.row('Pinned').waitFor();
    await editor.driver.call('setClipboard', '');
    await editor.clickRowAction('Pinned', 'Attach');
    await expect.poll(() => editor.clipboard()).toContain('Berth four');
    await editor.command('workbench.action.closeAllEditors');
    await expect.poll(() => editor.row('berths.txt').innerText()).toContain('following');
    writeNote(editor.profile, 'notes', 'berths.txt', 'Berth five');
    await expect.poll(() => editor.row('berths.txt').innerText()).toContain('changed');
    await run('unpin', { server: 'notes', uri: 'notes://berths.txt' });
    await editor.row('Pinned').waitFor({ state: 'detached' });
  });

  it('has a menu of eight entries', async () => {
    await editor.expand('notes');
    await editor.row('tides.txt').click({ button: 'right' });
    await expect
      .poll(() => editor.page.locator('.monaco-menu .action-label:not(.separator)').allInnerTexts())
      .toEqual(['Attach', 'Attach To…', 'Attach a Part…', 'Compare…', 'Add to Set…', 'Pin', 'Copy URI', 'Save As…']);
    await editor.page.keyboard.press('Escape');
  });
});

async function withServer(name: string, launch: object) {
  editor.profile.setUserServers({ ...userServers, [name]: { url: (launch as { url: string }).url } });
  onTestFinished(() => editor.profile.setUserServers(userServers));
  await expect.poll(() => stateOf(name)).toBe('stopped');
}

describe('a server', () => {
  const starts = () => journal(editor.profile, 'notes').filter((line) => line === 'started').length;

  it('is connected, restarted and listed again', async () => {
    await run('disconnect', { server: 'notes' });
    await run('connect', { server: 'notes' });
    const before = starts();
    await answering('restart', 'notes');
    expect([await stateOf('notes'), starts()]).toEqual(['connected', before + 1]);

    const texts: Record<string, string> = { 'x://first': '' };
    const quiet = await startWireServer({ wire: 'http', era: 'legacy', texts, capabilities: { resources: {} } });
    await withServer('quiet', quiet.launch);
    await editor.expand('quiet');
    await expect.poll(() => editor.row('quiet').innerText()).toContain('1 resource');
    texts['x://second'] = '';
    await run('refresh');
    await expect.poll(() => editor.row('quiet').innerText()).toContain('2 resources');
  });

  it('is opened and closed to agents', async () => {
    await editor.showTree();
    await answering('allowAgents', 'notes');
    await expect.poll(() => editor.row('notes').innerText()).toContain('open to agents');
    await answering('disallowAgents', 'notes');
    await expect.poll(() => editor.row('notes').innerText()).not.toContain('open to agents');
  });

  // On a desktop the browser is out of the test's reach, and code-server 4.114 drops the path of a loopback address.
  it.runIf(EDITOR.inBrowser && EDITOR.version !== '1.114')(
    'is signed in to in the browser, and signed out of',
    async () => {
      const authority = await startAuthorizationServer();
      const { launch } = await startWireServer({
        wire: 'http',
        era: 'modern',
        texts: { 'doc://a': 'A' },
        intercept: signInGuard(authority),
      });
      await withServer('guarded', launch);
      await expect(editor.api.list('guarded')).rejects.toMatchObject({ kind: 'denied' });
      // The editor under test forwards no ports, so the test follows the browser's way to each port itself.
      const direct = (url: string) => url.replace(/^.*?\/proxy\/(\d+)/, 'http://127.0.0.1:$1');
      await editor.page.context().route(/\/authorize\?/, async (route) => {
        const { headers } = await fetch(direct(route.request().url()), { redirect: 'manual' });
        await route.fulfill({ body: await (await fetch(direct(headers.get('location')!))).text() });
      });
      await answering('signIn', 'guarded');
      await editor.page.bringToFront();
      expect(await editor.readText('guarded', 'doc://a')).toBe('A');
      await answering('signOut', 'guarded');
      await expect(editor.api.list('guarded')).rejects.toMatchObject({ kind: 'denied' });
    },
  );

  it('of the workspace asks again once approvals are forgotten', async () => {
    editor.profile.write('workspace/.vscode/mcp.json', {
      servers: { team: notesServer(editor.profile, 'team', { 'a.txt': 'A' }) },
    });
    await expect.poll(() => stateOf('team')).toBe('stopped');
    for (let round = 0; round < 2; round++) {
      const listing = editor.api.list('team');
      await editor.dialog.getByRole('button', { name: 'Start' }).click();
      await listing;
      await run('forgetApprovals');
      await expect.poll(() => stateOf('team')).toBe('stopped');
    }
  });

  it('that comes with the extension opens its welcome page, brings a set, and can be removed', async () => {
    await editor.showTree();
    await run('trySample');
    await editor.row('failed-release').waitFor();
    await editor.expectPreview('Welcome to the sample server');
    await editor.preview.getByText('database schema').click();
    await editor.expectPreview('CREATE TABLE products');
    await run('removeSample');
    await editor.row('failed-release').waitFor({ state: 'detached' });
    expect(await stateOf('sample')).toBeUndefined();
  });
});

describe('the view', () => {
  it('opens the manual, with its picture', async () => {
    await run('openManual');
    await editor.expectPreview('The manual of MCP Resource Browser');
    const width = () => editor.preview.locator('img').evaluate((image: HTMLImageElement) => image.naturalWidth);
    await expect.poll(width).toBeGreaterThan(0);
  });

  it.each([
    ['sort', 'Priority', 'tree.sortBy', 'priority'],
    ['filterByAudience', 'for the assistant', 'tree.audience', 'assistant'],
  ])('%s changes its setting', async (command, choice, key, value) => {
    onTestFinished(async () => void (await editor.configure(`mcpResources.${key}`)));
    await answering(command, choice);
    expect(await editor.driver.call('setting', `mcpResources.${key}`)).toBe(value);
  });

  it('shows and exports the trace', async () => {
    writeNote(editor.profile, 'notes', 'traced.txt', 'Not for the trace.');
    await editor.readText('notes', 'notes://traced.txt');
    await run('showTrace');
    await expect.poll(() => editor.page.locator('.part.panel').innerText()).toContain('"server"');
    await editor.command('workbench.action.closePanel');
    const trace = await saved('exportTrace', 'mcp-trace.jsonl');
    expect(trace).toContain('"method":"resources/read"');
    expect(trace).not.toMatch(/traced\.txt|Not for the trace/);
  });
});
