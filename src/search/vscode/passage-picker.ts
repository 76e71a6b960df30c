import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { oneLine, plainLabel, plainPrompt } from '../../base/escape';
import { cancelled, toFailure } from '../../base/failure';
import type { Pattern } from '../../base/jobs';
import { throttle } from '../../base/throttle';
import { counted, formatAge, formatNumber, someOf } from '../../base/wording';
import { guarded } from '../../editor/commands';
import { setPrompt, Toggle } from '../../editor/older-editors';
import { withRemedy } from '../../editor/remedy';
import type { CurrentPassage, Passage, PassageSearch } from '../passages/passage-search';
import { pathsAmong } from '../resource-paths';
import type { Searchable } from '../scope';
import { actionRow, button, type PassageAction, type PassageRow, passageRow, ROW_BUTTONS } from './passage-rows';

const SHOWN = { passages: 20, lines: 200, notSearched: 1000 };
const PROGRESS_REST_MS = 250;

const STOP = button('search-stop', 'Cancel Reading');
const READ_AGAIN = button('refresh', 'Read Again');
const ATTACH_BEST = button('attach', 'Attach the Best');
const ATTACH_ALL = button('attach', 'Attach All Matches');
const ELSEWHERE = button('server', 'Search Elsewhere…');

/** A question, or else a text or an expression to find exactly. */
export type Query = string | Pattern;

/** How the picker ended. */
export type Picked =
  | { readonly type: 'open'; readonly passage: CurrentPassage }
  | { readonly type: 'attach' | 'again' | 'elsewhere'; readonly query: Query };

interface Results {
  readonly passages: readonly Passage[];
  /** What the line under the box says of them. */
  readonly remark?: string;
}

const keyOf = ({ label, description = '', detail = '' }: PassageRow): string => `${label}\t${description}\t${detail}`;

/** The quick pick of Find Passages. It searches again at each keystroke, and as the resources are read. */
export class PassagePicker {
  readonly #pick = vscode.window.createQuickPick<PassageRow>();
  readonly #toggles: Readonly<Record<'exact' | 'regExp' | 'matchCase', Toggle>>;
  readonly #refreshSoon = throttle(PROGRESS_REST_MS, () => this.#refresh());
  /** Keystrokes that come during a search make one more. */
  readonly #refreshNow = throttle(0, () => this.#refresh());
  readonly #open = new AbortController();
  readonly #pathOf: (resource: Searchable) => string;
  #reading: AbortController | undefined;
  #shown: { readonly query: Query; readonly keys: string } | undefined;
  #isAway = false;

