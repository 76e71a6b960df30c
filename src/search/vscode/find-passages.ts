import { isDeepStrictEqual } from 'node:util';
import type { App } from '../../app';
import { oneLine, plainLabel } from '../../base/escape';
import { toFailure } from '../../base/failure';
import type { Pattern } from '../../base/jobs';
import { throttle } from '../../base/throttle';
import { counted, formatAge, someOf } from '../../base/wording';
import { nameOfLines } from '../../content/selection';
import type { ResourceRequest } from '../../delivery/request';
import { showReasons } from '../../delivery/vscode/reviewer';
import { guarded } from '../../editor/commands';
import { Toggle } from '../../editor/older-editors';
import { whileShowingProgress } from '../../editor/progress';
import { type Button, button } from '../../editor/quick-input';
import type { ResourceViewer } from '../../editor/views';
import { maskedStart } from '../../secrets/mask';
import type { Target } from '../../servers/target';
import { setUser } from '../../sets/vscode/set-user';
import { type Collected, collectedOf, Collection } from '../collection';
import {
  type CurrentPassage,
  type Passage,
  type PassageSearch,
  requestOfChoice,
  requestOfMatches,
  targetOfPassage,
} from '../passages/passage-search';
import { namesOf, type Where } from '../passages/search-places';
import { pathsAmong, type Scope, type Searchable } from '../scope';
import { Box, type Row, rowOf, type Uses } from './box';
import { pickPlaces, usualPlaces } from './pick-places';

const SHOWN = { passages: 20, lines: 200, notSearched: 1000 };
/** More than any budget of chat takes. */
const MOST_ATTACHED = 200;
const PROGRESS_REST_MS = 250;
const SUMMARY_LENGTH = 240;
const CHARACTERS_BEFORE_MATCH = 40;
/** A heading's parent is left out where the two would push the path out of sight. */
const LONGEST_HEADINGS = 32;

type Needs = Pick<App, 'passages' | 'places' | 'setReader'>;

export interface Features {
  readonly previews: ResourceViewer;
  readonly actions: Uses;
}

/** A question, or else a text or an expression to find exactly. */
type Query = string | Pattern;

/** One opening of Find Passages. */
interface Finding {
  readonly place: { readonly name: string; readonly scopeOf: () => Promise<Scope> };
  readonly query: Query;
  /** What the user has collected so far. */
  readonly collection: Collection;
}

interface Results {
  readonly passages: readonly Passage[];
  /** What the line under the box says of them. */
  readonly remark?: string;
}

/** A line is masked before its start is cut off, since half a secret is no longer recognised. */
function detailOf({ summary, offset = 0, resource }: Passage): string {
  const masked = maskedStart(summary, offset + SUMMARY_LENGTH, resource.server.session.secrets);
  const lostByMasking = Math.min(summary.length, offset + SUMMARY_LENGTH) - masked.length;
  const start = offset - CHARACTERS_BEFORE_MATCH - Math.max(0, lostByMasking);
  return (start > 0 ? `…${masked.slice(start).toWellFormed()}` : masked).replace(/\s+/g, ' ').trim();
}

function linesOf({ startLine, endLine }: Passage): string {
  return nameOfLines([{ first: startLine, last: endLine }]);
}

function passageRow(passage: Passage, path: string): Row {
  const { resource, headings } = passage;
  const { server } = resource;
  const nearest = headings.filter(Boolean).slice(-2);
  const shown = nearest.join('').length > LONGEST_HEADINGS ? nearest.slice(-1) : nearest;
  const heading = server.session.mask(shown.join(' › '));
  return {
    label: plainLabel(heading || path),
    description: plainLabel([heading && path, linesOf(passage), server.name].filter(Boolean).join(' · ')),
    detail: plainLabel(detailOf(passage)),
    alwaysShow: true,
  };
}

/** The quick pick of Find Passages. It searches again at each keystroke, and as the resources are read. */
class PassagePicker {
  readonly #box: Box;
  readonly #toggles: Readonly<Record<'exact' | 'regExp' | 'matchCase', Toggle<Button>>>;
  readonly #refreshSoon = throttle(PROGRESS_REST_MS, () => this.#refresh());
  /** Keystrokes that come during a search make one more. */
  readonly #refreshNow = throttle(0, () => this.#refresh());
  readonly #open = new AbortController();
  readonly #pathOf: (resource: Searchable) => string;
  #reading: AbortController | undefined;

