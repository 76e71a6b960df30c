import pLimit from 'p-limit';
import * as vscode from 'vscode';
import { plainLabel, plainPrompt } from '../../base/escape';
import { cancelled } from '../../base/failure';
import { counted, someOf } from '../../base/wording';
import type { ResourceRequest } from '../../delivery/request';
import { guarded, setContext } from '../../editor/commands';
import { HAS_KEYS_IN_PICK, setPrompt } from '../../editor/older-editors';
import type { Collected, Collection } from '../collection';

const NAMED_COLLECTED = 8;

export const button = (icon: string, tooltip: string): vscode.QuickInputButton => ({
  iconPath: new vscode.ThemeIcon(icon),
  tooltip,
});
const ATTACH_COLLECTED = button('attach', 'Attach What Is Collected');
const SAVE_COLLECTED = button('layers', 'Save What Is Collected as a Set');
const REMOVE = button('close', 'Remove');
const COLLECT = button('add', 'Collect');
/** For each row that can be collected, where no key does that. */
export const COLLECT_BUTTONS = HAS_KEYS_IN_PICK ? [] : [COLLECT];

type Key = 'collect' | 'attach';

/** A quick pick hears of no key but Enter, so these come from commands. A window has one quick pick at a time. */
export const boxKeys = new vscode.EventEmitter<Key>();

/** What a box needs to collect. */
export interface Gathering {
  readonly collection: Collection;
  attach(request: ResourceRequest): Promise<void>;
  saveAsSet(request: ResourceRequest): Promise<void>;
}

export interface BoxRow extends vscode.QuickPickItem {
  readonly collected?: Collected;
}

/** Makes what a row stands for, which may take a read or a question. */
export type Collect = () => Promise<readonly Collected[]>;

interface Owner<Result> {
  /** Of the row that Enter would take, if that can be attached. */
  active(key: Key): Promise<Collect | undefined>;
  /** Listens to the quick pick, and calls `finish` to close it. */
  wire(finish: (result: Result) => void): void;
  /**
   * For work that changes the tree. The editor's tree learns of losing the focus a moment late, and takes the focus back
   * if it is refreshed in that moment, which closes the box.
   */
  onceShown(): void;
}

/** What the quick picks of Search Resources and Find Passages share: they outlast other questions, and they collect. */
export class Box<Row extends BoxRow> {
  readonly pick = vscode.window.createQuickPick<Row>();
  /** Keys can come faster than their work is done. */
  readonly #queue = pLimit(1);
  #status: { readonly text: string; readonly buttons: readonly vscode.QuickInputButton[] } = { text: '', buttons: [] };
  #isAway = false;
  #isVisible = false;
  #isClosed = false;
  #close = (): void => undefined;

  constructor(
    private readonly gathering: Gathering | undefined,
    private readonly options: { readonly ignoreFocusOut: boolean },
  ) {
    // Without `sortByLabel`, the editor would sort the rows by its own idea of a match.
    Object.assign(this.pick, { keepScrollPosition: true, sortByLabel: false });
  }

  get isCollecting(): boolean {
    return (this.gathering?.collection.items.length ?? 0) > 0;
  }

