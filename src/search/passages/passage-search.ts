import pLimit from 'p-limit';
import { LineFinder } from '../../content/lines';
import type { ValidatedContent } from '../../content/validated-content';
import { Failure, toFailure } from '../../base/failure';
import type { Pattern, RunJob } from '../../base/jobs';
import { counted, formatNumber } from '../../base/wording';
import type { FoundPassage } from './passage-index';
import type { Searchable, Scope } from '../scope';
import { type ResourceTexts, READS_AT_ONCE, readTexts, ScopeWalk, titleOfSearchable } from '../scope-walk';
import type { IndexClient } from './index-client';
import type { LeftOut, ResourceRequest } from '../../delivery/request';
import type { Gatherer } from '../../delivery/gather';
import type { Target } from '../../servers/target';
import { patternProblem } from '../../content/pattern';
import { pathsAmong } from '../resource-paths';
import { type Asker, Indexer } from './indexer';

const LONGEST_QUESTION = 10_000;
/** Enough for the reading to go on while the index's thread starts. */
const MOST_AHEAD = 256;
/** Beside the best passage, one with less than this share of its score only takes up a model's attention. */
const LEAST_SHARE_OF_BEST = 0.3;
/** In the sum of the reciprocal ranks, the larger this is, the more it counts that several questions find a passage. */
const RANK_OFFSET = 10;
const PATTERN_MS = 5000;
const MOST_CHOSEN_LINES = 2000;

export interface Passage extends Omit<FoundPassage, 'id'> {
  readonly resource: Searchable;
  /** What to call the resource, such as `api/README.md`. */
  readonly path: string;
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
export function targetOfPassage({ resource, content, item, start, end, columns }: CurrentPassage): Target {
  const spans = [...(columns ? [columns] : []), { start, end }].map((span) => ({ start: span.start, end: span.end }));
  return { server: resource.server, uri: resource.uri, content, item, spans, mayRunLookup: false };
}

/** For the one way to a model, which keeps as many of the best as fit. */
export function requestOfChoice({ passages, leftOut }: Choice): ResourceRequest {
  return { targets: passages.map(targetOfPassage), leftOut, fit: { type: 'best' } };
}

/** All the lines, with one excerpt for each item. */
export function requestOfMatches({ passages, leftOut }: Choice): ResourceRequest {
  const byItem = new Map<unknown, Target>();
  for (const passage of passages) {
    const key = passage.content.items[passage.item];
    const target = targetOfPassage(passage);
    byItem.set(key, { ...target, spans: [...(byItem.get(key)?.spans ?? []), ...(target.spans ?? [])] });
  }
  return { targets: [...byItem.values()], leftOut };
}

/** What stands high in several of the lists comes first. */
function mergedByRank(lists: readonly (readonly Passage[])[]): Passage[] {
  const merged: { passage: Passage; points: number }[] = [];
  for (const list of lists) {
    for (const [rank, passage] of list.entries()) {
      const { resource, item, start } = passage;
      const same = merged.find(
        ({ passage: other }) => other.resource === resource && other.item === item && other.start === start,
      );
      const points = 1 / (RANK_OFFSET + rank);
      if (same) same.points += points;
      else merged.push({ passage, points });
    }
  }
  return merged.sort((a, b) => b.points - a.points).map(({ passage }) => passage);
}

interface Parts {
  readonly index: IndexClient;
  readonly indexer: Indexer;
  readonly runJob: RunJob;
}

/** One look through a scope. It answers any number of questions, from what has been read so far. */
export class PassageSearch {
  readonly walk: ScopeWalk;
  readonly #startedAt = Date.now();
  #oldestReadAt = Infinity;
  readonly #resources = new Map<number, Searchable>();
  readonly #pathOf: (resource: Searchable) => string;

  constructor(
    private readonly scope: Scope,
    private readonly asker: Asker,
    private readonly parts: Parts,
  ) {
    this.walk = new ScopeWalk(scope, parts.runJob, MOST_AHEAD);
    this.#pathOf = pathsAmong(scope.resources);
  }

  /** When the oldest text was read, if that was before this search. */
  get keptSince(): number | undefined {
    return this.#oldestReadAt < this.#startedAt ? this.#oldestReadAt : undefined;
  }

  uses(id: number): boolean {
    return this.#resources.has(id);
  }

  /** Called again, it goes on where it paused. The signal ends it, and what was read stays searchable. */
  async read(signal: AbortSignal, onProgress: () => void = () => undefined): Promise<void> {
    const visit = async (resource: Searchable, read: () => Promise<ResourceTexts>): Promise<readonly Failure[]> => {
      const { id, readAt, failures } = await this.parts.indexer.ensure(resource, this.asker, read, signal);
      this.#resources.set(id, resource);
      this.#oldestReadAt = Math.min(this.#oldestReadAt, readAt);
      return failures;
    };
    await this.walk.run(visit, signal, onProgress);
  }

  /** The next search asks the servers again for all that is in this one's scope. */
  expire(): void {
    const { resources } = this.scope;
    for (const server of new Set(resources.map((each) => each.server))) {
      const uris = new Set(resources.flatMap((each) => (each.server === server ? each.uri : [])));
      server.cache.bodies.expire((uri) => uris.has(uri));
    }
  }

