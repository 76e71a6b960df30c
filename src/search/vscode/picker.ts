import type * as vscode from 'vscode';
import { cancelled } from '../../base/failure';
import { counted } from '../../base/wording';
import { type Answer, ServerSearch } from '../names/server-search';
import type { Server } from '../../servers/server';
import { couldProduce } from '../../servers/templates/uri-template';
import { sampleOf, withRelated } from '../../editor/related';
import { pickServer } from '../../editor/pick-server';
import { fillTemplate } from '../../editor/fill-template';
import type { App } from '../../app';
import type { ContextSet } from '../../sets/set-library';
import { type Target, targetOfStored } from '../../servers/target';
import type { ResourceRequest } from '../../delivery/request';
import { type Collected, collectedOf } from '../collection';
import { Box, type Collect, type Gathering } from './box';
import {
  ATTACH,
  type Choice,
  linkButtonsOf,
  PIN,
  SAMPLE,
  type SearchItem,
  searchItemsOf,
  WITH_RELATED,
} from './search-items';

/** The editor's cost for a keystroke grows with the number of rows that it is given. */
const SHOWN = 30;

export interface PickerOptions {
  readonly title: string;
  readonly only?: 'templates';
  readonly extras?: Extras;
}

/** What the main search adds: the sets, collecting, and buttons on each row that leave the picker open. */
export interface Extras extends Gathering {
  readonly sets: readonly ContextSet[];
  requestFor(set: ContextSet): Promise<ResourceRequest>;
  pin(target: Target): Promise<void>;
  open(target: Target, options: { readonly preserveFocus: boolean }): Promise<void>;
  findPassages(query: string): Promise<void>;
}

type Needs = Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'rememberedLists'>;

const keyOf = (row: SearchItem): string => `${row.label}\t${row.description ?? ''}\t${row.buttons?.length ?? 0}`;

/** A collected row stands for its resource, if it has only one. */
function choiceOf({ choice, collected }: SearchItem): Choice | undefined {
  const [target, other] = collected?.request.targets ?? [];
  return choice ?? (target && !other ? { type: 'target', target } : undefined);
}

/** The quick pick of a search over the servers’ lists. */
class Picker {
  readonly #box: Box<SearchItem>;
  readonly #pick: vscode.QuickPick<SearchItem>;
  readonly #search: ServerSearch;
  #shown: { readonly query: string; readonly keys: string } | undefined;

  constructor(
    private readonly app: Needs,
    private readonly options: PickerOptions,
  ) {
    this.#box = new Box(options.extras, { ignoreFocusOut: false });
    this.#pick = this.#box.pick;
    this.#search = new ServerSearch(app.registry, { limit: SHOWN, only: options.only });
    this.#search.onDidAnswer((answer) => this.#show(answer));
  }

