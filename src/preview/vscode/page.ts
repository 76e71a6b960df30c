import { randomBytes, randomUUID } from 'node:crypto';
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
  readonly #settled = new Emitter();
  readonly #listening: vscode.Disposable;
  #current?: { screen: Screen; readonly saved: unknown; readonly pager: Pager };
  /** The page keeps the user's place under this, also after it has shown something else. */
  visit: string = randomUUID();
  #ready = false;

  constructor(
    private readonly webview: vscode.Webview,
    assets: vscode.Uri,
    private readonly runJob: RunJob,
    private readonly readPicture?: ReadPicture,
  ) {
    const read = (name: string): string => readFileSync(join(assets.fsPath, name), 'utf8');
    this.#listening = webview.onDidReceiveMessage((message: unknown) => this.#receive(message));
    webview.html = pageDocument({
      nonce: randomBytes(16).toString('base64'),
      cspSource: webview.cspSource,
      assets: webview.asWebviewUri(assets).toString(),
      script: read('page.js'),
      style: read('page.css'),
    });
  }

  /** `items` go with a `content` screen. `saved` comes back as `state.saved` when the panel is restored. An earlier `visit` brings its place back. */
  show(screen: Screen, saved: unknown, items: readonly ContentItem[] = [], visit?: string): void {
    const before = this.#current;
    let pager: Pager | undefined;
    if (screen.type === 'content' && screen.isUpdate && before?.screen.type === 'content') {
      // The page may not have seen the screen that asked for the line.
      screen = { ...screen, reveal: before.screen.reveal };
      if (screen.version === before.screen.version) pager = before.pager;
    } else if (screen.type === 'content' && !screen.isUpdate) this.visit = visit ?? randomUUID();
    if (!pager) before?.pager.dispose();
    this.#current = { screen, saved, pager: pager ?? new Pager(items, this.runJob, this.readPicture) };
    this.#postScreen();
  }

  /** Resolves when the page has next been built, or is gone. */
  nextBuild(): Promise<void> {
    return new Promise((resolve) => {
      const listener = this.#settled.event(() => {
        listener.dispose();
        resolve();
      });
    });
  }

  setStatus(status: Status): void {
    if (this.#current?.screen.type !== 'content') return;
    this.#current.screen = { ...this.#current.screen, status };
    this.#post({ type: 'status', status });
  }

  dispose(): void {
    this.#listening.dispose();
    this.#settled.fire();
    this.#current?.pager.dispose();
    this.#current = undefined;
    this.#ready = false;
  }

  #receive(raw: unknown): void {
    const message = fromPage.safeParse(raw).data ?? pageRequest.safeParse(raw).data;
    if (message?.type === 'ready') {
      // A page that is rebuilt could not say that its selection went with it.
      if (this.#ready) this.#messages.fire({ type: 'selection', active: false });
      this.#ready = true;
      this.#settled.fire();
      this.#postScreen();
    } else if (message?.type === 'request') void this.#answer(message);
    else if (message) this.#messages.fire(message);
  }

  async #answer({ id, version, item, derived, query }: PageRequest): Promise<void> {
    const asked = this.#current;
    const outcome =
      asked?.screen.type === 'content' && asked.screen.version === version
        ? await asked.pager.answer(item, query, derived).then(
            (answer) => ({ answer }),
            (error: unknown) => ({ error: messageOf(error) }),
          )
        : undefined;
    this.#post({
      type: 'reply',
      id,
      ...(outcome && asked?.pager === this.#current?.pager ? outcome : { outdated: true }),
    });
  }

  #postScreen(): void {
    if (!this.#current || !this.#ready) return;
    const { screen, saved, pager } = this.#current;
    this.#post({ type: 'screen', screen, saved, visit: this.visit, opening: pager.opening() });
  }

  #post(message: ToPage): void {
    if (this.#ready) void this.webview.postMessage(message);
  }
}
