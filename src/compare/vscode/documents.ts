import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { App } from '../../app';
import type { Comparison } from '../comparisons';
import { toCaller } from '../../delivery/destination';
import { type Target, titleOfTarget } from '../../servers/target';
import { itemTitle, type Pair } from '../difference';
import { hasText } from '../../delivery/prepared-item';
import type { Envelope } from '../../delivery/envelope';
import { textTypeOfName } from '../../content/media-type';
import { oneLine, plainMessage, safeFileName } from '../../base/escape';
import { Failure } from '../../base/failure';
import { isBlocked } from '../../servers/access';
import type { Server } from '../../servers/server';
import { setContext } from '../../editor/commands';
import { onDidChangeSetting } from '../../editor/platform/settings';
import type { ResourceViewer } from '../../editor/views';
import { whileShowingProgress } from '../../editor/progress';

const SCHEME = 'mcp-resource-browser';
const GONE = 'This content is no longer in memory. Open the resource again.';

/** Chat sends the active text tab to the model, so a tab is a destination. It promises the model nothing, and has no budget. */
const TEXT_TAB = toCaller({ method: 'tab', toChat: false, progress: whileShowingProgress });

interface TabDocument {
  readonly text: string;
  readonly servers: readonly Server[];
  readonly comparison: Comparison | undefined;
  readonly ownership: vscode.Disposable;
}

const sideUri = z.instanceof(vscode.Uri as unknown as new () => vscode.Uri);
/** The stable typings have no class for the tab of several differences. */
const severalDiffs = z.object({ textDiffs: z.array(z.object({ original: sideUri, modified: sideUri })) });

function urisOf({ input }: vscode.Tab): vscode.Uri[] {
  if (input instanceof vscode.TabInputText) return [input.uri];
  const diffs = input instanceof vscode.TabInputTextDiff ? [input] : severalDiffs.safeParse(input).data?.textDiffs;
  return (diffs ?? []).flatMap(({ original, modified }) => [original, modified]);
}

const allTabs = (): vscode.Tab[] => vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);

/**
 * The name says where the text is not what the server sent. The extension gives the tab its language. The sides of a
 * comparison share one, since the editor shows two names as a renaming.
 */
function tabName(title: string, sides: readonly Envelope[]): string {
  const isAltered = sides.some(({ excerpt, changes }) => changes.length + excerpt.item.conversions.length > 0);
  const mark = sides.some(({ changes }) => changes.includes('redacted')) ? 'redacted' : isAltered && 'altered';
  const form = sides.at(-1)?.excerpt.item.form;
  const usual = form?.type === 'text' ? form.extension : undefined;
  const [, stem = title, own] = /^(.+)\.(\w+)$/s.exec(title) ?? [];
  const fitsOwn = own !== undefined && textTypeOfName(title) === textTypeOfName(`.${usual ?? own}`);
  const extension = fitsOwn ? own : (usual ?? 'txt');
  const name = extension === own ? stem : title;
  return safeFileName(`${name}${mark ? ` (${mark})` : ''}.${extension}`);
}

/**
 * Read-only documents for as long as their tabs are open. Chat sees the URI of an open tab, and an agent can ask for
 * any URI, so these are random and serve only what the user has put on screen.
 */
export class Documents {
  readonly #documents = new Map<string, TabDocument>();
  readonly #changed = new vscode.EventEmitter<vscode.Uri>();