  choose(): Promise<Choice> {
    const pick = this.#pick;
    const { title, only, extras } = this.options;
    Object.assign(pick, { title, matchOnDescription: true });
    pick.placeholder = `Search by name, URI or description${only ? '' : ', or paste a link'}`;
    const collecting = extras?.collection.onDidChange(() => this.#search.ask(pick.value));
    const wire = (finish: (choice: Choice) => void): void => {
      pick.onDidChangeValue((query) => this.#search.ask(query));
      pick.onDidTriggerItemButton(({ item, button }) => this.#press(button, choiceOf(item)));
      pick.onDidAccept(async () => this.#accept(await this.#active(), finish));
    };
    const onceShown = (): void => {
      void this.app.rememberedLists.recall();
      this.#search.listAfresh();
    };
    return this.#box
      .show({ wire, onceShown, active: async () => this.#collectorOf(await this.#active()) })
      .finally(() => {
        this.#search.dispose();
        collecting?.dispose();
      });
  }

  get #firstChoice(): SearchItem | undefined {
    return this.#pick.items.find(choiceOf);
  }

  /** A key can overtake the rows for the last keystroke. */
  async #active(): Promise<Choice | undefined> {
    const [active] = this.#pick.activeItems;
    const isCurrent = this.#shown?.query === this.#pick.value;
    if (!isCurrent) await this.#search.answered;
    const item = isCurrent && active && this.#pick.items.includes(active) ? active : this.#firstChoice;
    return item && choiceOf(item);
  }

  /** While something is collected, the box stays. */
  #accept(choice: Choice | undefined, finish: (choice: Choice) => void): void {
    const { extras } = this.options;
    if (!choice) return;
    if (choice.type === 'connect') {
      this.#box.stepAway(() => Promise.allSettled(choice.servers.map(({ session }) => session.start())));
    } else if (!extras || !this.#box.isCollecting || choice.type === 'passages') finish(choice);
    else if (choice.type === 'set') this.#box.lendFocus(() => use(this.app, extras, choice));
    else this.#box.stepAway(() => use(this.app, extras, choice));
  }

  #collectorOf(choice: Choice | undefined): Collect | undefined {
    const { extras } = this.options;
    if (!choice || !extras || choice.type === 'connect' || choice.type === 'passages') return undefined;
    if (choice.type !== 'set') return async () => [collectedOf(await targetOf(this.app, choice))];
    const description = `a set of ${counted(choice.set.items.length, 'item')}`;
    return async () => [{ title: choice.set.name, description, request: await extras.requestFor(choice.set) }];
  }

  #press(button: vscode.QuickInputButton, choice: Choice | undefined): void {
    const { extras } = this.options;
    if (!choice || !extras) return;
    const target = (): Promise<Target> => targetOf(this.app, choice);
    if (button === WITH_RELATED) {
      this.#box.collect(async () => (await withRelated([await target()])).map((each) => collectedOf(each)));
    } else if (button === SAMPLE) {
      this.#box.collect(async () => {
        const table = await target();
        return [{ ...collectedOf(table, 'sample rows'), request: { targets: [await sampleOf(table)] } }];
      });
    } else if (button === ATTACH) {
      this.#box.lendFocus(async () => extras.attach({ targets: [await target()] }));
    } else if (button === PIN) {
      this.#box.stepAway(async () => {
        await extras.pin(await target());
        // The row moves, or loses its pin.
        this.#search.ask(this.#pick.value);
      });
    }
  }

  /** Each assignment is a message to the editor, so only what has changed is assigned. */
  #show(answer: Answer): void {
    const pick = this.#pick;
    const { query, total, isListing } = answer;
    const title = this.options.title + (total === 0 || isListing ? '' : ` (${counted(total, 'entry', 'entries')})`);
    if (pick.busy !== isListing) pick.busy = isListing;
    if (pick.title !== title) {
      pick.title = title;
      // An older editor shows the status in the title.
      this.#box.setStatus('');
    }

    const buttonsOf = ({ request: { targets } }: Collected): vscode.QuickInputButton[] =>
      targets[0] && targets.length === 1 ? linkButtonsOf(targets[0].uri) : [];
    const rows: SearchItem[] =
      query === '' && this.#box.isCollecting
        ? this.#box.collectedRows(buttonsOf)
        : searchItemsOf(answer, this.app, { sets: this.options.extras?.sets, only: this.options.only });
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
  if (choice.type === 'target') return choice.target;
  if (choice.type === 'bookmark') return targetOfStored(app, choice.bookmark.ref, { mayRunLookup: true });
  if (choice.type === 'uri') return { server: await serverFor(app, choice.uri), uri: choice.uri, mayRunLookup: true };
  const { server, entry } = choice;
  if ('uri' in entry) return { server, uri: entry.uri, mayRunLookup: false };
  return fillTemplate(server, { uriTemplate: entry.uriTemplate, values: new Map() }, app.bookmarks);
}

/** Asks for a resource: a listed one, a filled template, or any URI. */
export async function pickResource(app: Needs, options: PickerOptions): Promise<Target> {
  return targetOf(app, await new Picker(app, options).choose());
}

/** What Enter does in the main search. */
async function use(app: Needs, extras: Extras, choice: Choice): Promise<void> {
  if (choice.type === 'set') return extras.attach(await extras.requestFor(choice.set));
  if (choice.type === 'passages') return extras.findPassages(choice.query);
  return extras.open(await targetOf(app, choice), { preserveFocus: extras.collection.items.length > 0 });
}

/** The main search, which also offers the sets, and collects. */
export async function searchResources(app: Needs, extras: Extras): Promise<void> {
  await use(app, extras, await new Picker(app, { title: 'Search MCP Resources', extras }).choose());
}
