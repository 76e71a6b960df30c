import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { plainLabel, plainPrompt } from '../../base/escape';
import { cancelled } from '../../base/failure';
import { counted, someOf } from '../../base/wording';
import type { ResourceRequest } from '../../delivery/request';
import { guarded, setContext } from '../../editor/commands';
import { HAS_KEYS_IN_PICK, setPrompt } from '../../editor/older-editors';
import { type Button, button } from '../../editor/quick-input';
import type { Target } from '../../servers/target';
import type { Collected, Collection } from '../collection';

const NAMED_COLLECTED = 8;

/** A quick pick hears of no key but Enter, so these come from commands. A window has one quick pick at a time. */
export const boxKeys = new vscode.EventEmitter<'collect' | 'attach'>();

/** What can be done with what a box finds. */
export interface Uses {
  attach(request: ResourceRequest): Promise<void>;
  saveAsSet(request: ResourceRequest): Promise<void>;
  addToSet(targets: readonly Target[]): Promise<void>;
  pin(targets: readonly Target[]): Promise<void>;
}

export interface Gathering {
  readonly uses: Uses;
  readonly collection: Collection;
}

/** Makes what a row stands for, which may take a read or a question. */
export type Collect = () => Promise<readonly Collected[]>;

export interface RowActions {
  /** For Enter. */
  readonly accept?: () => unknown;
  /** For Shift+Enter, and for Ctrl+Enter. */
  readonly collect?: Collect;
  /** For Ctrl+Enter on a row that cannot be collected. */
  readonly request?: () => Promise<ResourceRequest>;
  readonly buttons?: readonly Button[];
}

export type Row = Omit<vscode.QuickPickItem, 'buttons'> & RowActions;

/** The search that fills a box. */
interface Source {
  /** Stands for all that the rows depend on of the user's input. */
  query(): string;
  /** Starts to find the rows anew. */
  search(): void;
  /** Resolves when the rows for the present query are shown. */
  answered(): Promise<void>;
  /**
   * For work that changes the tree. The editor's tree learns of losing the focus a moment late, and takes the focus back
   * if it is refreshed in that moment, which closes the box.
   */
  onceShown(): void;
}

export function rowOf(icon: string, label: string, description: string, actions: RowActions): Row {
  return {
    ...actions,
    label: plainLabel(label),
    description: plainLabel(description),
    iconPath: new vscode.ThemeIcon(icon),
    alwaysShow: true,
  };
}

export function under(heading: string, rows: readonly Row[]): Row[] {
  return rows.length === 0 ? [] : [{ label: heading, kind: vscode.QuickPickItemKind.Separator }, ...rows];
}

const tooltipsOf = (buttons: readonly vscode.QuickInputButton[] = []): string =>
  buttons.map(({ tooltip }) => tooltip).join();
const keyOf = (row: Row): string => [row.label, row.description, row.detail, tooltipsOf(row.buttons)].join('\t');

/** The quick pick of Search Resources and Find Passages. It outlasts other questions, and with `gathering` it collects. */
export class Box<Result = void> {
  readonly pick = vscode.window.createQuickPick<Row>();
  /** Keys can come faster than their work is done. */
  readonly #queue = pLimit(1);
  #status: { readonly text: string; readonly buttons: readonly Button[] } = { text: '', buttons: [] };
  #shown: { readonly query: string; readonly keys: string } | undefined;
  #isAway = false;
  #isVisible = false;
  #isClosed = false;
  #end: (next: () => Promise<Result>) => void = () => undefined;

  constructor(
    private readonly source: Source,
    private readonly gathering?: Gathering,
  ) {
    // Without `sortByLabel`, the editor would sort the rows by its own idea of a match.
    // Until it is assigned, `ignoreFocusOut` reads as true and acts as false.
    Object.assign(this.pick, { keepScrollPosition: true, sortByLabel: false, ignoreFocusOut: false });
  }

  get isCollecting(): boolean {
    return this.#collected.length > 0;
  }

