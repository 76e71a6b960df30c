import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { throttle } from '../base/throttle';
import { counted } from '../base/wording';
import type { Server } from '../servers/server';
import { setContext } from '../editor/commands';
import type { App } from '../app';
import { onDidChangeSetting, settings } from '../editor/platform/settings';
import { childRows } from './children';
import { ServerIcons } from './icons';
import { itemOfRow } from './items';
import { toTreeItem } from '../editor/tree-item';
import { issue, type TreeRow } from './tree-row';

/** Each refresh arranges the whole list again, so a longer list is refreshed less often while it arrives. */
const REFRESH_REST = { leastMs: 100, msPerEntry: 0.006 };

interface ServerRow {
  row: TreeRow;
  /** A new one makes the editor show the row collapsed, so that only the user's expanding it connects. */
  id: string;
  wasExpanded: boolean;
  wasStopped: boolean;
  readonly refresh: () => void;
}

function collapsedRow(server: Server): Pick<ServerRow, 'row' | 'id' | 'wasExpanded'> {
  return { row: issue({ type: 'server', server }), id: randomUUID(), wasExpanded: false };
}

/** The Resources view. */
export class ResourceTree implements vscode.TreeDataProvider<TreeRow>, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<TreeRow | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #view: vscode.TreeView<TreeRow>;
  readonly #servers = new WeakMap<Server, ServerRow>();
  readonly #pins = issue({ type: 'pins' });
  #all: readonly Server[] = [];
  #hasSets = false;
  readonly #icons = new ServerIcons((server) => this.#rowOf(server).refresh());
  readonly #registrations: vscode.Disposable;

  constructor(
    private readonly app: Pick<
      App,
      'registry' | 'bookmarks' | 'uriSecrets' | 'followedPins' | 'rememberedLists' | 'sets' | 'setReader' | 'log'
    >,
  ) {
    const { registry, bookmarks, followedPins, log } = app;
    this.#view = vscode.window.createTreeView('mcpResources.servers', {
      treeDataProvider: this,
      canSelectMany: true,
      showCollapseAll: true,
    });
    const refreshAll = throttle(REFRESH_REST.leastMs, () => this.#refreshAll());
    this.#describe();
    this.#registrations = vscode.Disposable.from(
      this.#view,
      this.#view.onDidExpandElement(({ element }) => this.#onExpanded(element)),
      registry.onDidChange((server) => {
        if (!server) refreshAll();
        else if (server !== registry.workspace) this.#rowOf(server).refresh();
      }),
      followedPins.onDidChange(refreshAll),
      app.sets.onDidChange(refreshAll),
      app.setReader.onDidChange(() => this.#hasSets && refreshAll()),
      // Another window on this workspace may have pinned something.
      vscode.window.onDidChangeWindowState(() => void bookmarks.pins.reload().catch(log.error)),
      bookmarks.pins.onDidChange(refreshAll),
      ...['tree', 'agent', 'attach.blockedServers'].map((prefix) => onDidChangeSetting(prefix, refreshAll)),
    );
  }

  get selection(): readonly TreeRow[] {
    return this.#view.selection;
  }

  get isVisible(): boolean {
    return this.#view.visible;
  }

  async expand(server: Server): Promise<void> {
    await this.#view.reveal(this.#rowOf(server).row, { expand: true, select: false });
  }

  /** Only servers are ever revealed, and they stand at the top. */
  getParent(): undefined {
    return undefined;
  }

  async getChildren(parent: TreeRow | undefined): Promise<TreeRow[]> {
    const pins = this.app.bookmarks.pins.items;
    if (parent?.type === 'pins') return pins.map((pin) => issue({ type: 'pin', pin }));
    if (parent?.type === 'set')
      return parent.set.items.map((item) => issue({ type: 'setItem', set: parent.set, item }));
    // The editor drops the event of an expansion that meets a refresh, but still asks for the children.
    if (parent?.type === 'server' && !this.#rowOf(parent.server).wasExpanded) this.#onExpanded(parent);
    if (parent) return (await childRows(parent)).map(issue);
    const servers = await this.app.registry.allWithBrokenFiles();
    this.#all = servers;
    void this.app.rememberedLists.recall();
    setContext('hasNoServers', servers.length === 0);
    const sets = (await this.app.sets.files()).flatMap((file): TreeRow[] =>
      file.problem ? [issue({ type: 'setFile', file })] : file.sets.map((set) => issue({ type: 'set', set })),
    );
    this.#hasSets = sets.length > 0;
    return [...sets, ...(pins.length > 0 ? [this.#pins] : []), ...servers.map((server) => this.#rowOf(server).row)];
  }

  getTreeItem(row: TreeRow): vscode.TreeItem {
    const fields = itemOfRow(row, { app: this.app, icons: this.#icons, servers: this.#all });
    return toTreeItem(row.type === 'server' ? { ...fields, id: this.#rowOf(row.server).id } : fields);
  }

  dispose(): void {
    this.#registrations.dispose();
  }

  #rowOf(server: Server): ServerRow {
    const known = this.#servers.get(server);
    if (known) return known;
    const restMs = (): number =>
      REFRESH_REST.leastMs + server.lists.catalog.resources.entries.length * REFRESH_REST.msPerEntry;
    const refresh = throttle(restMs, () => this.#changed.fire(made.row));
    const made: ServerRow = {
      ...collapsedRow(server),
      wasStopped: true,
      refresh: () => {
        const isStopped = server.session.state === 'stopped';
        if (isStopped && !made.wasStopped) {
          Object.assign(made, collapsedRow(server));
          this.#refreshAll();
        } else refresh();
        made.wasStopped = isStopped;
      },
    };
    this.#servers.set(server, made);
    return made;
  }

  #onExpanded(row: TreeRow): void {
    if (row.type !== 'server') return;
    const current = this.#rowOf(row.server);
    // A row from before its server was stopped must not start it again.
    if (current.row !== row) return;
    current.wasExpanded = true;
    const { lists } = row.server;
    if (!lists.catalog.isLoaded || !lists.isLive) void lists.loadQuietly({ interactive: true });
  }

  #refreshAll(): void {
    this.#describe();
    this.#changed.fire(undefined);
  }

  #describe(): void {
    const audience = settings.get('tree.audience');
    const changed = this.app.followedPins.changedCount;
    this.#view.description = audience === 'all' ? undefined : `for the ${audience}`;
    this.#view.badge = changed > 0 ? { value: changed, tooltip: `${counted(changed, 'pin')} changed` } : undefined;
    setContext('hasPins', this.app.bookmarks.pins.items.length > 0);
  }
}
