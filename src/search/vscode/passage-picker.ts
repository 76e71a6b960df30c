import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { oneLine, plainLabel } from '../../base/escape';
import { toFailure } from '../../base/failure';
import type { Pattern } from '../../base/jobs';
import { throttle } from '../../base/throttle';
import { counted, formatAge, formatNumber, someOf } from '../../base/wording';
import { guarded } from '../../editor/commands';
import { Toggle } from '../../editor/older-editors';
import { withRemedy } from '../../editor/remedy';
import { nameOfLines } from '../../content/selection';
import type { ResourceRequest } from '../../delivery/request';
import { collectedOf } from '../collection';
import { type CurrentPassage, targetOfPassage, type Passage, type PassageSearch } from '../passages/passage-search';
import { pathsAmong } from '../resource-paths';
import type { Searchable } from '../scope';
import { Box, button, type Collect, type Gathering } from './box';
import { actionRow, type PassageAction, type PassageRow, passageRow, ROW_BUTTONS } from './passage-rows';

const SHOWN = { passages: 20, lines: 200, notSearched: 1000 };
const PROGRESS_REST_MS = 250;

const STOP = button('search-stop', 'Cancel Reading');
const READ_AGAIN = button('refresh', 'Read Again');
const ATTACH_BEST = button('attach', 'Attach the Best');
const ATTACH_ALL = button('attach', 'Attach All Matches');
const ELSEWHERE = button('server', 'Search Elsewhere…');

/** A question, or else a text or an expression to find exactly. */
export type Query = string | Pattern;

/** How the picker ended: with what is done in its place, or with the wish to look again. */
export type Picked =
  | { readonly type: 'done'; readonly finish: () => Promise<void> }
  | { readonly type: 'again' | 'elsewhere'; readonly query: Query };

/** What can be done with what is found. */
export interface PassageUses extends Gathering {
  act(action: PassageAction, passage: Passage): Promise<void>;
  open(passage: CurrentPassage): Promise<void>;
  /** For the best passages, or all the matching lines. */
  requestFor(query: Query): Promise<ResourceRequest>;
}

interface Results {
  readonly passages: readonly Passage[];
  /** What the line under the box says of them. */
  readonly remark?: string;
}

const keyOf = ({ label, description = '', detail = '' }: PassageRow): string => `${label}\t${description}\t${detail}`;

/** The quick pick of Find Passages. It searches again at each keystroke, and as the resources are read. */
export class PassagePicker {
  readonly #box: Box<PassageRow>;
  readonly #pick: vscode.QuickPick<PassageRow>;
  readonly #toggles: Readonly<Record<'exact' | 'regExp' | 'matchCase', Toggle>>;
  readonly #refreshSoon = throttle(PROGRESS_REST_MS, () => this.#refresh());
  /** Keystrokes that come during a search make one more. */
  readonly #refreshNow = throttle(0, () => this.#refresh());
  readonly #open = new AbortController();
  readonly #pathOf: (resource: Searchable) => string;
  #reading: AbortController | undefined;
  #shown: { readonly query: Query; readonly keys: string } | undefined;

  constructor(
    private readonly search: PassageSearch,
    query: Query,
    private readonly uses: PassageUses,
  ) {
    this.#box = new Box(uses, { ignoreFocusOut: true });
    this.#pick = this.#box.pick;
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
    const { uses } = this;
    const pick = this.#pick;
    pick.title = oneLine(`Find Passages in ${where}`);
    const collecting = uses.collection.onDidChange(this.#refreshNow);
    const wire = (finish: (picked: Picked) => void): void => {
      // While something is collected, the box stays.
      const leaveFor = (work: () => Promise<void>): void =>
        this.#box.isCollecting ? this.#box.lendFocus(work) : finish({ type: 'done', finish: work });
      const attachAll = (query: Query): void => leaveFor(async () => uses.attach(await uses.requestFor(query)));
      pick.onDidChangeValue(this.#refreshNow);
      pick.onDidTriggerButton((pressed) => {
        const query = this.#query;
        if (pressed === STOP) this.#reading?.abort();
        else if (pressed === READ_AGAIN) finish({ type: 'again', query });
        else if (pressed === ELSEWHERE) finish({ type: 'elsewhere', query });
        else if (pressed === ATTACH_BEST || pressed === ATTACH_ALL) attachAll(query);
        else this.#refreshNow();
      });
      pick.onDidTriggerItemButton(({ item: { value }, button: pressed }) => {
        const action = (Object.keys(ROW_BUTTONS) as PassageAction[]).find((name) => ROW_BUTTONS[name] === pressed);
        if (!action || typeof value !== 'object') return;
        const work = (): Promise<void> => uses.act(action, value).finally(this.#refreshNow);
        if (action === 'attach') this.#box.lendFocus(work);
        else this.#box.stepAway(work);
      });
      pick.onDidAccept(async () => {
        const value = await this.#active();
        if (value === 'continue') void this.#read();
        else if (value === 'not-searched') this.#box.stepAway(() => this.#showNotSearched());
        else if (value === 'attach') attachAll(this.#query);
        else if (value) await this.#locate(value, (passage) => leaveFor(() => uses.open(passage)));
      });
    };
    return this.#box
      .show({
        wire,
        onceShown: () => void this.#read(),
        active: async (key) => this.#collectorOf(await this.#active(), key === 'attach'),
      })
      .finally(() => {
        this.#open.abort();
        this.#reading?.abort();
        collecting.dispose();
      });
  }

  /** The best passages fill a budget by themselves, so they are attached but not collected. */
  #collectorOf(value: PassageRow['value'], isAttaching: boolean): Collect | undefined {
    const query = this.#query;
    if (value === 'attach' && isAttaching) {
      return async () => [{ title: '', description: '', request: await this.uses.requestFor(query) }];
    }
    if (typeof value !== 'object') return undefined;
    return async () => {
      const passage = await this.search.locate(value, this.#open.signal);
      return [
        collectedOf(targetOfPassage(passage), nameOfLines([{ first: passage.startLine, last: passage.endLine }])),
      ];
    };
  }

  /** A key can overtake the rows for the last keystroke. */
  async #active(): Promise<PassageRow['value']> {
    const pick = this.#pick;
    if (isDeepStrictEqual(this.#shown?.query, this.#query)) return pick.activeItems[0]?.value;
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
      missed.length > 0 && `Not searched: ${someOf(missed)}.`,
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
    this.#box.setStatus(status.filter(Boolean).join(' '), buttons);
  }

  #showRows(query: Query, passages: readonly Passage[]): void {
    const pick = this.#pick;
    const { notSearched, remaining } = this.search.reading;
    const isRead = this.#reading === undefined;
    const attach =
      typeof query === 'string'
        ? actionRow('attach', 'attach', 'Attach the Best', 'as many as fit in the budget, in one chip')
        : actionRow('attach', 'attach', 'Attach All Matches', 'the matching lines, in one chip');
    const rows: PassageRow[] = [
      ...(pick.value === '' ? this.#box.collectedRows() : []),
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
    const active =
      rows.find((row) => moved && keyOf(row) === keyOf(moved)) ?? rows.find(({ kind }) => kind === undefined);
    if (active) pick.activeItems = [active];
  }
}