  /** The best first. */
  async find(question: string, limit: number): Promise<Passage[]> {
    if (question.length > LONGEST_QUESTION) {
      throw new Failure('too-large', `A question can have ${formatNumber(LONGEST_QUESTION)} characters. Shorten it.`);
    }
    if (this.#resources.size === 0) return [];
    return this.#passagesOf(await this.parts.index.call('search', question, this.#ids(), limit));
  }

  /** The first lines that hold a text or match an expression. */
  async match(pattern: Pattern, limit: number): Promise<Passage[]> {
    const problem = patternProblem(pattern);
    if (problem) throw new Failure('not-found', problem);
    if (this.#resources.size === 0) return [];
    const found = await this.parts.index.call('match', pattern, this.#ids(), limit, PATTERN_MS);
    if (!found) throw new Failure('timeout', `The expression took more than ${PATTERN_MS / 1000} s. Simplify it.`);
    return this.#passagesOf(found);
  }

  /** The good passages for a model. What several questions find is merged by rank. */
  choose(questions: readonly string[], limit: number, signal: AbortSignal): Promise<Choice> {
    const goodFor = async (question: string): Promise<Passage[]> => {
      const found = await this.find(question, limit);
      return found.filter(({ score }) => score >= LEAST_SHARE_OF_BEST * (found[0]?.score ?? 0));
    };
    return this.#current(async () => mergedByRank(await Promise.all(questions.map(goodFor))).slice(0, limit), signal);
  }

  /** All the matching lines, for a model. */
  chooseMatches(pattern: Pattern, signal: AbortSignal): Promise<Choice> {
    return this.#current(async () => {
      const lines = await this.match(pattern, MOST_CHOSEN_LINES + 1);
      if (lines.length <= MOST_CHOSEN_LINES) return lines;
      throw new Failure('too-large', `More than ${counted(MOST_CHOSEN_LINES, 'line')} match. Narrow the search.`);
    }, signal);
  }

  /** The same text in the resource as it is now, which the index then has too. */
  async locate(passage: Passage, signal: AbortSignal): Promise<CurrentPassage> {
    const { content, texts } = await this.#reread(passage.resource, signal);
    const text = texts.find(({ item }) => item === passage.item)?.form.text ?? '';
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

  /** Reads the resources of what is found again, and finds it anew, so that each range belongs to the text in hand. */
  async #current(find: () => Promise<Passage[]>, signal: AbortSignal): Promise<Choice> {
    const contents = new Map<Searchable, ValidatedContent>();
    const leftOut: LeftOut[] = [];
    const resources = new Set((await find()).map(({ resource }) => resource));
    await pLimit(READS_AT_ONCE).map(resources, async (resource) => {
      try {
        contents.set(resource, (await this.#reread(resource, signal)).content);
      } catch (error) {
        signal.throwIfAborted();
        leftOut.push({ title: titleOfSearchable(resource), failure: toFailure(error) });
      }
    });
    const passages = (await find()).flatMap((passage) => {
      const content = contents.get(passage.resource);
      return content ? { ...passage, content } : [];
    });
    return { passages, leftOut };
  }

  async #reread(resource: Searchable, signal: AbortSignal): Promise<ResourceTexts> {
    let reading: Promise<ResourceTexts> | undefined;
    const read = (): Promise<ResourceTexts> => (reading ??= readTexts(resource, this.parts.runJob, signal));
    const { id } = await this.parts.indexer.update(resource, this.asker, read, signal);
    this.#resources.set(id, resource);
    return read();
  }

  /** In the order in which the resources were first met, whichever was read sooner. */
  #ids(): Uint32Array {
    return Uint32Array.from(this.#resources.keys()).sort();
  }

  #passagesOf(found: readonly FoundPassage[]): Passage[] {
    return found.flatMap(({ id, ...passage }) => {
      const resource = this.#resources.get(id);
      return resource ? { ...passage, resource, path: this.#pathOf(resource) } : [];
    });
  }
}

/** Ranked search for passages. Its index lives from one search to the next. */
export class Passages {
  readonly #open = new Set<PassageSearch>();
  readonly #parts: Parts;

  constructor(index: IndexClient, gatherer: Gatherer, runJob: RunJob, onError: (error: unknown) => void) {
    const isInUse = (id: number): boolean => [...this.#open].some((search) => search.uses(id));
    this.#parts = { index, runJob, indexer: new Indexer({ index, gatherer, runJob, isInUse, onError }) };
  }

  /** For a search that the user opens, which reads again what its server gave with `ttlMs: 0`. */
  expireUncacheable(): void {
    this.#parts.indexer.expireUncacheable();
  }

  /**
   * The index's thread starts while the scope is being listed. What the search has read stays in the index for as long as
   * `work` runs, and after that while there is room.
   */
  async search<T>(
    scope: Scope | Promise<Scope>,
    asker: Asker,
    work: (search: PassageSearch) => Promise<T>,
  ): Promise<T> {
    const { index, indexer } = this.#parts;
    let search: PassageSearch | undefined;
    index.start();
    try {
      search = new PassageSearch(await scope, asker, this.#parts);
      this.#open.add(search);
      return await work(search);
    } finally {
      if (search) this.#open.delete(search);
      if (this.#open.size === 0 && indexer.isEmpty) index.dispose();
    }
  }
}