  /** Rejects as cancelled where it ends without a result: by Escape, or because it has attached. */
  show<Result>(owner: Owner<Result>): Promise<Result> {
    const { pick, gathering } = this;
    const keys = boxKeys.event((key) => {
      if (this.#isVisible) void this.#queue(() => (key === 'collect' ? this.#collectRow(owner) : this.#attach(owner)));
    });
    return new Promise<Result>((resolve, reject) => {
      this.#close = () => reject(cancelled());
      pick.onDidHide(() => {
        this.#setVisible(false);
        if (!this.#isAway) this.#close();
      });
      pick.onDidTriggerButton((pressed) => {
        const request = gathering?.collection.request;
        if (pressed === ATTACH_COLLECTED) void this.#queue(() => this.#attach(owner));
        else if (pressed === SAVE_COLLECTED && request) this.stepAway(() => gathering.saveAsSet(request));
      });
      pick.onDidTriggerItemButton(({ item, button: pressed }) => {
        if (pressed === COLLECT) {
          pick.activeItems = [item];
          boxKeys.fire('collect');
        } else if (pressed === REMOVE && item.collected) {
          gathering?.collection.remove(item.collected);
          this.#showStatus();
        }
      });
      owner.wire(resolve);
      this.#showStatus();
      this.#setVisible(true);
      pick.show();
      // By its answer to any command, the editor has taken in what was sent before.
      void Promise.allSettled([vscode.commands.executeCommand('noop')]).then(() => this.#isClosed || owner.onceShown());
    }).finally(() => {
      this.#isClosed = true;
      this.#setVisible(false);
      keys.dispose();
      pick.dispose();
    });
  }

  /** The line under the box and the buttons of its title, to which it adds its own. */
  setStatus(text: string, buttons: readonly vscode.QuickInputButton[] = []): void {
    this.#status = { text, buttons };
    this.#showStatus();
  }

  /** What is collected, for an empty box. `buttonsOf` gives further ones for a row. */
  collectedRows(buttonsOf: (collected: Collected) => vscode.QuickInputButton[] = () => []): BoxRow[] {
    const rows = (this.gathering?.collection.items ?? []).map((collected) => ({
      collected,
      label: plainLabel(collected.title),
      description: plainLabel(collected.description),
      iconPath: new vscode.ThemeIcon('check'),
      buttons: [...buttonsOf(collected), REMOVE],
      alwaysShow: true,
    }));
    return rows.length > 0 ? [{ label: 'collected', kind: vscode.QuickPickItemKind.Separator }, ...rows] : [];
  }

  /** For what may ask a question of its own. The box then comes back. */
  stepAway(work: () => unknown): void {
    void this.#queue(() => this.#away(work));
  }

  /** For what gives the focus to chat or a terminal. Only showing the box anew gives it back, so that typing goes on. */
  lendFocus(work: () => Promise<void>): void {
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

  async #collectRow(owner: Owner<unknown>): Promise<void> {
    const collect = await owner.active('collect');
    if (collect) await this.#add(collect);
  }

  /** The box is cleared first, since the user may type on while the row is read. */
  #add(collect: Collect): Promise<void> {
    this.pick.value = '';
    return this.#away(async () => this.gathering?.collection.add(await collect()));
  }

  /** Where the user backs out of a question on the way, the box comes back with all that it held. */
  async #attach(owner: Owner<unknown>): Promise<void> {
    const { gathering } = this;
    const collect = this.isCollecting ? () => Promise.resolve([]) : await owner.active('attach');
    if (!gathering || !collect) return;
    await this.#away(async () => {
      const [row] = await collect();
      const request = row?.request ?? gathering.collection.request;
      if (request) await gathering.attach(request);
      this.#isClosed = true;
      this.#close();
    });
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
  }

  #setVisible(isVisible: boolean): void {
    this.#isVisible = isVisible;
    if (this.gathering) setContext('isGathering', isVisible);
  }

  /** Each assignment is a message to the editor, so only what has changed is assigned. */
  #showStatus(): void {
    const { pick, gathering, isCollecting } = this;
    const titles = gathering?.collection.items.map(({ title }) => title) ?? [];
    const hint = isCollecting
      ? `${HAS_KEYS_IN_PICK ? 'Ctrl+Enter' : 'The paperclip above'} attaches ${counted(titles.length, 'item')}: ${someOf(titles, NAMED_COLLECTED)}.`
      : gathering && HAS_KEYS_IN_PICK && 'Shift+Enter collects a row, and Ctrl+Enter attaches.';
    setPrompt(pick, plainPrompt([this.#status.text, hint].filter(Boolean).join(' ')) || undefined);
    const buttons = [...(isCollecting ? [ATTACH_COLLECTED, SAVE_COLLECTED] : []), ...this.#status.buttons];
    if (buttons.length !== pick.buttons.length || buttons.some((each, at) => each !== pick.buttons[at])) {
      pick.buttons = buttons;
    }
    const staysOpen = this.options.ignoreFocusOut || isCollecting || this.#isAway;
    if (pick.ignoreFocusOut !== staysOpen) pick.ignoreFocusOut = staysOpen;
  }
}
