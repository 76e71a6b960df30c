import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { sentBody } from '../../content/digest';
import { fileNameOf } from '../../content/naming';
import { ValidatedContent } from '../../content/validated-content';
import type { Disposable } from '../../base/emitter';
import { oneLine } from '../../base/escape';
import type { RunJob } from '../../base/jobs';
import { itemViews } from '../item-statuses';
import type { Status } from '../page-messages';
import type { GeneratedText, TextTab, TextViewer } from '../../editor/views';
import { guarded } from '../../editor/commands';
import { saveFile } from '../../editor/export';
import { flash } from '../../editor/progress';
import type { PageMessage, PreviewPage } from './page';
import { pageIn } from './panel';

const VIEW_TYPE = 'mcpResources.text';

class TextPanel implements TextTab {
  readonly #panel = vscode.window.createWebviewPanel(VIEW_TYPE, '', vscode.ViewColumn.Active);
  readonly #page: PreviewPage;
  #shown: GeneratedText | undefined;
  #visit = '';
  /** An update that waits until nothing is selected. */
  #held: GeneratedText | undefined;
  #ownership: vscode.Disposable | undefined;
  #isSelecting = false;
  #isBusy = false;
  #isClosed = false;
  #version = 0;

  constructor(extensionUri: vscode.Uri, runJob: RunJob, onClose: () => void) {
    this.#page = pageIn(this.#panel, extensionUri, runJob);
    this.#page.onMessage((message) => void guarded(() => this.#handle(message)));
    this.#panel.onDidDispose(() => {
      this.#isClosed = true;
      this.#ownership?.dispose();
      onClose();
    });
  }

  async show(text: GeneratedText): Promise<void> {
    this.#panel.reveal();
    await this.#present(text, randomUUID());
  }

  async update(text: GeneratedText): Promise<void> {
    if (this.#isSelecting) this.#held = text;
    else await this.#present(text, this.#visit);
  }

  setBusy(isBusy: boolean): void {
    this.#isBusy = isBusy;
    this.#page.setStatus(this.#status());
  }

  close(): void {
    this.#panel.dispose();
  }

  #status(): Status {
    const buttons = Object.keys(this.#shown?.buttons ?? {});
    return { buttons, live: 'off', refreshing: this.#isBusy, findings: [], items: [] };
  }

  async #present(text: GeneratedText, visit: string): Promise<void> {
    const { title, server, description, items, madeAt = Date.now(), sources = [] } = text;
    this.#held = undefined;
    this.#visit = visit;
    const version = ++this.#version;
    const origin = { ref: { server, uri: 'text:/' }, entry: undefined, readAt: madeAt, way: 'read' } as const;
    const content = await ValidatedContent.from(items, origin);
    if (this.#isClosed || version !== this.#version) return;
    this.#shown = text;
    this.#panel.title = oneLine(title);
    const screen = {
      type: 'content',
      heading: { title: oneLine(title), server: oneLine(server), uri: '', description: oneLine(description, 1000) },
      visit,
      readAt: madeAt,
      fromWeb: false,
      items: itemViews(content).map((view) => ({ ...view, uri: '', isChild: false })),
      status: this.#status(),
    } as const;
    this.#page.show(screen, undefined, content.items);
    this.#ownership?.dispose();
    this.#ownership = vscode.Disposable.from(...sources.map(({ cache }) => cache.own(() => this.close())));
  }

  async #handle(message: PageMessage): Promise<void> {
    const text = this.#shown;
    if (!text) return;
    if (message.type === 'button') await text.buttons?.[message.label]?.();
    else if (message.type === 'link') await text.links?.get(message.href)?.();
    else if (message.type === 'selection') {
      this.#isSelecting = message.active;
      if (this.#held) await this.update(this.#held);
    } else if (message.type === 'action') {
      const item = this.#page.items[message.item];
      if (message.action === 'saveAs' && item) await saveFile(fileNameOf(text.title, item), sentBody(item));
      if (message.action !== 'copyContent' || item?.kind !== 'text') return;
      await vscode.env.clipboard.writeText(item.text);
      flash('Content copied');
    }
  }
}

/** No tab comes back after a reload. */
export class TextPreviews implements TextViewer, vscode.Disposable {
  readonly #panels = new Map<string, TextPanel>();

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly runJob: RunJob,
  ) {}

  show(text: GeneratedText): Promise<void> {
    return this.open('').show(text);
  }

  open(key: string, whileOpen: (tab: TextTab) => Disposable[] = () => []): TextTab {
    const known = this.#panels.get(key);
    if (known) return known;
    const panel = new TextPanel(this.extensionUri, this.runJob, () => {
      this.#panels.delete(key);
      owned.dispose();
    });
    const owned = vscode.Disposable.from(...whileOpen(panel));
    this.#panels.set(key, panel);
    return panel;
  }

  dispose(): void {
    for (const panel of [...this.#panels.values()]) panel.close();
  }
}
