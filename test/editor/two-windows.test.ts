// In a browser, each window has its own copy of the editor's secret storage.
import fs from 'node:fs';
import path from 'node:path';
import { expect, it, vi } from 'vitest';
import { signInGuard, startAuthorizationServer } from '../mcp/authorization-server';
import { startWireServer } from '../support/wire-server';
import { Driver } from './support/driver';
import { useEditor } from './support/editor';
import { EDITOR, PATIENTLY } from './support/launch';
import { notesServer } from './support/servers';

const editor = useEditor(() => ({}));

/** The second window takes the usual socket, so that of the first is moved. */
async function twoWindows() {
  await editor.api.servers();
  const first = new Driver(fs.mkdtempSync(path.join(editor.profile.root, 'first-')));
  fs.renameSync(editor.driver.socketPath, first.socketPath);
  await editor.page.evaluate(() => void window.open(location.href, '_blank', 'noopener'));
  await vi.waitFor(() => editor.api.servers(), PATIENTLY);
  await editor.page.bringToFront();
  return { first, second: editor.driver };
}

// code-server 4.114 drops the path of a loopback address.
it.runIf(EDITOR.inBrowser && EDITOR.version !== '1.114')(
  'two windows share a sign-in, its renewal, a key and Sign Out',
  async () => {
    const authority = await startAuthorizationServer();
    const { launch } = await startWireServer({
      wire: 'http',
      era: 'modern',
      texts: { 'doc://a': 'A' },
      intercept: signInGuard(authority),
    });
    editor.profile.setUserServers({ guarded: launch });
    const { first, second } = await twoWindows();
    const read = async ({ api }: Driver, server = 'guarded', uri = 'doc://a') =>
      (await api.read(server, uri, { refresh: true })).items[0].text;
    const run = async (name: string) => {
      const done = first.call('command', `mcpResources.${name}`);
      await editor.choice('guarded').click();
      await done;
    };

    const adding = first.call('command', 'mcpResources.addServer');
    const entry = { ...notesServer(editor.profile, 'keyed', { 'a.txt': 'Keyed' }), env: { API_KEY: 'open-sesame' } };
    await editor.type(/The command that starts/, JSON.stringify({ keyed: entry }));
    await editor.type('A name for the server', 'keyed');
    await editor.choice('for you').click();
    await adding;
    await expect.poll(async () => (await second.api.servers()).length).toBe(2);
    expect(await read(second, 'keyed', 'notes://a.txt')).toBe('Keyed');

    await expect(read(second)).rejects.toMatchObject({ kind: 'denied' });
    // The editor under test forwards no ports, so the test follows the browser's way to each port itself.
    const direct = (url: string) => url.replace(/^.*?\/proxy\/(\d+)/, 'http://127.0.0.1:$1');
    await editor.page.context().route(/\/authorize\?/, async (route) => {
      const { headers } = await fetch(direct(route.request().url()), { redirect: 'manual' });
      await route.fulfill({ body: await (await fetch(direct(headers.get('location')!))).text() });
    });
    await run('signIn');
    await editor.page.bringToFront();
    expect(await read(second)).toBe('A');

    authority.accessTokens.clear();
    expect(await Promise.all([read(first), read(second)])).toEqual(['A', 'A']);
    expect(authority.requests.filter(({ params }) => params.grant_type === 'refresh_token')).toHaveLength(1);

    await run('signOut');
    await editor.page.locator('.notification-toast').getByText('was not revoked').waitFor();
    for (const window of [second, first]) await expect(read(window)).rejects.toMatchObject({ kind: 'denied' });
  },
);
