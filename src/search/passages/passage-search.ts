import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Failure, toFailure } from '../../base/failure';
import { groupedBy } from '../../base/groups';
import type { Pattern, RunJob } from '../../base/jobs';
import { ifDoneWithin } from '../../base/signals';
import { counted, formatNumber } from '../../base/wording';
import { LineFinder } from '../../content/lines';
import { patternProblem } from '../../content/pattern';
import { textFormOf } from '../../content/text-form';
import type { ValidatedContent } from '../../content/validated-content';
import type { Gatherer } from '../../delivery/gather';
import type { LeftOut, ResourceRequest } from '../../delivery/request';
import type { Target } from '../../servers/target';
import { type Searchable, titleOfSearchable } from '../scope';
import type { IndexClient } from './index-client';
import { type Entry, Indexer, isOutdated, READS_AT_ONCE } from './indexer';
import type { FoundPassage } from './passage-index';
import { type Asker, versionOf } from './resource-texts';
import { GRACE_MS, ScopeReading } from './scope-reading';
import type { Span } from '../../base/span';

const LONGEST_QUESTION = 10_000;
/** Beside the best passage, one with less than this share of its score only takes up a model's attention. */
const LEAST_SHARE_OF_BEST = 0.3;
/** In the sum of the reciprocal ranks, the larger this is, the more it counts that several questions find a passage. */
const RANK_OFFSET = 10;
const PATTERN_MS = 5000;
const MOST_ROUNDS = 3;
const MOST_CHOSEN_LINES = 2000;
/** Of an agent's time, this much is kept for reading once more what is quoted. */
export const QUOTING_MS = 2000;

export interface Passage extends FoundPassage {
  readonly resource: Searchable;
}

/** A passage of the version in hand. */
export interface CurrentPassage extends Passage {
  readonly content: ValidatedContent;
}

export interface Choice {
  readonly passages: readonly CurrentPassage[];
  /** What had good passages, and can no longer be read. */
  readonly leftOut: readonly LeftOut[];
}

/** Rows of a table go with the row that names their columns. */
function spansOf({ start, end, columns }: CurrentPassage): Span[] {
  return [...(columns ? [columns] : []), { start, end }].map((span) => ({ start: span.start, end: span.end }));
}

export function targetOfPassage(passage: CurrentPassage): Target {
  const { resource, content, item, headings } = passage;
  const selection = { type: 'spans', spans: spansOf(passage), headings } as const;
  const { server, uri, note } = resource;
  return { server, uri, note, content, item, selection, mayRunLookup: false };
}

/** For the one way to a model, which keeps as many of the best as fit. */
export function requestOfChoice({ passages, leftOut }: Choice): ResourceRequest {
  return { targets: passages.map(targetOfPassage), leftOut, fit: { type: 'best' } };
}

/** All the lines, with one excerpt for each item. */
export function requestOfMatches({ passages, leftOut }: Choice): ResourceRequest {
  const byItem = groupedBy(passages, ({ content, item }) => content.items[item]);
  const targets = [...byItem.values()].map((own): Target => ({
    ...targetOfPassage(own[0]),
    selection: { type: 'spans', spans: own.flatMap(spansOf) },
  }));
  return { targets, leftOut };
}

/** What stands high in several of the lists comes first. */
function mergedByRank(lists: readonly (readonly Passage[])[]): Passage[] {
  const ranked = lists.flatMap((list) => list.map((passage, rank) => ({ passage, points: 1 / (RANK_OFFSET + rank) })));
  return [...groupedBy(ranked, ({ passage: { id, item, start } }) => [id, item, start].join()).values()]
    .map((same) => ({ passage: same[0].passage, points: same.reduce((sum, { points }) => sum + points, 0) }))
    .sort((a, b) => b.points - a.points)
    .map(({ passage }) => passage);
}

function idsOf(entries: readonly Entry[]): Uint32Array {
  return new Uint32Array(entries.map(({ id }) => id));
}

interface Parts {
  readonly index: IndexClient;
  readonly indexer: Indexer;
  readonly runJob: RunJob;
}

/** One look through a scope. It answers any number of questions, from what has been read so far. */
export class PassageSearch {
  readonly reading: ScopeReading;