  constructor(
    private readonly app: Needs,
    private readonly features: Features,
    private readonly search: PassageSearch,
    private readonly finding: Finding,
  ) {
    const { place, query, collection } = finding;
    const source = {
      query: () => JSON.stringify(this.#query),
      search: this.#refreshNow,
      answered: () => this.#refresh(),
      onceShown: () => void this.#read(),
    };
    this.#box = new Box(source, { uses: features.actions, collection });
    this.#pathOf = pathsAmong(search.reading.shares.flatMap(({ resources }) => resources));
    const { pick } = this.#box;
    const pattern = typeof query === 'string' ? undefined : query;
    this.#toggles = {
      exact: new Toggle(pick, button('quote', 'Find Exact Text', this.#refreshNow), pattern && !pattern.isRegExp),
      regExp: new Toggle(pick, button('regex', 'Use Regular Expression', this.#refreshNow), pattern?.isRegExp),
      matchCase: new Toggle(pick, button('case-sensitive', 'Match Case', this.#refreshNow), pattern?.matchCase),
    };
    pick.title = oneLine(`Find Passages in ${place.name}`);
    pick.value = typeof query === 'string' ? query : query.source;
  }

  async run(): Promise<void> {
    const next = await this.#box.show();
    this.#open.abort();
    this.#reading?.abort();
    await next();
  }

  /** A question has no letter case, so Match Case alone means exact text. */
  get #query(): Query {
    const { exact, regExp, matchCase } = this.#toggles;
    const source = this.#box.pick.value;
    if (!exact.isChecked && !regExp.isChecked && !matchCase.isChecked) return source;
    return { source, isRegExp: regExp.isChecked, matchCase: matchCase.isChecked };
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

  async #readAgain(): Promise<void> {
    for (const { server } of this.search.reading.shares) server.lists.expire();
    await findPassages(this.app, this.features, { ...this.finding, query: this.#query });
  }

  async #searchElsewhere(): Promise<void> {
    const place = placeOf(this.app, await pickPlaces(this.app));
    await findPassages(this.app, this.features, { ...this.finding, place, query: this.#query });
  }

  /** For the best passages, or all the matching lines. */
  #requestFor(query: Query): Promise<ResourceRequest> {
    return whileShowingProgress('Reading', async (signal) =>
      typeof query === 'string'
        ? requestOfChoice(await this.search.choose(query, MOST_ATTACHED, signal))
        : requestOfMatches(await this.search.chooseMatches(query, signal)),
    );
  }

  #attachAll(query: Query): void {
    this.#box.leaveFor(async () => this.features.actions.attach(await this.#requestFor(query)));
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
    const box = this.#box;
    const { reading } = this.search;
    const { summary, keptSince } = reading;
    const isReading = this.#reading !== undefined;
    const missed = isReading ? [] : reading.notSearched.map(({ title }) => title);
    const status = [
      remark,
      `${summary}${keptSince ? `, as read ${formatAge(keptSince)}` : ''}${isReading ? '…' : '.'}`,
      missed.length > 0 && `Not searched: ${someOf(missed)}.`,
    ];
    const attach = typeof query === 'string' ? 'Attach the Best' : 'Attach All Matches';
    const buttons = [
      ...Object.values(this.#toggles).map((toggle) => toggle.button),
      isReading
        ? button('search-stop', 'Cancel Reading', () => this.#reading?.abort())
        : button('refresh', 'Read Again', () => box.closeFor(() => this.#readAgain())),
      // One paperclip at a time: the box has its own for what is collected.
      ...(passages.length > 0 && !box.isCollecting
        ? [button('attach', attach, () => this.#attachAll(this.#query))]
        : []),
      button('server', 'Search Elsewhere…', () => box.closeFor(() => this.#searchElsewhere())),
    ];
    box.pick.busy = isReading;
    box.pick.placeholder = typeof query === 'string' ? 'Ask a question, in any language' : 'Type what to find';
    box.setStatus(status.filter(Boolean).join(' '), buttons);
  }

  #showRows(query: Query, passages: readonly Passage[]): void {
    const box = this.#box;
    const { notSearched, remaining } = this.search.reading;
    const isRead = this.#reading === undefined;
    // The best passages fill a budget by themselves, so they are attached but not collected.
    const all = { accept: () => this.#attachAll(query), request: () => this.#requestFor(query) };
    const readOn = { accept: () => this.#read() };
    const showWhy = (): Promise<void> =>
      showReasons('Not searched', this.search.reading.notSearched, SHOWN.notSearched);
    const explain = { accept: () => box.stepAway(showWhy) };
    const attach =
      typeof query === 'string'
        ? rowOf('attach', 'Attach the Best', 'as many as fit in the budget, in one chip', all)
        : rowOf('attach', 'Attach All Matches', 'the matching lines, in one chip', all);
    const rows = [
      ...(box.pick.value === '' ? box.collectedRows() : []),
      ...passages.map((passage) => this.#rowOf(passage)),
      passages.length > 0 && attach,
      isRead &&
        remaining > 0 &&
        rowOf('debug-continue', 'Continue Reading', `${counted(remaining, 'resource')} left`, readOn),
      isRead && notSearched.length > 0 && rowOf('warning', 'Not searched…', 'show what, and why', explain),
    ].filter((row) => row !== false);
    box.setRows(JSON.stringify(query), rows);
  }

  #rowOf(found: Passage): Row {
    const box = this.#box;
    const { actions } = this.features;
    const locate = (): Promise<CurrentPassage> =>
      whileShowingProgress('Reading', (signal) => this.search.locate(found, signal));
    const find = async (): Promise<Target> => targetOfPassage(await locate());
    const collect = async (): Promise<Collected[]> => {
      const passage = await locate();
      return [collectedOf(targetOfPassage(passage), linesOf(passage))];
    };
    const addToSet = async (): Promise<void> => actions.addToSet([await sectionOf(this.app, await locate())]);
    const buttons = [
      button('pin', 'Pin', () => box.stepAway(async () => actions.pin([await find()]))),
      button('layers', 'Add to Set', () => box.stepAway(addToSet)),
      button('attach', 'Attach', () => box.lendFocus(async () => actions.attach({ targets: [await find()] }))),
    ];
    const row = passageRow(found, this.#pathOf(found.resource));
    return { ...row, ...box.collectable(collect, buttons), accept: () => this.#preview(found) };
  }

  /** Where the passage is gone, the picker stays and shows what there is now. */
  async #preview(found: Passage): Promise<void> {
    const box = this.#box;
    box.pick.busy = true;
    await guarded(async () => {
      const passage = await this.search.locate(found, this.#open.signal);
      const { item, startLine: line, endLine } = passage;
      const options = { preserveFocus: box.isCollecting, reveal: { item, line, endLine } };
      box.leaveFor(() => this.features.previews.open({ ...targetOfPassage(passage), selection: undefined }, options));
    });
    this.#refreshNow();
  }
}

/** The innermost section that holds the passage's end, or the whole resource where it has none. */
async function sectionOf({ setReader }: Needs, passage: CurrentPassage): Promise<Target> {
  const target = targetOfPassage(passage);
  const outline =
    target.item === 0 ? await whileShowingProgress('Reading', (signal) => setReader.outlineOf(target, signal)) : [];
  const section = outline.findLast((each) => each.level > 0 && each.line <= passage.endLine);
  const { server, uri } = target;
  return { server, uri, selection: section && { type: 'sections', names: [section.name] }, mayRunLookup: false };
}

function placeOf({ places }: Needs, where: Where): Finding['place'] {
  return { name: namesOf(where), scopeOf: () => places.scopeOf(where, setUser('Read')) };
}

/** Without a `place`, it looks in the servers and sets that the user last chose. */
export async function findPassages(app: Needs, features: Features, given: Partial<Finding>): Promise<void> {
  const { query = '', collection = new Collection(), place = placeOf(app, await usualPlaces(app)) } = given;
  await app.passages.search('user', async (search) => {
    search.reading.add(await place.scopeOf());
    await new PassagePicker(app, features, search, { place, query, collection }).run();
  });
}
