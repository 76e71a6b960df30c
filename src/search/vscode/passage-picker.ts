import * as vscode from 'vscode';
import type { Passage, PassageSearch } from '../passages/passage-search';
import { throttle } from '../../base/throttle';
import { oneLine, plainLabel, plainPrompt } from '../../base/escape';
import { cancelled } from '../../base/failure';
import { counted, formatNumber } from '../../base/wording';
import { withoutInlineMarks } from '../passages/inline-marks';
import { titleOfPlace } from '../scope-walk';
import { maskedStart } from '../../secrets/mask';
import { guarded } from '../../editor/commands';
import { withRemedy } from '../../editor/remedy';

const SHOWN = 20;
const PROGRESS_REST_MS = 250;
const SENTENCE_LENGTH = 240;
const MOST_NOT_SEARCHED = 1000;

const button = (icon: string, tooltip: string): vscode.QuickInputButton => ({
  iconPath: new vscode.ThemeIcon(icon),
  tooltip,
});
const ROW_BUTTONS = {
  pin: button('pin', 'Pin'),
  addToSet: button('layers', 'Add to Set'),
  attach: button('attach', 'Attach'),
};
const STOP = button('search-stop', 'Cancel Reading');
const ATTACH_BEST = button('attach', 'Attach the Best');
const ELSEWHERE = button('server', 'Search Elsewhere…');

export type PassageAction = keyof typeof ROW_BUTTONS;

/** How the picker ended. */
export type Picked =
  | { readonly type: 'open'; readonly passage: Passage }
  | { readonly type: 'best' | 'elsewhere'; readonly question: string };

interface PassageItem extends vscode.QuickPickItem {
  readonly value?: Passage | 'best' | 'continue' | 'not-searched';
}

