import * as vscode from 'vscode';
import { cancelled } from '../../base/failure';
import { counted } from '../../base/wording';
import { type Answer, ServerSearch } from '../names/server-search';
import type { Server } from '../../servers/server';
import { couldProduce } from '../../servers/templates/uri-template';
import { guarded } from '../../editor/commands';
import { pickServer } from '../../editor/pick-server';
import { fillTemplate } from '../../editor/fill-template';
import type { App } from '../../app';
import type { ContextSet } from '../../sets/set-library';
import { type Target, targetOfStored } from '../../servers/target';
import { type Choice, PIN, type SearchItem, searchItemsOf } from './search-items';

/** The editor's cost for a keystroke grows with the number of rows that it is given. */
const SHOWN = 30;

export interface PickerOptions {
  readonly title: string;
  readonly only?: 'templates';
  readonly extras?: Extras;
}

/** What the main search adds: the sets, and on each row two buttons that leave the picker open. */
export interface Extras {
  readonly sets: readonly ContextSet[];
  readonly attach: (target: Target) => Promise<void>;
  readonly pin: (target: Target) => Promise<void>;
}

type Needs = Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'rememberedLists'>;

const keyOf = (row: SearchItem): string => `${row.label}\t${row.description ?? ''}\t${row.buttons?.length ?? 0}`;

/** The quick pick of a search over the servers’ lists. */
class Picker {
  readonly #pick = vscode.window.createQuickPick<SearchItem>();
  readonly #search: ServerSearch;
  #shown: { readonly query: string; readonly keys: string } | undefined;
  #isAway = false;
  #isVisible = false;

  constructor(
    private readonly app: Needs,
    private readonly options: PickerOptions,
  ) {
    this.#search = new ServerSearch(app.registry, { limit: SHOWN, only: options.only });
    void app.rememberedLists.recall();
    this.#search.onDidAnswer((answer) => this.#show(answer));
  }

  choose(): Promise<Choice> {
    const pick = this.#pick;
    Object.assign(pick, { title: this.options.title, matchOnDescription: true, keepScrollPosition: true });
    // The editor would otherwise sort the rows by its own idea of a match, and push Connect out of sight.
    Object.assign(pick, { sortByLabel: false });
    pick.placeholder = `Search by name, URI or description${this.options.only ? '' : ', or paste a URI'}`;
    return new Promise<Choice>((resolve, reject) => {
      pick.onDidChangeValue((query) => this.#search.ask(query));
      pick.onDidHide(() => {
        this.#isVisible = false;
        if (!this.#isAway) reject(cancelled());
      });
      pick.onDidTriggerItemButton(({ item, button }) => void this.#stepAway(() => this.#press(button, item.choice)));
      pick.onDidAccept(async () => {
        const choice = await this.#accepted();
        if (choice) resolve(choice);
      });
      this.#reveal();
    }).finally(() => {
      this.#search.dispose();
      pick.dispose();
    });
  }

  #reveal(): void {
    this.#isVisible = true;
    this.#pick.show();
  }

  get #firstChoice(): SearchItem | undefined {
    return this.#pick.items.find((row) => row.choice);
  }

  async #accepted(): Promise<Choice | undefined> {
    const [selected] = this.#pick.selectedItems;
    // Enter can overtake the rows for the last keystroke.
    const isCurrent = this.#shown?.query === this.#pick.value;
    if (!isCurrent) await this.#search.answered;
    const item = isCurrent && selected ? selected : this.#firstChoice;
    const choice = item?.choice;
    if (choice?.type !== 'connect') return choice;
    void this.#stepAway(() => Promise.allSettled(choice.servers.map(({ session }) => session.start())));
    return undefined;
  }

  async #press(button: vscode.QuickInputButton, choice: Choice | undefined): Promise<void> {
    const { extras } = this.options;
    if (!choice || !extras) return;
    const target = await targetOf(this.app, choice);
    await (button === PIN ? extras.pin(target) : extras.attach(target));
    // The row moves, or loses its pin.
    if (button === PIN) this.#search.ask(this.#pick.value);
  }

  /** For what takes the focus, or asks a question of its own. */
  async #stepAway(work: () => Promise<unknown>): Promise<void> {
    this.#isAway = true;
    this.#pick.ignoreFocusOut = true;
    await guarded(work);
    if (!this.#isVisible) {
      // The editor forgets the rows of a picker that was hidden.
      this.#pick.items = [...this.#pick.items];
      this.#reveal();
    }
    await vscode.commands.executeCommand('workbench.action.focusQuickOpen');
    this.#isAway = false;
    this.#pick.ignoreFocusOut = false;
  }

  /** Each assignment is a message to the editor, so only what has changed is assigned. */
  #show(answer: Answer): void {
    const pick = this.#pick;
    const { query, total, isListing } = answer;
    const title = this.options.title + (total === 0 || isListing ? '' : ` (${counted(total, 'entry', 'entries')})`);
    if (pick.busy !== isListing) pick.busy = isListing;
    if (pick.title !== title) pick.title = title;

    const rows = searchItemsOf(answer, this.app, { sets: this.options.extras?.sets, only: this.options.only });
    const keys = rows.map(keyOf).join('\n');
    const isSameQuery = this.#shown?.query === query;
    if (isSameQuery && this.#shown?.keys === keys) return;
    // The row to which the user has moved stays active while others arrive.
    const moved = isSameQuery ? pick.activeItems.find((row) => row !== this.#firstChoice) : undefined;
    this.#shown = { query, keys };
    pick.items = rows;
    const active = rows.find((row) => moved && keyOf(row) === keyOf(moved));
    if (active) pick.activeItems = [active];
  }
}

/** Those with a template that could make the URI are offered first. */
async function serverFor({ registry }: Needs, uri: string): Promise<Server> {
  const fits = ({ lists }: Server): number =>
    Number(lists.catalog.shown.templates.some(({ uriTemplate }) => couldProduce(uriTemplate, uri)));
  const servers = (await registry.all())
    .filter(({ session }) => !session.server.unusable)
    .sort((a, b) => fits(b) - fits(a));
  const [only] = servers;
  return only && servers.length === 1 ? only : pickServer(servers, 'Read the URI from');
}

async function targetOf(app: Needs, choice: Choice): Promise<Target> {
  if (choice.type === 'connect' || choice.type === 'set' || choice.type === 'passages') throw cancelled();
  if (choice.type === 'bookmark') return targetOfStored(app, choice.bookmark.ref, { mayRunLookup: true });
  if (choice.type === 'uri') return { server: await serverFor(app, choice.uri), uri: choice.uri, mayRunLookup: true };
  const { server, entry } = choice;
  if ('uri' in entry) return { server, uri: entry.uri, mayRunLookup: false };
  return {
    server,
    ...(await fillTemplate(server, { uriTemplate: entry.uriTemplate, values: new Map() }, app.bookmarks)),
  };
}

/** Asks for a resource: a listed one, a filled template, or any URI. */
export async function pickResource(app: Needs, options: PickerOptions): Promise<Target> {
  return targetOf(app, await new Picker(app, options).choose());
}

/** The main search, which also offers the sets. */
export async function searchResources(
  app: Needs,
  extras: Extras,
): Promise<Target | Extract<Choice, { type: 'set' | 'passages' }>> {
  const choice = await new Picker(app, { title: 'Search MCP Resources', extras }).choose();
  return choice.type === 'set' || choice.type === 'passages' ? choice : targetOf(app, choice);
}
