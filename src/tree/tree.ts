import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { throttle } from '../base/throttle';
import { counted } from '../base/wording';
import type { ResourceRequest } from '../delivery/request';
import type { Server } from '../servers/server';
import { setContext } from '../editor/commands';
import type { App } from '../app';
import { onDidChangeSetting, settings } from '../editor/platform/settings';
import { ServerIcons } from './icons';
import { type Needs, pinsRow } from './resource-rows';
import { serverItem } from './server-item';
import { ServerRows } from './server-rows';
import { rowsOfSetFile } from './set-rows';
import { toTreeItem } from '../editor/tree-item';
import { issue, type RowFields, type TreeRow } from './tree-row';

/** Each refresh arranges the whole list again, so a longer list is refreshed less often while it arrives. */
const REFRESH_REST = { leastMs: 100, msPerEntry: 0.006 };

interface ServerRow {
  row: TreeRow;
  wasExpanded: boolean;
  wasStopped: boolean;
  readonly refresh: () => void;
}

/** The Resources view. */
export class ResourceTree implements vscode.TreeDataProvider<TreeRow> {
  readonly #changed = new vscode.EventEmitter<TreeRow | undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly view: vscode.TreeView<TreeRow>;
  readonly #servers = new WeakMap<Server, ServerRow>();
  #all: readonly Server[] = [];
  #hasSets = false;
  readonly #icons = new ServerIcons((server) => this.#rowOf(server).refresh());

  constructor(
    private readonly app: Needs & Pick<App, 'rememberedLists' | 'sets' | 'log'>,
    subscriptions: vscode.ExtensionContext['subscriptions'],
  ) {
    const { registry, bookmarks, followedPins, log } = app;
    this.view = vscode.window.createTreeView('mcpResources.servers', {
      treeDataProvider: this,
      canSelectMany: true,
      showCollapseAll: true,
    });
    const refreshAll = throttle(REFRESH_REST.leastMs, () => this.#refreshAll());
    this.#describe();
    subscriptions.push(
      this.view,
      this.view.onDidExpandElement(({ element }) => this.#onExpanded(element)),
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

  async expand(server: Server): Promise<void> {
    await this.view.reveal(this.#rowOf(server).row, { expand: true, select: false });
  }

  /** Only servers are ever revealed, and they stand at the top. */
  getParent(): undefined {
    return undefined;
  }

  async getChildren(parent: TreeRow | undefined): Promise<TreeRow[]> {
    // The editor drops the event of an expansion that meets a refresh, but still asks for the children.
    if (parent?.type === 'server' && !this.#rowOf(parent.server).wasExpanded) this.#onExpanded(parent);
    if (parent) return ((await parent.children?.()) ?? []).map(issue);
    const servers = await this.app.registry.allWithBrokenFiles();
    this.#all = servers;
    void this.app.rememberedLists.recall();
    setContext('hasNoServers', servers.length === 0);
    const sets = (await this.app.sets.files()).flatMap((file) => rowsOfSetFile(file, this.app.setReader));
    this.#hasSets = sets.length > 0;
    const pins = this.app.bookmarks.pins.items.length > 0 ? [pinsRow(this.app)] : [];
    return [...sets, ...pins, ...servers.map((server) => this.#rowOf(server).row)].map(issue);
  }

  getTreeItem(row: TreeRow): vscode.TreeItem {
    const { click, children, ...fields } = row.type === 'server' ? { ...row, ...this.#lookOf(row.server) } : row;
    const { Collapsed, None } = vscode.TreeItemCollapsibleState;
    const command = click ? { command: `mcpResources.${click}`, title: 'Open', arguments: [row] } : undefined;
    return toTreeItem({ collapsibleState: children ? Collapsed : None, command, ...fields });
  }

  /** A server's row is refreshed alone, so its look is found each time. */
  #lookOf(server: Server): RowFields {
    const hasNamesake = this.#all.some((other) => other !== server && other.name === server.name);
    return serverItem(server, this.#icons.of(server, server.session.info?.icons), hasNamesake);
  }

  /** A new id makes the editor show the row collapsed, so that only the user's expanding it connects. */
  #collapsedRow(server: Server): Pick<ServerRow, 'row' | 'wasExpanded'> {
    const rows = new ServerRows(this.app, this.#icons, server);
    const request = async (): Promise<ResourceRequest> =>
      rows.requestOf((await server.lists.load({ interactive: true })).resources.entries);
    const row = issue({ type: 'server', server, id: randomUUID(), children: () => rows.top(), request });
    return { row, wasExpanded: false };
  }

  #rowOf(server: Server): ServerRow {
    const known = this.#servers.get(server);
    if (known) return known;
    const restMs = (): number =>
      REFRESH_REST.leastMs + server.lists.catalog.resources.entries.length * REFRESH_REST.msPerEntry;
    const refresh = throttle(restMs, () => this.#changed.fire(made.row));
    const made: ServerRow = {
      ...this.#collapsedRow(server),
      wasStopped: true,
      refresh: () => {
        const isStopped = server.session.state === 'stopped';
        if (isStopped && !made.wasStopped) {
          Object.assign(made, this.#collapsedRow(server));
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
    this.view.description = audience === 'all' ? undefined : `for the ${audience}`;
    this.view.badge = changed > 0 ? { value: changed, tooltip: `${counted(changed, 'pin')} changed` } : undefined;
    setContext('hasPins', this.app.bookmarks.pins.items.length > 0);
  }
}