  constructor(
    private readonly search: PassageSearch,
    query: Query,
    private readonly act: (action: PassageAction, passage: Passage) => Promise<void>,
  ) {
    this.#pathOf = pathsAmong(search.reading.shares.flatMap(({ resources }) => resources));
    const pattern = typeof query === 'string' ? undefined : query;
    this.#toggles = {
      exact: new Toggle(this.#pick, 'quote', 'Find Exact Text', pattern && !pattern.isRegExp),
      regExp: new Toggle(this.#pick, 'regex', 'Use Regular Expression', pattern?.isRegExp),
      matchCase: new Toggle(this.#pick, 'case-sensitive', 'Match Case', pattern?.matchCase),
    };
    this.#pick.value = typeof query === 'string' ? query : query.source;
  }

  /** A question has no letter case, so Match Case alone means exact text. */
  get #query(): Query {
    const { exact, regExp, matchCase } = this.#toggles;
    const source = this.#pick.value;
    if (!exact.isChecked && !regExp.isChecked && !matchCase.isChecked) return source;
    return { source, isRegExp: regExp.isChecked, matchCase: matchCase.isChecked };
  }

  choose(where: string): Promise<Picked> {
    const pick = this.#pick;
    // Without `sortByLabel`, the editor would move up the rows whose headings hold what is typed.
    Object.assign(pick, { ignoreFocusOut: true, keepScrollPosition: true, sortByLabel: false });
    pick.title = oneLine(`Find Passages in ${where}`);
    return new Promise<Picked>((resolve, reject) => {
      pick.onDidChangeValue(this.#refreshNow);
      pick.onDidHide(() => this.#isAway || reject(cancelled()));
      pick.onDidTriggerButton((pressed) => {
        const query = this.#query;
        if (pressed === STOP) this.#reading?.abort();
        else if (pressed === READ_AGAIN) resolve({ type: 'again', query });
        else if (pressed === ELSEWHERE) resolve({ type: 'elsewhere', query });
        else if (pressed === ATTACH_BEST || pressed === ATTACH_ALL) resolve({ type: 'attach', query });
        else this.#refreshNow();
      });
      pick.onDidTriggerItemButton(({ item: { value }, button: pressed }) => {
        const action = (Object.keys(ROW_BUTTONS) as PassageAction[]).find((name) => ROW_BUTTONS[name] === pressed);
        if (action && typeof value === 'object') void this.#stepAway(() => this.act(action, value));
      });
      pick.onDidAccept(async () => {
        const value = await this.#accepted();
        if (value === 'continue') void this.#read();
        else if (value === 'not-searched') void this.#stepAway(() => this.#showNotSearched());
        else if (value === 'attach') resolve({ type: 'attach', query: this.#query });
        else if (value) await this.#locate(value, (passage) => resolve({ type: 'open', passage }));
      });
      pick.show();
      void this.#read();
    }).finally(() => {
      this.#open.abort();
      this.#reading?.abort();
      pick.dispose();
    });
  }

  /** Enter can overtake the rows for the last keystroke. */
  async #accepted(): Promise<PassageRow['value']> {
    const pick = this.#pick;
    if (isDeepStrictEqual(this.#shown?.query, this.#query)) return pick.selectedItems[0]?.value;
    await this.#refresh();
    const value = pick.items[0]?.value;
    return typeof value === 'object' ? value : undefined;
  }

  /** Where the passage is gone, the picker stays and shows what there is now. */
  async #locate(passage: Passage, onFound: (passage: CurrentPassage) => void): Promise<void> {
    this.#pick.busy = true;
    await guarded(async () => onFound(await this.search.locate(passage, this.#open.signal)));
    this.#refreshNow();
  }

  async #read(): Promise<void> {
    if (this.#reading) return;
    this.#reading = new AbortController();
    const done = this.search.reading.read('unsure', this.#reading.signal, this.#refreshSoon);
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
    this.#refreshNow();
  }

  async #showNotSearched(): Promise<void> {
    const { notSearched } = this.search.reading;
    const items = notSearched.slice(0, SHOWN.notSearched).map(({ title, failure }) => ({
      label: plainLabel(title),
      detail: plainLabel(withRemedy(failure), 1000),
    }));
    const first = items.length < notSearched.length ? `: the first ${formatNumber(items.length)}` : '';
    await vscode.window.showQuickPick(items, { title: `Not searched${first}`, matchOnDetail: true });
  }

  async #refresh(): Promise<void> {
    const query = this.#query;
    const isWanted = (): boolean => !this.#open.signal.aborted && isDeepStrictEqual(query, this.#query);
    if (!isWanted()) return;
    const results = await this.#resultsOf(query).catch((error: unknown) => ({
      passages: [],
      remark: toFailure(error).message.replace(/\.?$/, '.'),
    }));
    if (!isWanted()) return;
    this.#showStatus(query, results);
    this.#showRows(query, results.passages);
  }

  async #resultsOf(query: Query): Promise<Results> {
    const isQuestion = typeof query === 'string';
    if (isQuestion ? query.trim() === '' : query.source === '') return { passages: [] };
    const isRead = this.#reading === undefined;
    if (isQuestion) {
      const passages = await this.search.find(query, SHOWN.passages);
      return isRead && passages.length === 0 ? { passages, remark: 'No passage fits.' } : { passages };
    }
    const lines = await this.search.match(query, SHOWN.lines + 1);
    const isCut = lines.length > SHOWN.lines;
    const remark = isCut ? `The first ${SHOWN.lines} matching lines.` : `${counted(lines.length, 'matching line')}.`;
    return { passages: lines.slice(0, SHOWN.lines), remark };
  }

  #showStatus(query: Query, { passages, remark }: Results): void {
    const pick = this.#pick;
    const { reading } = this.search;
    const { summary, keptSince } = reading;
    const isReading = this.#reading !== undefined;
    const missed = isReading ? [] : reading.notSearched.map(({ title }) => title);
    const status = [
      remark,
      `${summary}${keptSince ? `, as read ${formatAge(keptSince)}` : ''}${isReading ? '…' : '.'}`,
      missed.length > 0 && `Not searched: ${someOf(missed)}`,
    ];
    const attach = typeof query === 'string' ? ATTACH_BEST : ATTACH_ALL;
    const buttons = [
      ...Object.values(this.#toggles).map((toggle) => toggle.button),
      isReading ? STOP : READ_AGAIN,
      ...(passages.length > 0 ? [attach] : []),
      ELSEWHERE,
    ];
    pick.busy = isReading;
    pick.placeholder = typeof query === 'string' ? 'Ask a question, in any language' : 'Type what to find';
    setPrompt(pick, plainPrompt(status.filter(Boolean).join(' ')));
    if (buttons.length !== pick.buttons.length || buttons.some((each, at) => each !== pick.buttons[at])) {
      pick.buttons = buttons;
    }
  }

  #showRows(query: Query, passages: readonly Passage[]): void {
    const pick = this.#pick;
    const { notSearched, remaining } = this.search.reading;
    const isRead = this.#reading === undefined;
    const attach =
      typeof query === 'string'
        ? actionRow('attach', 'attach', 'Attach the Best', 'as many as fit in the budget, in one chip')
        : actionRow('attach', 'attach', 'Attach All Matches', 'the matching lines, in one chip');
    const rows = [
      ...passages.map((passage) => passageRow(passage, this.#pathOf(passage.resource))),
      passages.length > 0 && attach,
      isRead &&
        remaining > 0 &&
        actionRow('continue', 'debug-continue', 'Continue Reading', `${counted(remaining, 'resource')} left`),
      isRead && notSearched.length > 0 && actionRow('not-searched', 'warning', 'Not searched…', 'show what, and why'),
    ].filter((row) => row !== false);
    const keys = rows.map(keyOf).join('\n');
    const isSameQuery = isDeepStrictEqual(this.#shown?.query, query);
    if (isSameQuery && this.#shown?.keys === keys) return;
    // The row to which the user has moved stays active while others arrive.
    const moved = isSameQuery ? pick.activeItems.find((row) => row !== pick.items[0]) : undefined;
    this.#shown = { query, keys };
    pick.items = rows;
    const active = rows.find((row) => moved && keyOf(row) === keyOf(moved)) ?? rows[0];
    if (active) pick.activeItems = [active];
  }
}
