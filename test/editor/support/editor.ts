import path from 'node:path';
import type { Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect, vi } from 'vitest';
import { Profile } from '../../../scripts/lib/profile.mjs';
import { downloads } from '../../../scripts/lib/project.mjs';
import { Driver } from './driver';
import { launch, PATIENTLY, type Launched, type LaunchOptions } from './launch';

/** Native dialogs and menus are out of Playwright's reach. */
const SETTINGS = {
  'window.dialogStyle': 'custom',
  'window.titleBarStyle': 'custom',
  'files.simpleDialog.enable': true,
};

/** A VS Code window, as an extension and a user see it. */
export class Editor {
  readonly profile = new Profile(SETTINGS);
  readonly driver = new Driver(this.profile.root);
  readonly api = this.driver.api;
  beforeStart = async (): Promise<LaunchOptions> => ({});
  #launched?: Launched;

  get page(): Page {
    return this.#launched!.page;
  }

  async start() {
    this.#launched = await launch(this.profile, this.driver.socketPath, await this.beforeStart());
    this.page.setDefaultTimeout(60_000);
    await vi.waitFor(() => this.driver.call('prompts'), PATIENTLY);
  }

  async stop() {
    await this.#launched?.close();
    this.profile.remove();
  }

  command(id: string, ...args: unknown[]) {
    return this.driver.call('command', id, ...args);
  }

  /** The editor closes a box that opens just as its focused tree ends a refresh. */
  async openBox(name: 'search' | 'findPassages', ...args: unknown[]) {
    if (await this.page.locator('.part.sidebar:focus-within').count()) await this.#treeAtRest();
    const closed = this.command(`mcpResources.${name}`, ...args);
    await this.picker.locator('input:focus').waitFor();
    return { closed };
  }

  /** Without a value, the setting returns to its default. */
  configure(key: string, ...value: unknown[]) {
    return this.driver.call('configure', key, ...value);
  }

  async readText(server: string, uri: string) {
    return (await this.api.read(server, uri, { refresh: true })).items[0].text;
  }

  /** A row of the servers' tree, which is the first view. The Attachments view has rows with the same labels. */
  row(label: string) {
    const name = this.page.locator('.label-name').getByText(label, { exact: true });
    return this.page.locator('.part.sidebar .pane').first().getByRole('treeitem').filter({ has: name }).first();
  }

  /** A row shows its buttons only under the pointer, and may move from there while the list above it fills. */
  async clickRowAction(label: string, action: string) {
    await this.#rowAtRest(label);
    const row = this.row(label);
    await vi.waitFor(async () => {
      await row.hover();
      await row.getByRole('button', { name: new RegExp(`^${action}`) }).click({ timeout: 5000 });
    }, PATIENTLY);
  }

  async chooseFromMenu(label: string, entry: string) {
    await this.#rowAtRest(label);
    await this.row(label).click({ button: 'right' });
    // A menu ignores the mouse for a moment after it opens, but not the keyboard.
    await this.page.getByRole('menuitem', { name: new RegExp(`^${entry}…?$`) }).hover();
    await this.page.keyboard.press('Enter');
  }

  /** The editor loses the row of a command that meets a refresh. */
  async #rowAtRest(label: string) {
    await this.row(label).waitFor();
    await this.#treeAtRest();
  }

  /**
   * The editor tells nobody when a refresh is due. The last one that an edit causes comes after a poll of the file,
   * a throttle and the editor's own delay, which take 800 ms together.
   */
  async #treeAtRest() {
    await this.page.locator('.part.sidebar').evaluate(
      (sidebar) =>
        new Promise<void>((resolve) => {
          const observer = new MutationObserver(() => restart());
          let timer: number | undefined;
          const restart = () => {
            window.clearTimeout(timer);
            timer = window.setTimeout(() => resolve(observer.disconnect()), 1500);
          };
          observer.observe(sidebar, { childList: true, subtree: true });
          restart();
        }),
    );
  }

  /** Answers the input box that shows `prompt`, as its text or as its placeholder. */
  async type(prompt: string | RegExp, text: string) {
    await this.picker.getByText(prompt).or(this.picker.getByPlaceholder(prompt)).first().waitFor();
    await this.picker.locator('input:visible').first().fill(text);
    await this.page.keyboard.press('Enter');
  }

  clipboard() {
    return this.driver.call<string>('clipboard');
  }

  async showTree() {
    const tab = this.page.locator('.part.activitybar').getByRole('tab', { name: /^MCP Resources/ });
    if ((await tab.getAttribute('aria-expanded')) !== 'true') await tab.click();
  }

  /** Expands each row in turn. */
  async expand(...labels: string[]) {
    await this.showTree();
    for (const row of labels.map((label) => this.row(label))) {
      if ((await row.getAttribute('aria-expanded')) === 'false') await row.locator('.monaco-tl-twistie').click();
    }
  }

  /** The page of the visible preview. */
  get preview() {
    return this.page.locator('iframe.webview:visible').contentFrame().locator('#active-frame').contentFrame();
  }

  async expectPreview(text: string | RegExp) {
    const shown = () => this.preview.locator('body').innerText({ timeout: 5000 });
    await expect.poll(async () => (await shown()).replace(/\s+/g, ' ')).toMatch(text);
  }

  get picker() {
    return this.page.locator('.quick-input-widget:visible');
  }

  choice(text: string | RegExp) {
    return this.picker.locator('.monaco-list-row').filter({ hasText: text }).first();
  }

  get dialog() {
    return this.page.locator('.monaco-dialog-box');
  }

  /** Whichever way the extension asks the user. */
  get question() {
    return this.picker.or(this.dialog);
  }

  async dismissQuestions() {
    await vi.waitUntil(async () => {
      if ((await this.question.count()) === 0) return true;
      await this.page.keyboard.press('Escape');
    }, PATIENTLY);
  }
}

/** One window for all the tests of a file. `servers` returns the user's mcp.json, and may write other files. */
export function useEditor(servers: (profile: Profile) => object | Promise<object>): Editor {
  const editor = new Editor();
  beforeAll(async () => {
    editor.profile.setUserServers(await servers(editor.profile));
    await editor.start();
  });
  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail') {
      const picture = path.join(downloads, 'failures', `${task.name.replace(/\W+/g, '-')}.png`);
      await editor.page.screenshot({ path: picture });
      console.error(`The window at the failure: ${picture}`);
    }
    await editor.dismissQuestions();
    await editor.command('workbench.action.closeAllEditors');
    await editor.command('notifications.clearAll');
  });
  afterAll(() => editor.stop());
  return editor;
}
