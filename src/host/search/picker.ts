import * as vscode from 'vscode';
import { throttle } from '../../core/async/throttle';
import { cancelled } from '../../core/model/failure';
import { counted } from '../../core/model/wording';
import { Ranking, type Source } from '../../core/search/ranking';
import type { Server } from '../../core/servers/registry';
import type { Bookmark } from '../../core/storage/bookmarks';
import { isSameSealed } from '../../core/storage/sealed-ref';
import { guarded } from '../commands';
import { pickServer } from '../picks/server';
import { fillTemplate } from '../picks/template';
import type { Services } from '../services';
import { type Target, targetOfStored } from '../target';
import { bookmarkRow, type Choice, connectRow, entryRow, type Row, under, uriRow } from './rows';

/** The editor's cost for a keystroke grows with the number of rows that it is given. */
const SHOWN = 30;
const PAGE_REST_MS = 15;
const URI = /^[a-z][a-z\d+.-]*:\S/i;

export interface PickerOptions {
  readonly title: string;
  /** Gives each row a button that leaves the picker open. */
  readonly attach?: (target: Target) => Promise<void>;
  readonly only?: 'templates';
}

function isSearched({ session }: Server): boolean {
  return session.state === 'connecting' || session.state === 'connected' || session.state === 'idle';
}

/** A quick pick over all that the connected servers list. It answers while their pages still arrive. */
class Picker {
  readonly #pick = vscode.window.createQuickPick<Row>();
  readonly #listed = new WeakSet<Server>();
  #servers: readonly Server[] = [];
  #search = { ranking: new Ranking('', SHOWN), controller: new AbortController(), done: Promise.resolve() };
  #shown = '';
  #isAway = false;

  constructor(
    private readonly services: Services,
    private readonly options: PickerOptions,
  ) {}

