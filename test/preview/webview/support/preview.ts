import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Locator, Page } from 'playwright-core';
import { vi } from 'vitest';
import type * as vscode from 'vscode';
import type { ContentItem } from '../../../../src/content/item';
import { Emitter } from '../../../../src/base/emitter';
import type { RunJob } from '../../../../src/base/jobs';
import type { Screen, ToPage } from '../../../../src/preview/page-messages';
import { PreviewPage, type PageMessage } from '../../../../src/preview/vscode/page';
import { contentScreen, type ContentScreen } from './content';
import { themeStyle, type Theme } from './themes';

const ORIGIN = 'https://webview.test';
/** As in the editor, the extension's files come from another origin than the page. */
const FILES = 'https://files.test';
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** The built page and the real `PreviewPage`, with a stand-in for the editor between them. */
export class Preview {
  readonly messages: PageMessage[] = [];
  /** Uncaught errors, and requests for anything but the extension's own files. */
  readonly faults: string[] = [];
  readonly filesLoaded: string[] = [];
  /** Everything that the page has given to `setState`. */
  readonly states: unknown[] = [];
  /** What the server lists, by the link to it. */
  readonly pictures = new Map<string, ContentItem | Promise<ContentItem>>();
  readonly host: PreviewPage;
  readonly #fromPage = new Emitter<unknown>();
  readonly #webview;
  #delivery: Promise<unknown> = Promise.resolve();
  #shown: ContentScreen | undefined;

  constructor(
    readonly page: Page,
    extensionPath: string,
    runJob: RunJob,
  ) {
    this.#webview = {
      html: '',
      cspSource: FILES,
      asWebviewUri: ({ fsPath }: vscode.Uri) => FILES + encodeURI(fsPath),
      onDidReceiveMessage: this.#fromPage.event,
      postMessage: (message: ToPage) => (this.#delivery = this.#delivery.then(() => this.#deliver(message))),
    };
    this.host = new PreviewPage(
      this.#webview as unknown as vscode.Webview,
      { fsPath: `${extensionPath}/dist/webview` } as vscode.Uri,
      runJob,
      async (href) => this.pictures.get(href),
    );
    this.host.onMessage((message) => this.messages.push(message));
  }

  get scroller(): Locator {
    return this.page.locator('.scroller');
  }

  async start(): Promise<void> {
    this.page.on('pageerror', (error) => this.faults.push(error.stack ?? error.message));
    await this.page.exposeFunction('toHost', (message: unknown) => this.#fromPage.fire(message));
    await this.page.exposeFunction('keepState', (state: unknown) => this.states.push(state));
    await this.page.addInitScript(`window.acquireVsCodeApi = () => ({
      postMessage: toHost,
      getState: () => JSON.parse(sessionStorage.state ?? 'null'),
      setState: (state) => keepState(JSON.parse((sessionStorage.state = JSON.stringify(state)))),
    })`);
    await this.page.route(/^http/, (route) => {
      const { origin, pathname, href } = new URL(route.request().url());
      if (origin === ORIGIN) return route.fulfill({ contentType: 'text/html', body: this.#webview.html });
      if (origin !== FILES) return (this.faults.push(`Requested ${href}`), route.abort());
      this.filesLoaded.push(pathname.replace(/.*\/webview\//, ''));
      return route.fulfill({ path: decodeURI(pathname), headers: { 'access-control-allow-origin': '*' } });
    });
    await this.rebuild();
  }

  /** What happens when a hidden panel is shown again. */
  async rebuild(): Promise<void> {
    await this.page.goto(ORIGIN);
    await this.setTheme('vscode-dark');
  }

  async setTheme(theme: Theme): Promise<void> {
    await this.page.evaluate(
      ({ name, style }) => {
        document.body.className = name;
        document.documentElement.style.cssText = style;
      },
      { name: theme, style: themeStyle(theme) },
    );
  }

  show(items: ContentItem | ContentItem[], changes: Partial<ContentScreen> = {}): ContentScreen {
    const all = Array.isArray(items) ? items : [items];
    this.#shown = { ...contentScreen(all), visit: randomUUID(), ...changes };
    this.host.show(this.#shown, { key: 'saved' }, all);
    return this.#shown;
  }

  /** Shows a newer version within the same visit. */
  update(items: ContentItem | ContentItem[], changes: Partial<ContentScreen> = {}): void {
    this.show(items, { visit: this.#shown?.visit, reveal: this.#shown?.reveal, ...changes });
  }

  showScreen(screen: Screen): void {
    this.host.show(screen, { key: 'saved' });
  }

  text(): Promise<string> {
    return this.page.locator('body').innerText();
  }

  async shows(text: string): Promise<void> {
    await this.page.waitForFunction((wanted) => document.body.innerText.includes(wanted), text);
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  /** The text of the first line or row that is in view. */
  topLine(): Promise<string | undefined> {
    return this.scroller.evaluate((scroller) => {
      const { top } = scroller.getBoundingClientRect();
      const lines = [...scroller.querySelectorAll('.block:not(.parked) > *')];
      return lines.find((line) => line.getBoundingClientRect().bottom > top + 8)?.textContent;
    });
  }

  /** Copies, and gives what the host would put on the clipboard. `source` is the item's text form. */
  async copy(source = ''): Promise<string> {
    const before = this.messages.length;
    await this.page.keyboard.press('ControlOrMeta+c');
    const isCopy = ({ type }: PageMessage) => type === 'excerpt' || type === 'copy' || type === 'refused';
    const message = await vi.waitUntil(() => this.messages.slice(before).find(isCopy), 20_000);
    if (message.type === 'excerpt') return source.slice(message.start, message.end);
    return message.type === 'copy' ? message.text : JSON.stringify(message);
  }

  async find(text: string): Promise<void> {
    await this.page.keyboard.press('ControlOrMeta+f');
    await this.page.getByRole('textbox', { name: 'Find' }).fill(text);
  }

  /** The current match, if it is in view. */
  currentMatch(): Promise<string | undefined> {
    return this.scroller.evaluate((scroller) => {
      const [range] = (CSS.highlights.get('current-match') ?? []) as Iterable<Range>;
      const [match, view] = [range?.getBoundingClientRect(), scroller.getBoundingClientRect()];
      const isInView = match && match.top >= view.top && match.bottom <= view.bottom && match.left < view.right;
      return isInView ? range?.toString() : undefined;
    });
  }

  async accessibilityFaults(): Promise<string[]> {
    await this.page.evaluate(AXE);
    return this.page.evaluate(
      `axe.run().then(({ violations }) => violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ': ' + html)))`,
    );
  }

  /** Messages travel as JSON, except for bytes. One to a page that is being rebuilt is lost. */
  async #deliver(message: ToPage): Promise<void> {
    const bytes = 'answer' in message && message.answer instanceof Uint8Array ? message.answer : undefined;
    await this.page
      .evaluate(({ json, answer }) => postMessage({ ...JSON.parse(json), ...(answer && { answer }) }), {
        json: JSON.stringify({ ...message, ...(bytes && { answer: null }) }),
        answer: bytes,
      })
      .catch(() => undefined);
  }
}
