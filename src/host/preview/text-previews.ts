import * as vscode from 'vscode';
import { sentBody } from '../../core/content/digest';
import { fileNameOf } from '../../core/content/naming';
import { ValidatedContent } from '../../core/content/validated-content';
import { oneLine } from '../../core/model/escape';
import type { RunJob } from '../../core/model/jobs';
import type { RawItem } from '../../core/model/resource';
import { itemViews } from '../../core/preview/heading';
import type { Status } from '../../core/preview/page-messages';
import type { Server } from '../../core/servers/server';
import { guarded } from '../commands/register';
import { saveFile } from '../editor/export';
import { flash } from '../ui/progress';
import { copySelection, type PageMessage, pageOptions, PreviewPage } from './page';

const VIEW_TYPE = 'mcpResources.text';

/** Text that the extension has put together: a snapshot, a difference or a report. */
export interface GeneratedText {
  readonly title: string;
  readonly server: string;
  readonly description: string;
  readonly items: readonly RawItem[];
  readonly madeAt?: number;
  /** It closes when the cache of one of these is discarded. */
  readonly sources?: readonly Server[];
}

const STATUS: Status = {
  isGenerated: true,
  live: 'off',
  changed: false,
  refreshing: false,
  canCompare: false,
  canEditValues: false,
  canAttach: false,
  kept: true,
  findings: [],
  items: [],
};

async function carryOut(
  message: PageMessage,
  { items }: ValidatedContent,
  title: string,
  runJob: RunJob,
): Promise<void> {
  await copySelection(message, items, runJob);
  const item = 'item' in message ? items[message.item] : undefined;
  const text = item?.kind === 'text' ? item.text : '';
  if (message.type !== 'action' || !item) return;
  if (message.action === 'saveAs') await saveFile(fileNameOf(title, item), sentBody(item));
  if (message.action === 'copyContent') {
    await vscode.env.clipboard.writeText(text);
    flash('Content copied');
  }
}

/** Shows generated text where chat cannot see it. One panel is reused, and it does not come back after a reload. */
export class TextPreviews implements vscode.Disposable {
  #open: { readonly panel: vscode.WebviewPanel; readonly page: PreviewPage } | undefined;
  #listeners: vscode.Disposable | undefined;
  #version = 0;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly runJob: RunJob,
  ) {}

  async show({ title, server, description, items, madeAt = Date.now(), sources = [] }: GeneratedText): Promise<void> {
    const origin = { ref: { server, uri: 'text:/' }, entry: undefined, readAt: madeAt, way: 'read' } as const;
    const content = await ValidatedContent.from(items, origin);
    const { panel, page } = this.#open ?? this.#create();
    panel.title = oneLine(title);
    panel.reveal();
    this.#listeners?.dispose();
    this.#listeners = vscode.Disposable.from(
      page.onMessage((message) => void guarded(() => carryOut(message, content, title, this.runJob))),
      ...sources.map(({ cache }) => cache.own(() => void panel.dispose())),
    );
    const screen = {
      type: 'content',
      heading: { title: oneLine(title), server: oneLine(server), uri: '', description: oneLine(description, 1000) },
      version: ++this.#version,
      isUpdate: false,
      readAt: madeAt,
      fromWeb: false,
      items: itemViews(content).map((view) => ({ ...view, uri: '', isChild: false })),
      status: STATUS,
    } as const;
    page.show(screen, undefined, content.items);
  }

  dispose(): void {
    this.#open?.panel.dispose();
  }

  #create(): { panel: vscode.WebviewPanel; page: PreviewPage } {
    const panel = vscode.window.createWebviewPanel(
      VIEW_TYPE,
      '',
      vscode.ViewColumn.Active,
      pageOptions(this.extensionUri),
    );
    const page = new PreviewPage(panel.webview, this.extensionUri, this.runJob);
    panel.iconPath = new vscode.ThemeIcon('mcp');
    panel.onDidDispose(() => {
      this.#open = undefined;
      this.#listeners?.dispose();
      page.dispose();
    });
    this.#open = { panel, page };
    return this.#open;
  }
}
