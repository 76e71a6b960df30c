import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { sentBody, sha256 } from '../../core/content/digest';
import type { ContentItem } from '../../core/content/item';
import { fileNameOf } from '../../core/content/naming';
import type { ValidatedContent } from '../../core/content/validated-content';
import { Failure } from '../../core/model/failure';
import { formatBytes } from '../../core/model/wording';
import type { Server } from '../../core/servers/server';
import { titleOfTarget } from '../../app/target';

const SCHEME = 'mcp-resource-browser';
const GONE = 'This content is no longer in memory. Open the resource again.';

/** One item of one version of a resource. */
export interface Side {
  readonly server: Server;
  readonly content: ValidatedContent;
  readonly item: ContentItem;
}

interface Document {
  readonly fileName: string;
  readonly text: string;
  readonly side?: Side;
}

export const titleOfSide = ({ server, content }: Side): string =>
  titleOfTarget({ server, uri: content.ref.uri, content });

export async function documentOf(side: Side): Promise<Document> {
  const { item } = side;
  const fileName = fileNameOf(titleOfSide(side), item);
  if (item.kind === 'text') return { side, fileName, text: item.text };
  const text = `${item.mimeType}\n${formatBytes(item.size)}\nsha256 ${await sha256(sentBody(item))}\n`;
  return { side, fileName: `${fileName}.txt`, text };
}

function urisOf({ input }: vscode.Tab): vscode.Uri[] {
  if (input instanceof vscode.TabInputTextDiff) return [input.original, input.modified];
  return input instanceof vscode.TabInputText ? [input.uri] : [];
}

/**
 * Read-only documents for as long as their tabs are open. Chat sees the URI of an open tab, and an agent can ask for
 * any URI, so these are random and serve only what the user has put on screen.
 */
export class Documents implements vscode.Disposable {
  readonly #documents = new Map<string, Document>();
  readonly #changed = new vscode.EventEmitter<vscode.Uri>();
  readonly #registrations: vscode.Disposable;

  constructor() {
    this.#registrations = vscode.Disposable.from(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.#changed.event,
        provideTextDocumentContent: (uri) => this.#documents.get(uri.toString())?.text ?? GONE,
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        const open = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.flatMap(urisOf)).map(String);
        for (const uri of closed.flatMap(urisOf).map(String)) if (!open.includes(uri)) this.#documents.delete(uri);
      }),
    );
  }

  /** The two sides of the comparison in the active tab. */
  compared(): readonly [Side, Side] {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    const [before, after] = (tab ? urisOf(tab) : []).map((uri) => this.#documents.get(uri.toString())?.side);
    if (before && after) return [before, after];
    throw new Failure('not-found', 'The active editor does not hold two versions of a resource. Compare them again.');
  }

  async open(document: Document): Promise<void> {
    await vscode.commands.executeCommand('vscode.open', this.#add(document), { preview: false });
  }

  async compare(before: Document, after: Document, title: string): Promise<void> {
    await vscode.commands.executeCommand('vscode.diff', this.#add(before), this.#add(after), title);
  }

  dispose(): void {
    this.#registrations.dispose();
  }

  #add(document: Document): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, authority: randomUUID(), path: `/${document.fileName}` });
    this.#documents.set(uri.toString(), document);
    document.side?.server.cache.own(() => this.#documents.delete(uri.toString()) && this.#changed.fire(uri));
    return uri;
  }
}
