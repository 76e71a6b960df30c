// The only part of the editor tests that knows whether VS Code is the desktop application or code-server.
import fs from 'node:fs';
import path from 'node:path';
import { runTests } from '@vscode/test-electron';
import { chromium, type Page } from 'playwright-core';
import { vi } from 'vitest';
import { serve } from '../../../scripts/lib/code-server.mjs';
import type { Profile } from '../../../scripts/lib/profile.mjs';

const DRIVER = path.resolve(import.meta.dirname, '../driver');
export const PATIENTLY = { timeout: 120_000, interval: 250 };

if (!process.env.TEST_EDITOR) throw new Error('Run the editor tests with `npm test -- test/editor`.');
export const EDITOR: {
  version: string;
  cli: string[];
  vsix: string;
  agentPrograms: string;
  executable?: string;
  inBrowser?: true;
} = JSON.parse(process.env.TEST_EDITOR);

/** What a test adds to the editor's start. In its test mode, the editor takes a stand-in for Copilot's service. */
export interface LaunchOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly testMode?: boolean;
}

export interface Launched {
  readonly page: Page;
  close(): Promise<unknown>;
}

async function inBrowser(profile: Profile, options: LaunchOptions): Promise<Launched> {
  const { address, stop } = await serve(EDITOR.cli, profile, options);
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM_PATH, args: ['--disable-gpu'] });
  const page = await browser.newPage({ viewport: { width: 1440, height: 960 } });
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.goto(address.href, { timeout: PATIENTLY.timeout });
  return { page, close: () => browser.close().finally(stop) };
}

async function onDesktop(profile: Profile, { env, testMode }: LaunchOptions): Promise<Launched> {
  const exited = runTests({
    vscodeExecutablePath: EDITOR.executable,
    extensionDevelopmentPath: DRIVER,
    // With a tests path the editor refuses to show dialogs, and an approval is one.
    extensionTestsPath: '',
    extensionTestsEnv: { ...env, ELECTRON_RUN_AS_NODE: undefined },
    launchArgs: [
      profile.workspace,
      ...profile.flags,
      '--remote-debugging-port=0',
      '--use-inmemory-secretstorage',
      ...(testMode ? ['--enable-smoke-test-driver'] : []),
    ],
  });
  const attach = async () => {
    const [port] = fs.readFileSync(path.join(profile.root, 'data/DevToolsActivePort'), 'utf8').split('\n');
    return chromium.connectOverCDP(`http://127.0.0.1:${port}`);
  };
  const browser = await vi.waitFor(attach, PATIENTLY);
  const page = await vi.waitUntil(() => browser.contexts()[0].pages()[0], PATIENTLY);
  const session = await browser.newBrowserCDPSession();
  return { page, close: () => Promise.allSettled([session.send('Browser.close'), exited]) };
}

/** Opens a window on the profile's workspace, with the packaged extension and the driver. */
export async function launch(profile: Profile, driverSocket: string, options: LaunchOptions = {}): Promise<Launched> {
  // code-server has no development path. A folder that is there before the first installation counts as installed.
  if (EDITOR.inBrowser) fs.cpSync(DRIVER, path.join(profile.extensions, 'editor-tests.driver'), { recursive: true });
  await profile.install(EDITOR, EDITOR.vsix);
  // A home of its own keeps the developer's servers, from other clients' files, out of the tests.
  const home = path.join(profile.root, 'home');
  fs.mkdirSync(home, { recursive: true });
  const homes = { HOME: home, USERPROFILE: home, APPDATA: home, XDG_CONFIG_HOME: path.join(home, '.config') };
  // The window stands for a person's. A terminal agent that finds the marks of a build server shows no prompt.
  const unmarked = { CI: undefined, GITHUB_ACTIONS: undefined };
  const env = { ...homes, ...unmarked, ...options.env, TEST_DRIVER_SOCKET: driverSocket };
  return (EDITOR.inBrowser ? inBrowser : onDesktop)(profile, { ...options, env });
}