  choose(): Promise<Choice> {
    const pick = this.#pick;
    Object.assign(pick, { title: this.options.title, matchOnDescription: true, keepScrollPosition: true });
    pick.placeholder = 'Search by name, URI or description, or paste a URI';
    const follow = throttle(PAGE_REST_MS, () => this.#followServers());
    const listener = this.services.registry.onDidChange(follow);
    return new Promise<Choice>((resolve, reject) => {
      pick.onDidChangeValue((query) => this.#ask(query));
      pick.onDidHide(() => this.#isAway || reject(cancelled()));
      pick.onDidTriggerItemButton(({ item }) => void this.#stepAway(() => this.#attach(item.choice)));
      pick.onDidAccept(() => void this.#accepted().then((choice) => choice && resolve(choice)));
      pick.show();
      follow();
    }).finally(() => {
      listener.dispose();
      this.#search.controller.abort();
      pick.dispose();
    });
  }

  async #accepted(): Promise<Choice | undefined> {
    const [selected] = this.#pick.selectedItems;
    // Enter can overtake the rows for the last keystroke.
    const isCurrent = this.#shown.startsWith(`${this.#pick.value}\n`);
    if (!isCurrent) await this.#search.done;
    const choice = (isCurrent && selected ? selected : this.#pick.items.find((row) => row.choice))?.choice;
    if (choice?.type !== 'connect') return choice;
    void this.#stepAway(() => Promise.allSettled(choice.servers.map(({ session }) => session.start())));
    return undefined;
  }

  async #attach(choice: Choice | undefined): Promise<void> {
    if (choice) await this.options.attach?.(await targetOf(this.services, choice));
  }

  /** For what takes the focus, or asks a question of its own. */
  async #stepAway(work: () => Promise<unknown>): Promise<void> {
    this.#isAway = this.#pick.ignoreFocusOut = true;
    const dismissal = { isSeen: false };
    const listener = this.#pick.onDidHide(() => (dismissal.isSeen = true));
    await guarded(work);
    listener.dispose();
    if (dismissal.isSeen) {
      // The editor forgets the rows of a picker that was hidden.
      this.#pick.items = [...this.#pick.items];
      this.#pick.show();
    }
    await vscode.commands.executeCommand('workbench.action.focusQuickOpen');
    this.#isAway = this.#pick.ignoreFocusOut = false;
  }

  async #followServers(): Promise<void> {
    this.#servers = await this.services.registry.all();
    for (const server of this.#servers) {
      const { session, lists } = server;
      if (!session.connection || this.#listed.has(server)) continue;
      this.#listed.add(server);
      if (!lists.catalog.isLoaded || !lists.isLive) void lists.load({ interactive: false }).catch(() => undefined);
    }
    await this.#rank();
  }

  #ask(query: string): void {
    this.#search.controller.abort();
    this.#search = { ranking: new Ranking(query, SHOWN), controller: new AbortController(), done: Promise.resolve() };
    void this.#rank();
  }

  #rank(): Promise<void> {
    const search = this.#search;
    const rank = async (): Promise<void> => {
      const searched = this.#servers.filter(isSearched);
      const sources = searched.flatMap(({ key, lists: { catalog } }): Source[] => [
        ...(this.options.only
          ? []
          : [{ server: key, entries: catalog.resources.entries, isGrowing: catalog.isLoading && !catalog.isLoaded }]),
        { server: key, entries: catalog.templates.entries },
      ]);
      const { hits } = await search.ranking.over(sources, search.controller.signal);
      search.controller.signal.throwIfAborted();
      const rows = hits.flatMap(({ server, entry }) => {
        const owner = this.services.registry.get(server);
        return owner ? [entryRow(owner, entry, !!this.options.attach)] : [];
      });
      this.#show(search.ranking.query, rows, sources);
    };
    return (search.done = search.done.then(rank).catch(() => undefined));
  }

  #show(query: string, found: Row[], sources: readonly Source[]): void {
    const pick = this.#pick;
    const typed = query.trim();
    const waiting = this.#servers.filter((server) => !isSearched(server) && !server.session.server.blocked);
    const total = sources.reduce((sum, { entries }) => sum + entries.length, 0);
    const rows = [
      ...(typed === '' ? [...this.#bookmarkRows(), ...under('listed', found)] : found),
      ...(URI.test(typed) && !this.options.only ? [uriRow(typed)] : []),
      ...(waiting.length > 0 ? [connectRow(waiting)] : []),
    ];
    const isBusy = this.#servers.some(
      ({ session, lists }) => session.state === 'connecting' || lists.catalog.isLoading,
    );
    if (pick.busy !== isBusy) pick.busy = isBusy;
    const title =
      total === 0 || isBusy ? this.options.title : `${this.options.title} (${counted(total, 'entry', 'entries')})`;
    if (pick.title !== title) pick.title = title;

    const keyOf = (row: Row): string => `${row.label}\t${row.description ?? ''}`;
    const shown = `${query}\n${rows.map(keyOf).join('\n')}`;
    if (shown === this.#shown) return;
    const moved = this.#shown.startsWith(`${query}\n`)
      ? pick.activeItems.find((row) => row !== pick.items.find((r) => r.choice))
      : undefined;
    this.#shown = shown;
    pick.items = rows;
    const active = rows.find((row) => moved && keyOf(row) === keyOf(moved));
    if (active) pick.activeItems = [active];
  }

  #bookmarkRows(): Row[] {
    if (this.options.only) return [];
    const { registry, bookmarks } = this.services;
    const pins = bookmarks.pins.items;
    const recents = bookmarks.recents.items.filter(({ ref }) => !pins.some((pin) => isSameSealed(pin.ref, ref)));
    const rowsOf = (list: readonly Bookmark[], icon: string): Row[] =>
      list.flatMap((bookmark) => {
        const server = registry.get(bookmark.ref.server);
        return server ? [bookmarkRow(server, bookmark, icon, !!this.options.attach)] : [];
      });
    return [...under('pinned', rowsOf(pins, 'pinned')), ...under('recently opened', rowsOf(recents, 'history'))];
  }
}

async function targetOf(services: Services, choice: Choice): Promise<Target> {
  if (choice.type === 'connect') throw cancelled();
  if (choice.type === 'bookmark') return targetOfStored(services, choice.bookmark.ref);
  if (choice.type === 'uri') {
    const servers = (await services.registry.all()).filter(({ session }) => !session.server.blocked);
    const [only] = servers;
    return {
      server: only && servers.length === 1 ? only : await pickServer(servers, 'Read the URI from'),
      uri: choice.uri,
    };
  }
  const { server, entry } = choice;
  if ('uri' in entry) return { server, uri: entry.uri };
  return {
    server,
    ...(await fillTemplate(server, { uriTemplate: entry.uriTemplate, values: new Map() }, services.bookmarks)),
  };
}

/** Asks for a resource: a listed one, a filled template, or any URI. */
export async function pickResource(services: Services, options: PickerOptions): Promise<Target> {
  return targetOf(services, await new Picker(services, options).choose());
}
