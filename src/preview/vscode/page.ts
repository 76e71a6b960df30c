import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Emitter, type Event } from '../../base/emitter';
import { messageOf } from '../../base/failure';
import type { RunJob } from '../../base/jobs';
import type { ContentItem } from '../../content/item';
import { fromPage, type FromPage, type Screen, type Status, type ToPage } from '../page-messages';
import { Pager, type ReadPicture } from '../pager';
import { pageRequest, type PageRequest } from '../requests';
import type * as vscode from 'vscode';

export type PageMessage = Exclude<FromPage, { type: 'ready' }>;

const attribute = (value: string): string => value.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** The page, with no content in it. Script and style are inline because each request delays the first paint. */
export function pageDocument(webview: vscode.Webview, assets: vscode.Uri): string {
  const nonce = randomBytes(16).toString('base64');
  const read = (name: string): string => readFileSync(join(assets.fsPath, name), 'utf8');
  const policy = [
    "default-src 'none'",
    // Modules that the script imports inherit its nonce. pdf.js decodes scans with WebAssembly.
    `script-src 'nonce-${nonce}' 'wasm-unsafe-eval'`,
    `style-src 'nonce-${nonce}'`,
    // Pictures and sound come only from bytes that the host has checked.
    'img-src blob:',
    'media-src blob:',
    // A webview can start a worker only from a blob, so it fetches the worker's script first.
    'worker-src blob:',
    `connect-src ${webview.cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${attribute(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Resource preview</title>
<style nonce="${nonce}">${read('page.css')}</style>
</head>
<body data-assets="${attribute(webview.asWebviewUri(assets).toString())}" data-vscode-context='{"preventDefaultContextMenuItems":true}'>
<script nonce="${nonce}">${read('page.js')}</script>
</body>
</html>`;
}

/** The host's end of one preview page. The page may be thrown away and rebuilt at any time. */
export class PreviewPage {
  readonly #messages = new Emitter<PageMessage>();
  readonly onMessage: Event<PageMessage> = this.#messages.event;
  readonly #awaitingBuild: (() => void)[] = [];
  #shown?: { screen: Screen; readonly saved: unknown };
  #pager: Pager;
  #version = 0;
  #ready = false;

  constructor(
    private readonly webview: vscode.Webview,
    assets: vscode.Uri,
    private readonly runJob: RunJob,
    private readonly readPicture?: ReadPicture,
  ) {
    this.#pager = new Pager([], runJob);
    // The listener ends with the webview.
    webview.onDidReceiveMessage((message: unknown) => this.#receive(message));
    webview.html = pageDocument(webview, assets);
  }

  get items(): readonly ContentItem[] {
    return this.#pager.items;
  }

  /** `items` go with a `content` screen. `saved` comes back as `state.saved` when the panel is restored. */
  show(screen: Screen, saved: unknown, items: readonly ContentItem[] = []): void {
    if (items !== this.items) {
      this.#pager.dispose();
      this.#pager = new Pager(items, this.runJob, this.readPicture);
      this.#version++;
    }
    this.#shown = { screen, saved };
    this.#postScreen();
  }

  /** Resolves when the page has next been built, or is gone. */
  nextBuild(): Promise<void> {
    return new Promise((resolve) => this.#awaitingBuild.push(resolve));
  }

  setStatus(status: Status): void {
    if (this.#shown?.screen.type !== 'content') return;
    this.#shown.screen = { ...this.#shown.screen, status };
    this.#post({ type: 'status', status });
  }

  dispose(): void {
    for (const resolve of this.#awaitingBuild.splice(0)) resolve();
    this.#pager.dispose();
    this.#ready = false;
  }

  #receive(raw: unknown): void {
    const message = fromPage.safeParse(raw).data ?? pageRequest.safeParse(raw).data;
    if (message?.type === 'ready') {
      // A page that is rebuilt could not say that its selection went with it.
      if (this.#ready) this.#messages.fire({ type: 'selection', active: false });
      this.#ready = true;
      for (const resolve of this.#awaitingBuild.splice(0)) resolve();
      this.#postScreen();
    } else if (message?.type === 'request') void this.#answer(message);
    else if (message?.type === 'excerpt' && message.version !== this.#version) {
      this.#messages.fire({ type: 'refused', reason: 'The content has changed. Select the text again.' });
    } else if (message) this.#messages.fire(message);
  }

  async #answer({ id, version, item, derived, query }: PageRequest): Promise<void> {
    const isCurrent = (): boolean => version === this.#version;
    const outcome =
      isCurrent() &&
      (await this.#pager.answer(item, query, derived).then(
        (answer) => ({ answer }),
        (error: unknown) => ({ error: messageOf(error) }),
      ));
    this.#post({ type: 'reply', id, ...(outcome && isCurrent() ? outcome : { outdated: true }) });
  }

  #postScreen(): void {
    if (!this.#shown || !this.#ready) return;
    this.#post({ type: 'screen', ...this.#shown, version: this.#version, opening: this.#pager.opening() });
  }

  #post(message: ToPage): void {
    if (this.#ready) void this.webview.postMessage(message);
  }
}
