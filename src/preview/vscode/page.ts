import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type * as vscode from 'vscode';
import type { ContentItem } from '../../content/item';
import { Emitter, type Event } from '../../base/emitter';
import { messageOf } from '../../base/failure';
import type { RunJob } from '../../base/jobs';
import { pageDocument } from '../page-html';
import { fromPage, type FromPage, type Screen, type Status, type ToPage } from '../page-messages';
import { Pager, type ReadPicture } from '../pager';
import { pageRequest, type PageRequest } from '../requests';

export type PageMessage = Exclude<FromPage, { type: 'ready' }>;

/** The host's end of one preview page. The page may be thrown away and rebuilt at any time. */
export class PreviewPage {
  readonly #messages = new Emitter<PageMessage>();
  readonly onMessage: Event<PageMessage> = this.#messages.event;
  readonly #awaitingBuild: (() => void)[] = [];
  readonly #listening: vscode.Disposable;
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
    const read = (name: string): string => readFileSync(join(assets.fsPath, name), 'utf8');
    this.#pager = new Pager([], runJob);
    this.#listening = webview.onDidReceiveMessage((message: unknown) => this.#receive(message));
    webview.html = pageDocument({
      nonce: randomBytes(16).toString('base64'),
      cspSource: webview.cspSource,
      assets: webview.asWebviewUri(assets).toString(),
      script: read('page.js'),
      style: read('page.css'),
    });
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
    this.#listening.dispose();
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