  get #collected(): readonly Collected[] {
    return this.gathering?.collection.items ?? [];
  }

  /** Resolves when the box has closed, with what is to be done in its place. */
  async show(): Promise<() => Promise<Result>> {
    const { pick, source } = this;
    const ended = new Promise<() => Promise<Result>>((resolve) => (this.#end = resolve));
    const keys = boxKeys.event((key) => {
      if (!this.#isVisible) return;
      void this.#queue(async () => (key === 'attach' ? this.#attach() : this.#add((await this.#active())?.collect)));
    });
    pick.onDidHide(() => {
      this.#setVisible(false);
      if (!this.#isAway) this.#cancel();
    });
    pick.onDidChangeValue(() => source.search());
    pick.onDidAccept(async () => (await this.#active())?.accept?.());
    pick.onDidTriggerButton((pressed) => (pressed as Button).run());
    pick.onDidTriggerItemButton((event) => (event.button as Button).run());
    this.#showStatus();
    this.#setVisible(true);
    pick.show();
    // By its answer to any command, the editor has taken in what was sent before.
    void Promise.allSettled([vscode.commands.executeCommand('noop')]).then(() => this.#isClosed || source.onceShown());
    const next = await ended;
    this.#setVisible(false);
    keys.dispose();
    pick.dispose();
    return next;
  }

  closeFor(next: () => Promise<Result>): void {
    this.#isClosed = true;
    this.#end(next);
  }

  /** As `closeFor`, but while something is collected the box stays. */
  leaveFor(work: () => Promise<Result>): void {
    if (this.isCollecting) this.lendFocus(work);
    else this.closeFor(work);
  }

  /** For what may ask a question of its own. The box then comes back. */
  stepAway(work: () => unknown): void {
    void this.#queue(() => this.#away(work));
  }

  /** For what gives the focus to chat or a terminal. Only showing the box anew gives it back, so that typing goes on. */
  lendFocus(work: () => Promise<unknown>): void {
    this.stepAway(async () => {
      await work();
      if (!this.#isVisible) return;
      const hidden = new Promise((resolve) => this.pick.onDidHide(resolve));
      this.pick.hide();
      await hidden;
    });
  }

  collect(collect: Collect): void {
    void this.#queue(() => this.#add(collect));
  }

  /** The actions of a row that can be collected. It gets a button for that where no key does it. */
  collectable(collect: Collect, buttons: readonly Button[]): RowActions {
    const own = HAS_KEYS_IN_PICK ? [] : [button('add', 'Collect', () => this.collect(collect))];
    return { collect, buttons: [...own, ...buttons] };
  }

  /** What is collected, for an empty box. */
  collectedRows(actionsOf: (collected: Collected) => RowActions = () => ({})): Row[] {
    const rows = this.#collected.map((collected) => {
      const { accept, buttons = [] } = actionsOf(collected);
      const remove = button('close', 'Remove', () => this.stepAway(() => this.gathering?.collection.remove(collected)));
      return rowOf('check', collected.title, collected.description, { accept, buttons: [...buttons, remove] });
    });
    return under('collected', rows);
  }

  /** The line under the box and the buttons of its title, to which it adds its own. */
  setStatus(text: string, buttons: readonly Button[] = []): void {
    this.#status = { text, buttons };
    this.#showStatus();
  }

  /** Each assignment is a message to the editor, so only rows that have changed are assigned. */
  setRows(query: string, rows: readonly Row[]): void {
    const { pick } = this;
    const keys = rows.map(keyOf).join('\n');
    const isSameQuery = this.#shown?.query === query;
    if (isSameQuery && this.#shown?.keys === keys) return;
    // The row to which the user has moved stays active while others arrive.
    const moved = isSameQuery ? pick.activeItems.find((row) => row !== this.#firstRow) : undefined;
    this.#shown = { query, keys };
    pick.items = rows;
    const active = rows.find((row) => moved && keyOf(row) === keyOf(moved));
    if (active) pick.activeItems = [active];
  }

  get #firstRow(): Row | undefined {
    return this.pick.items.find(({ kind }) => kind !== vscode.QuickPickItemKind.Separator);
  }

  /** A key can overtake the rows for the last keystroke. */
  async #active(): Promise<Row | undefined> {
    const [active] = this.pick.activeItems;
    const isCurrent = this.#shown?.query === this.source.query();
    if (!isCurrent) await this.source.answered();
    return isCurrent && active && this.pick.items.includes(active) ? active : this.#firstRow;
  }

  /** The box is cleared first, since the user may type on while the row is read. */
  async #add(collect: Collect | undefined): Promise<void> {
    if (!collect) return;
    this.pick.value = '';
    await this.#away(async () => this.gathering?.collection.add(await collect()));
  }

  /** Where the user backs out of a question on the way, the box comes back with all that it held. */
  async #attach(): Promise<void> {
    const row = this.isCollecting ? undefined : await this.#active();
    await this.#away(async () => {
      const { gathering } = this;
      const request = this.isCollecting
        ? await gathering?.collection.request()
        : ((await row?.request?.()) ?? (await row?.collect?.())?.[0]?.request);
      if (!gathering || !request) return;
      await gathering.uses.attach(request);
      this.#cancel();
    });
  }

  #cancel(): void {
    this.closeFor(() => Promise.reject(cancelled()));
  }

  async #away(work: () => unknown): Promise<void> {
    const { pick } = this;
    const isOpen = (): boolean => !this.#isClosed;
    if (!isOpen()) return;
    this.#isAway = true;
    this.#showStatus();
    await guarded(work);
    if (!isOpen()) return;
    if (!this.#isVisible) {
      // The editor forgets the rows of a picker that was hidden.
      pick.items = [...pick.items];
      pick.show();
      this.#setVisible(true);
    }
    this.#isAway = false;
    this.#showStatus();
    // The work may have collected, pinned or read something that the rows show.
    this.source.search();
  }

  #setVisible(isVisible: boolean): void {
    this.#isVisible = isVisible;
    if (this.gathering) setContext('isGathering', isVisible);
  }

  #showStatus(): void {
    const { pick, gathering, isCollecting } = this;
    const titles = this.#collected.map(({ title }) => title);
    const hint = isCollecting
      ? `${HAS_KEYS_IN_PICK ? 'Ctrl+Enter' : 'The paperclip above'} attaches ${counted(titles.length, 'item')}: ${someOf(titles, NAMED_COLLECTED)}.`
      : gathering && HAS_KEYS_IN_PICK && 'Shift+Enter collects a row, and Ctrl+Enter attaches.';
    setPrompt(pick, plainPrompt([this.#status.text, hint].filter(Boolean).join(' ')) || undefined);
    const saveAsSet = async (): Promise<void> => gathering?.uses.saveAsSet(await gathering.collection.request());
    const own = [
      button('attach', 'Attach What Is Collected', () => boxKeys.fire('attach')),
      button('layers', 'Save What Is Collected as a Set', () => this.stepAway(saveAsSet)),
    ];
    const buttons = [...(isCollecting ? own : []), ...this.#status.buttons];
    if (tooltipsOf(buttons) !== tooltipsOf(pick.buttons)) pick.buttons = buttons;
    const staysOpen = isCollecting || this.#isAway;
    if (pick.ignoreFocusOut !== staysOpen) pick.ignoreFocusOut = staysOpen;
  }
}
