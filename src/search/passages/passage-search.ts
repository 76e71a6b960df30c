import pLimit from 'p-limit';
import { LineFinder } from '../../content/lines';
import type { ValidatedContent } from '../../content/validated-content';
import { Failure, toFailure } from '../../base/failure';
import type { RunJob } from '../../base/jobs';
import { formatNumber } from '../../base/wording';
import type { RankedPassage } from './passage-index';
import type { Searchable, Scope } from '../scope';
import { type PlaceRead, READS_AT_ONCE, readPlace, ScopeWalk, titleOfPlace } from '../scope-walk';
import type { IndexClient } from './index-client';
import type { LeftOut, ResourceRequest } from '../../delivery/request';
import type { Gatherer } from '../../delivery/gather';
import type { Target } from '../../servers/target';
import { type Asker, Indexer } from './indexer';

const LONGEST_QUESTION = 10_000;
/** Enough for the reading to go on while the index's thread starts. */
const MOST_AHEAD = 256;
/** Beside the best passage, one with less than this share of its score only takes up a model's attention. */
const LEAST_SHARE_OF_BEST = 0.3;

export interface Passage extends Omit<RankedPassage, 'resource'> {
  readonly place: Searchable;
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

export function targetOfPassage({ place, content, item, start, end }: CurrentPassage): Target {
  return { server: place.server, uri: place.uri, content, item, spans: [{ start, end }] };
}

/** For the one way to a model, which keeps as many of the best as fit. */
export function requestOfChoice({ passages, leftOut }: Choice): ResourceRequest {
  return { targets: passages.map(targetOfPassage), leftOut, fit: { type: 'best' } };
}

interface Parts {
  readonly index: IndexClient;
  readonly indexer: Indexer;
  readonly runJob: RunJob;
}

/** One look through a scope. It answers any number of questions, from what has been read so far. */
export class PassageSearch {
  readonly walk: ScopeWalk;
  readonly #places = new Map<number, Searchable>();

  constructor(
    scope: Scope,
    private readonly asker: Asker,
    private readonly parts: Parts,
  ) {
    this.walk = new ScopeWalk(scope, parts.runJob, MOST_AHEAD);
  }

  uses(id: number): boolean {
    return this.#places.has(id);
  }

  /** Called again, it goes on where it paused. The signal ends it, and what was read stays searchable. */
  async read(signal: AbortSignal, onProgress: () => void = () => undefined): Promise<void> {
    const visit = async (place: Searchable, read: () => Promise<PlaceRead>): Promise<readonly Failure[]> => {
      const { id, failures } = await this.parts.indexer.ensure(place, this.asker, read, signal);
      this.#places.set(id, place);
      return failures;
    };
    await this.walk.run(visit, signal, onProgress);
  }

  /** The best first. */
  async find(question: string, limit: number): Promise<Passage[]> {
    if (question.length > LONGEST_QUESTION) {
      throw new Failure('too-large', `A question can have ${formatNumber(LONGEST_QUESTION)} characters. Shorten it.`);
    }
    if (this.#places.size === 0) return [];
    const ranked = await this.parts.index.call('search', question, Uint32Array.from(this.#places.keys()), limit);
    return ranked.flatMap(({ resource, ...passage }) => {
      const place = this.#places.get(resource);
      return place ? { ...passage, place } : [];
    });
  }

  /**
   * The good passages for a model. Their resources are read again and ranked as they are now, so that no range is
   * taken from another version than the one that it was found in. Several questions take turns.
   */
  async choose(questions: readonly string[], limit: number, signal: AbortSignal): Promise<Choice> {
    const contents = new Map<Searchable, ValidatedContent>();
    const leftOut: LeftOut[] = [];
    const places = new Set((await this.#good(questions, limit)).map(({ place }) => place));
    await pLimit(READS_AT_ONCE).map(places, async (place) => {
      try {
        contents.set(place, await this.#reread(place, signal));
      } catch (error) {
        signal.throwIfAborted();
        leftOut.push({ title: titleOfPlace(place), failure: toFailure(error) });
      }
    });
    const passages = (await this.#good(questions, limit)).flatMap((passage) => {
      const content = contents.get(passage.place);
      return content ? { ...passage, content } : [];
    });
    return { passages, leftOut };
  }

  /** The same text in the resource as it is now. */
  async locate(passage: Passage, signal: AbortSignal): Promise<CurrentPassage> {
    const { content, texts } = await readPlace(passage.place, this.parts.runJob, signal);
    const text = texts.find(({ item }) => item === passage.item)?.form.text ?? '';
    const start = text.startsWith(passage.text, passage.start) ? passage.start : text.indexOf(passage.text);
    if (start < 0) throw new Failure('not-found', 'The passage has changed since it was found. Search again.');
    const startLine = new LineFinder({ text }).lineAt(start);
    const endLine = startLine + passage.endLine - passage.startLine;
    return { ...passage, content, start, end: start + passage.text.length, startLine, endLine };
  }

  async #reread(place: Searchable, signal: AbortSignal): Promise<ValidatedContent> {
    const read = await readPlace(place, this.parts.runJob, signal);
    const { id } = await this.parts.indexer.update(place, this.asker, () => Promise.resolve(read), signal);
    this.#places.set(id, place);
    return read.content;
  }

  async #good(questions: readonly string[], limit: number): Promise<Passage[]> {
    const turns: Passage[][] = [];
    for (const question of questions) {
      const found = await this.find(question, limit);
      const good = found.filter(({ score }) => score >= LEAST_SHARE_OF_BEST * (found[0]?.score ?? 0));
      for (const [rank, passage] of good.entries()) (turns[rank] ??= []).push(passage);
    }
    const isSame = (a: Passage, b: Passage): boolean => a.place === b.place && a.item === b.item && a.start === b.start;
    const distinct = turns.flat().filter((passage, at, all) => all.findIndex((other) => isSame(other, passage)) === at);
    return distinct.slice(0, limit);
  }
}

/** Ranked search for passages. Its index lives from one search to the next. */
export class Passages {
  readonly #open = new Set<PassageSearch>();
  readonly #parts: Parts;

  constructor(index: IndexClient, gatherer: Gatherer, runJob: RunJob, onError: (error: unknown) => void) {
    const isInUse = (id: number): boolean => [...this.#open].some((search) => search.uses(id));
    this.#parts = { index, runJob, indexer: new Indexer(index, gatherer, isInUse, onError) };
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