  constructor(
    private readonly app: Pick<App, 'delivery' | 'comparisons' | 'settings'>,
    private readonly previews: ResourceViewer,
    subscriptions: vscode.ExtensionContext['subscriptions'],
  ) {
    const { tabGroups } = vscode.window;
    const noteActiveTab = (): void => setContext('isComparing', this.activeComparison !== undefined);
    subscriptions.push(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.#changed.event,
        provideTextDocumentContent: (uri) => this.#documents.get(uri.toString())?.text ?? GONE,
      }),
      tabGroups.onDidChangeTabs(({ closed }) => {
        const open = allTabs().flatMap(urisOf).map(String);
        for (const uri of closed.flatMap(urisOf).map(String)) if (!open.includes(uri)) this.#drop(uri);
        noteActiveTab();
      }),
      tabGroups.onDidChangeTabGroups(noteActiveTab),
      onDidChangeSetting('attach.blockedServers', () => this.#dropBlocked()),
    );
    // Bodies stay in memory, so the tabs that a reload brings back have nothing to show.
    void tabGroups.close(allTabs().filter((tab) => urisOf(tab).some(({ scheme }) => scheme === SCHEME)));
  }

  /** Opens one item in a text tab, or in the preview where no model may see it. */
  async open(target: Target): Promise<void> {
    const { envelopes, leftOut } = await this.app.delivery.deliver({ targets: [target] }, TEXT_TAB);
    const [envelope] = envelopes;
    if (envelope) {
      const { item } = envelope.excerpt;
      if (!hasText(item)) throw new Failure('invalid-encoding', `${item.title} has no text. Use Save As instead.`);
      const uri = this.#add(tabName(item.title, [envelope]), envelope.body, [target.server]);
      await vscode.commands.executeCommand('vscode.open', uri, { preview: false });
      return;
    }
    const failure = leftOut[0]?.failure;
    if (failure?.kind !== 'denied') throw failure ?? new Failure('not-found', 'There is no such item.');
    await this.previews.open(target);
    const message = `${titleOfTarget(target)} stays in the preview, because chat can read a text tab. ${failure.message}`;
    void vscode.window.showInformationMessage(plainMessage(message));
  }

  /** Opens the diff editor and gives the pairs as it shows them, or says why it may not be opened. */
  async compare(comparison: Comparison): Promise<{ pairs: readonly Pair[]; withheld?: string }> {
    const request = this.app.comparisons.asSides(comparison);
    const { envelopes: sent, leftOut } = await this.app.delivery.deliver(request, TEXT_TAB);
    if (sent.length === 0) return { pairs: [], withheld: leftOut[0]?.failure.message ?? '' };
    const pairs = request.pairsOf(sent.map(({ excerpt }) => excerpt));
    const rows = pairs.map((pair) => {
      const sides = [pair.before, pair.after].map((side) => sent.find(({ excerpt }) => excerpt === side));
      const present = sides.filter((side) => side !== undefined);
      const name = tabName(itemTitle(pair), present);
      const [before, after] = sides.map((side) => side && this.#add(name, side.body, comparison.servers, comparison));
      return [after ?? before, before, after];
    });
    const isRedacted = sent.some(({ changes }) => changes.includes('redacted'));
    const title = oneLine(comparison.title + (isRedacted ? ', redacted' : ''));
    const [, before, after] = rows[0] ?? [];
    if (comparison.pairs.length === 1 && before && after) {
      await vscode.commands.executeCommand('vscode.diff', before, after, title);
    } else await vscode.commands.executeCommand('vscode.changes', title, rows);
    return { pairs };
  }

  get activeComparison(): Comparison | undefined {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    if (!tab) return undefined;
    const [uri] = urisOf(tab);
    if (uri) return this.#documents.get(uri.toString())?.comparison;
    // The editor names no URI of an item that has only one side.
    const comparisons = [...this.#documents.values()].map(({ comparison }) => comparison);
    return comparisons.findLast((comparison) => comparison && tab.label.startsWith(oneLine(comparison.title)));
  }

  #add(fileName: string, text: string, servers: readonly Server[], comparison?: Comparison): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, authority: randomUUID(), path: `/${fileName}` });
    const ownership = vscode.Disposable.from(
      ...servers.map(({ cache }) => cache.own(() => this.#drop(uri.toString()))),
    );
    this.#documents.set(uri.toString(), { text, servers, comparison, ownership });
    return uri;
  }

  #drop(uri: string): void {
    this.#documents.get(uri)?.ownership.dispose();
    if (this.#documents.delete(uri)) this.#changed.fire(vscode.Uri.parse(uri));
  }

  #dropBlocked(): void {
    const { blockedServers } = this.app.settings;
    for (const [uri, { servers }] of this.#documents) {
      if (servers.some(({ session }) => isBlocked(session.server, blockedServers))) this.#drop(uri);
    }
  }
}