  constructor(
    private readonly asker: Asker,
    private readonly parts: Parts,
  ) {
    this.reading = new ScopeReading(parts.indexer, asker);
  }

  /** The best first. */
  async find(question: string, limit: number): Promise<Passage[]> {
    if (question.length > LONGEST_QUESTION) {
      throw new Failure('too-large', `A question can have ${formatNumber(LONGEST_QUESTION)} characters. Shorten it.`);
    }
    return this.#ask((ids) => this.parts.index.call('search', question, ids, limit));
  }

  /** The first lines that hold a text or match an expression. */
  async match(pattern: Pattern, limit: number): Promise<Passage[]> {
    const problem = patternProblem(pattern);
    if (problem) throw new Failure('not-found', problem);
    return this.#ask(async (ids) => {
      const found = await this.parts.index.call('match', pattern, ids, limit, PATTERN_MS);
      if (!found) throw new Failure('timeout', `The expression took more than ${PATTERN_MS / 1000} s. Simplify it.`);
      return found;
    });
  }

  /** The good passages for a model, as they are now. */
  choose(question: string, limit: number, signal: AbortSignal): Promise<Choice> {
    return this.#current(() => this.#good([question], limit), signal);
  }

  /**
   * As `choose`, for an agent, which believes that there is nothing else. It waits for the reading that was started, and
   * ends by `deadline`. Before a word is taken to be missing from text that may be old, that text is read again.
   */
  async chooseBy(deadline: number, questions: readonly string[], limit: number, signal: AbortSignal): Promise<Choice> {
    const { reading } = this;
    const { index, indexer } = this.parts;
    const find = (): Promise<Passage[]> => this.#good(questions, limit);
    await reading.wait(isOutdated, deadline - QUOTING_MS, signal);
    if (reading.keptSince !== undefined) {
      const isEmpty = (await find()).length === 0;
      if (isEmpty || !(await index.call('knowsEveryWord', questions[0] ?? '', idsOf(reading.searched)))) {
        reading.start('unsure');
        await reading.wait(() => isEmpty, deadline - QUOTING_MS, signal);
      }
    }
    const contentOf = async (entry: Entry): Promise<ValidatedContent> => {
      const kept = indexer.kept(entry);
      if (kept && !isOutdated(entry) && (entry.triedAt >= reading.startedAt || entry.update)) return kept;
      // A read that misses the time goes on, for the next search.
      const rereading = indexer.reread(entry, new AbortController().signal);
      const leftMs = Math.min(deadline - performance.now(), kept ? GRACE_MS : Infinity);
      const content = (await ifDoneWithin(rereading, leftMs, signal)) ?? kept;
      if (!content) throw new Failure('timeout', 'It has passages that fit, and is still being read.');
      return content;
    };
    return this.#current(find, signal, contentOf);
  }

  /** All the matching lines, for a model. */
  chooseMatches(pattern: Pattern, signal: AbortSignal): Promise<Choice> {
    const find = async (): Promise<Passage[]> => {
      const lines = await this.match(pattern, MOST_CHOSEN_LINES + 1);
      if (lines.length <= MOST_CHOSEN_LINES) return lines;
      throw new Failure('too-large', `More than ${counted(MOST_CHOSEN_LINES, 'line')} match. Narrow the search.`);
    };
    return this.#current(find, signal);
  }

  /** The same text in the resource as it is now, which the index then has too. */
  async locate(passage: Passage, signal: AbortSignal): Promise<CurrentPassage> {
    const { indexer, runJob } = this.parts;
    const content = await indexer.reread(indexer.entryOf(passage.resource, this.asker), signal);
    const item = content.items[passage.item];
    const text = (item && (await textFormOf(item, runJob, signal)))?.text ?? '';
    const start = text.startsWith(passage.text, passage.start) ? passage.start : text.indexOf(passage.text);
    const { columns } = passage;
    const columnsStart = columns
      ? text.lastIndexOf(columns.text, start + Math.max(0, columns.start - passage.start))
      : 0;
    if (start < 0 || columnsStart < 0) {
      throw new Failure('not-found', 'That passage has changed since it was found. The list now has the new text.');
    }
    const startLine = new LineFinder({ text }).lineAt(start);
    return {
      ...passage,
      content,
      start,
      end: start + passage.text.length,
      startLine,
      endLine: startLine + passage.endLine - passage.startLine,
      columns: columns && { ...columns, start: columnsStart, end: columnsStart + columns.text.length },
    };
  }

  /** What several questions find is merged by rank. */
  async #good(questions: readonly string[], limit: number): Promise<Passage[]> {
    const goodFor = async (question: string): Promise<Passage[]> => {
      const found = await this.find(question, limit);
      return found.filter(({ score }) => score >= LEAST_SHARE_OF_BEST * (found[0]?.score ?? 0));
    };
    return mergedByRank(await Promise.all(questions.map(goodFor))).slice(0, limit);
  }

  /** Gets the content of what is found, and finds it anew after a change, so that each range belongs to the text in hand. */
  async #current(
    find: () => Promise<Passage[]>,
    signal: AbortSignal,
    contentOf = (entry: Entry): Promise<ValidatedContent> => this.parts.indexer.reread(entry, signal),
  ): Promise<Choice> {
    const entryOf = ({ resource }: Passage): Entry => this.parts.indexer.entryOf(resource, this.asker);
    const inHand = new Map<Entry, { content: ValidatedContent; version: string } | Failure>();
    for (let round = 1; ; round++) {
      const found = await find();
      const wanted = new Set(found.map(entryOf).filter((entry) => !inHand.has(entry)));
      await pLimit(READS_AT_ONCE).map(wanted, async (entry) => {
        const content = await contentOf(entry).catch(toFailure);
        signal.throwIfAborted();
        inHand.set(entry, content instanceof Error ? content : { content, version: await versionOf(content) });
      });
      const passages = found.flatMap((passage) => {
        const held = inHand.get(entryOf(passage));
        const isCurrent = held && 'content' in held && held.version === passage.version;
        return isCurrent ? { ...passage, content: held.content } : [];
      });
      if (passages.length < found.length && round < MOST_ROUNDS) continue;
      const leftOut = [...inHand].flatMap(([entry, held]) => {
        const title = titleOfSearchable(entry.resource);
        if (held instanceof Error) return { title, failure: held };
        const keepsChanging = found.some((each) => entryOf(each) === entry && each.version !== held.version);
        return keepsChanging ? { title, failure: new Failure('upstream', 'It changed during the search.') } : [];
      });
      return { passages, leftOut };
    }
  }

  async #ask(call: (ids: Uint32Array) => Promise<readonly FoundPassage[]>): Promise<Passage[]> {
    const { searched } = this.reading;
    if (searched.length === 0) return [];
    const found = await call(idsOf(searched));
    const ids = new Set(found.map(({ id }) => id));
    const entries = new Map(searched.filter(({ id }) => ids.has(id)).map((entry) => [entry.id, entry]));
    return found.flatMap((passage) => {
      const resource = entries.get(passage.id)?.resource;
      return resource ? { ...passage, resource } : [];
    });
  }
}

/** Ranked search for passages. Its index lives from one search to the next. */
export class Passages {
  readonly #open = new Set<PassageSearch>();
  readonly #parts: Parts;

  constructor(index: IndexClient, gatherer: Gatherer, runJob: RunJob, onError: (error: unknown) => void) {
    const inUse = (): Set<Entry> =>
      new Set([...this.#open].flatMap(({ reading }) => reading.shares.flatMap(({ entries }) => entries)));
    this.#parts = { index, runJob, indexer: new Indexer({ index, gatherer, runJob, inUse, onError }) };
  }

  /**
   * The index's thread starts while `work` lists what to search. What the search has read stays in the index for as long
   * as it or its reading runs, and after that while there is room.
   */
  async search<T>(asker: Asker, work: (search: PassageSearch) => Promise<T>): Promise<T> {
    const { index, indexer } = this.#parts;
    const search = new PassageSearch(asker, this.#parts);
    this.#open.add(search);
    index.start();
    try {
      // A change that came with the question is heard first.
      await setImmediate();
      return await work(search);
    } finally {
      void search.reading.ended().then(() => {
        this.#open.delete(search);
        if (this.#open.size === 0 && indexer.isEmpty) index.dispose();
      });
    }
  }
}
