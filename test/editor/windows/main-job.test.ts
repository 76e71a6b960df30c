// The editor's server, its extension host and the MCP server run on Windows' own Node. Only the browser is Linux's.
import fs from 'node:fs';
import path from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { downloads } from '../../../scripts/lib/project.mjs';
import { onDriveZ, serverFolderOf, spawnOnWindows, startWindows } from '../../../scripts/lib/wine.mjs';
import { Editor } from '../support/editor';
import { EDITOR, PATIENTLY } from '../support/launch';

let browser: Browser | undefined;
let page: Page;
let windows: Awaited<ReturnType<typeof startWindows>> | undefined;

/** It is used through its window alone, since the driver's pipe ends inside Wine. */
class WindowsEditor extends Editor {
  override get page() {
    return page;
  }
}
const editor = new WindowsEditor();
const { profile } = editor;

beforeAll(async () => {
  const [sample] = profile.sampleServer.args;
  profile.write('programs/launch.cmd', '@node %*\r\n');
  profile.write('workspace/launch.cmd', '@exit 1\r\n');
  const PATH = onDriveZ(path.join(profile.root, 'programs'));
  profile.setUserServers({ tidewater: { command: 'launch', args: [onDriveZ(sample)], env: { PATH } } });
  [windows] = await Promise.all([startWindows(), profile.install(EDITOR, EDITOR.vsix)]);

  const log = path.join(profile.root, 'server.log');
  const server = onDriveZ(path.join(serverFolderOf(EDITOR.cli), 'out/server-main.js'));
  const folders = profile.flags.map((flag) => flag.replace(/(?<==).*/, onDriveZ));
  const listening = ['--host=127.0.0.1', '--port=0', '--without-connection-token', '--accept-server-license-terms'];
  spawnOnWindows([server, ...folders, ...listening, '--disable-workspace-trust'], windows.env, log);
  const port = await vi.waitUntil(() => /listening on (\d+)/.exec(fs.readFileSync(log, 'utf8'))?.[1], PATIENTLY);

  browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH, args: ['--disable-gpu'] });
  page = await browser.newPage({ viewport: { width: 1440, height: 960 } });
  page.setDefaultTimeout(90_000);
  await page.goto(`http://127.0.0.1:${port}/?folder=/Z:${profile.workspace}`);
});

afterAll(async () => {
  await browser?.close();
  windows?.stop();
  profile.remove();
});

test('a server starts from PATH, and its resource is previewed and attached', async ({ onTestFailed }) => {
  onTestFailed(async () => void (await page.screenshot({ path: path.join(downloads, 'failures/windows.png') })));
  await editor.expand('tidewater');
  await editor.row('welcome.md').click();
  await editor.expectPreview('Tidewater');
  await editor.clickRowAction('welcome.md', 'Attach');
  await page.locator('.chat-attached-context-attachment').getByText('welcome').first().waitFor();

  const files = fs.readdirSync(path.join(profile.root, 'data'), { recursive: true, withFileTypes: true });
  const snapshots = files.filter((file) => file.isFile() && file.parentPath.includes('snapshots'));
  const texts = snapshots.map((file) => fs.readFileSync(path.join(file.parentPath, file.name), 'utf8'));
  expect(texts).toEqual([expect.stringMatching(/^\[MCP resource [^]*Tidewater/)]);
});