function passageItem(passage: Passage): PassageItem {
  const { place, headings, startLine, endLine, sentence, text, isMarkdown } = passage;
  const { session } = place.server;
  const title = titleOfPlace(place);
  const lines = startLine === endLine ? `line ${startLine}` : `lines ${startLine}-${endLine}`;
  // A heading is shown already, and a short sentence leaves room for the next.
  const rest = text.slice(text.indexOf(sentence)).replace(/^(?:#+ .*\s+)+(?=\S)/, '');
  const excerpt = maskedStart(rest, SENTENCE_LENGTH, session.secrets).replace(/\s+/g, ' ').trim();
  return {
    value: passage,
    label: plainLabel(withoutInlineMarks(session.mask(headings.slice(-2).join(' › '))) || title),
    description: plainLabel([place.server.name, headings.length > 0 && title, lines].filter(Boolean).join(' · ')),
    detail: plainLabel(isMarkdown ? withoutInlineMarks(excerpt) : excerpt),
    buttons: Object.values(ROW_BUTTONS),
    alwaysShow: true,
  };
}

function actionItem(value: PassageItem['value'], icon: string, label: string, description: string): PassageItem {
  return { value, label, description, iconPath: new vscode.ThemeIcon(icon), alwaysShow: true };
}

const keyOf = ({ label, description = '', detail = '' }: PassageItem): string => `${label}\t${description}\t${detail}`;

/** The quick pick of Find Passages. It ranks again at each keystroke, and as the resources are read. */
export class PassagePicker {
  readonly #pick = vscode.window.createQuickPick<PassageItem>();
  readonly #refreshSoon = throttle(PROGRESS_REST_MS, () => this.#refresh());
  /** Keystrokes that come during a ranking make one more. */
  readonly #refreshNow = throttle(0, () => this.#refresh());
  #reading: AbortController | undefined;
  #shown: { readonly question: string; readonly keys: string } | undefined;
  #isAway = false;
  #isOpen = true;

  constructor(
    private readonly search: PassageSearch,
    private readonly act: (action: PassageAction, passage: Passage) => Promise<void>,
  ) {}

  choose(where: string, question: string): Promise<Picked> {
    const pick = this.#pick;
    // Without `sortByLabel`, the editor would move up the rows whose headings hold what is typed.
    Object.assign(pick, { value: question, ignoreFocusOut: true, keepScrollPosition: true, sortByLabel: false });
    pick.title = oneLine(`Find Passages in ${where}`);
    pick.placeholder = 'Ask a question, in any language';
    return new Promise<Picked>((resolve, reject) => {
      pick.onDidChangeValue(this.#refreshNow);
      pick.onDidHide(() => this.#isAway || reject(cancelled()));
      pick.onDidTriggerButton((pressed) => {
        if (pressed === STOP) this.#reading?.abort();
        else resolve({ type: pressed === ATTACH_BEST ? 'best' : 'elsewhere', question: pick.value });
      });
      pick.onDidTriggerItemButton(({ item: { value }, button: pressed }) => {
        const action = (Object.keys(ROW_BUTTONS) as PassageAction[]).find((name) => ROW_BUTTONS[name] === pressed);
        if (action && typeof value === 'object') void this.#stepAway(() => this.act(action, value));
      });
      pick.onDidAccept(async () => {
        const value = await this.#accepted();
        if (value === 'continue') void this.#read();
        else if (value === 'not-searched') void this.#stepAway(() => this.#showNotSearched());
        else if (value === 'best') resolve({ type: 'best', question: pick.value });
        else if (value) resolve({ type: 'open', passage: value });
      });
      pick.show();
      void this.#read();
    }).finally(() => {
      this.#isOpen = false;
      this.#reading?.abort();
      pick.dispose();
    });
  }

  /** Enter can overtake the rows for the last keystroke. */
  async #accepted(): Promise<PassageItem['value']> {
    const pick = this.#pick;
    if (this.#shown?.question === pick.value) return pick.selectedItems[0]?.value;
    await this.#refresh();
    const value = pick.items[0]?.value;
    return typeof value === 'object' ? value : undefined;
  }

  async #read(): Promise<void> {
    if (this.#reading) return;
    this.#reading = new AbortController();
    const done = this.search.read(this.#reading.signal, this.#refreshSoon);
    this.#refreshNow();
    await done;
    this.#reading = undefined;
    this.#refreshNow();
  }

  /** For what takes the focus, or asks a question of its own. */
  async #stepAway(work: () => Promise<void>): Promise<void> {
    this.#isAway = true;
    await guarded(work);
    // The editor forgets the rows of a picker that was hidden.
    this.#pick.items = [...this.#pick.items];
    this.#pick.show();
    await vscode.commands.executeCommand('workbench.action.focusQuickOpen');
    this.#isAway = false;
  }

  async #showNotSearched(): Promise<void> {
    const { notSearched } = this.search.walk;
    const items = notSearched.slice(0, MOST_NOT_SEARCHED).map(({ title, failure }) => ({
      label: plainLabel(title),
      detail: plainLabel(withRemedy(failure), 1000),
    }));
    const first = items.length < notSearched.length ? `: the first ${formatNumber(items.length)}` : '';
    await vscode.window.showQuickPick(items, { title: `Not searched${first}`, matchOnDetail: true });
  }

  #refresh(): Promise<void> {
    return guarded(async () => {
      const question = this.#pick.value;
      const passages = this.#isOpen && question.trim() !== '' ? await this.search.find(question, SHOWN) : [];
      if (this.#isOpen && question === this.#pick.value) this.#show(question, passages);
    });
  }

  #show(question: string, passages: readonly Passage[]): void {
    const pick = this.#pick;
    const { summary, notSearched, remaining } = this.search.walk;
    const isReading = this.#reading !== undefined;
    const isFruitless = !isReading && passages.length === 0 && question.trim() !== '';
    const missed = !isReading && notSearched.length > 0;
    const named =
      notSearched
        .slice(0, 3)
        .map(({ title }) => title)
        .join(', ') + (notSearched.length > 3 ? ', …' : '');
    const status = [
      isFruitless && 'No passage fits.',
      `${summary}${isReading ? '…' : '.'}`,
      missed && `Not searched: ${named}`,
    ];
    const buttons = [...(isReading ? [STOP] : []), ...(passages.length > 0 ? [ATTACH_BEST] : []), ELSEWHERE];
    pick.busy = isReading;
    pick.prompt = plainPrompt(status.filter(Boolean).join(' '));
    if (buttons.length !== pick.buttons.length || buttons[0] !== pick.buttons[0]) pick.buttons = buttons;

    const rows = [
      ...passages.map(passageItem),
      passages.length > 0 &&
        actionItem('best', 'attach', 'Attach the Best', 'as many as fit in the budget, in one chip'),
      !isReading &&
        remaining > 0 &&
        actionItem('continue', 'debug-continue', 'Continue Reading', `${counted(remaining, 'resource')} left`),
      missed && actionItem('not-searched', 'warning', 'Not searched…', 'show what, and why'),
    ].filter((row) => row !== false);
    const keys = rows.map(keyOf).join('\n');
    const isSameQuestion = this.#shown?.question === question;
    if (isSameQuestion && this.#shown?.keys === keys) return;
    // The row to which the user has moved stays active while others arrive.
    const moved = isSameQuestion ? pick.activeItems.find((row) => row !== pick.items[0]) : undefined;
    this.#shown = { question, keys };
    pick.items = rows;
    const active = rows.find((row) => moved && keyOf(row) === keyOf(moved)) ?? rows[0];
    if (active) pick.activeItems = [active];
  }
}
