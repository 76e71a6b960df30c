import fuzzysort from 'fuzzysort';
import { giveWay } from '../../base/slices';
import { addressOf, type ListEntry, labelOf } from '../../base/resource';
import { fold } from './fold';
import { blocksOf, exactCost, type MaskUri, scatteredCost } from './search-index';

/** A list that may still be growing. */
export interface GrowingList {
  readonly server: string;
  readonly entries: readonly ListEntry[];
  readonly maskUri: MaskUri;
  readonly isGrowing?: boolean;
}

export interface Hit {
  readonly server: string;
  readonly entry: ListEntry;
}

export interface Results {
  readonly hits: readonly Hit[];
  /** How many entries hold every word. */
  readonly exactCount: number;
  /** How many entries there were. */
  readonly size: number;
}

/** In a longer list, scattered letters match by chance, so they are looked for only when no entry turns out to hold the words. */
const ALWAYS_FUZZY_UP_TO = 20_000;
/** A list that gains this many between two answers will soon be whole, and guesses would only flash by. */
const RUSH_OF_ENTRIES = 1000;
const FUZZY_CANDIDATES = 200;
/** Beside real matches, a poorer one than this is only noise. */
const GOOD_FUZZY_SCORE = 0.4;

/** Keeps the hits of lowest cost; of equals, the first. */
class Best {
  readonly kept: (Hit & { cost: number })[] = [];

  constructor(private readonly size: number) {}

  offer(server: string, entry: ListEntry, cost: number): void {
    if (this.kept.length === this.size && cost >= (this.kept.at(-1)?.cost ?? 0)) return;
    this.kept.splice(this.kept.findLastIndex((hit) => hit.cost <= cost) + 1, 0, { server, entry, cost });
    if (this.kept.length > this.size) this.kept.pop();
  }
}

interface Pass {
  /** What a text must hold to have a cost at all. */
  readonly needs: readonly string[];
  readonly costOf: typeof exactCost;
  readonly best: Best;
  count: number;
  /** How many blocks of each list it has looked at. */
  readonly reached: Map<readonly ListEntry[], number>;
}

/** The best entries for one query. Asked again, it looks only at entries that have arrived since. */
export class Ranking {
  readonly #words: readonly string[];
  #sources: readonly GrowingList[] = [];
  /** Those found so far stay on show while a long list arrives. */
  #fuzzyHits: readonly Hit[] = [];
  #size = Infinity;
  #passes: { exact: Pass; scattered: Pass };

  constructor(
    readonly query: string,
    private readonly limit: number,
  ) {
    this.#words = fold(query).split(/\s+/).filter(Boolean);
    this.#passes = this.#newPasses();
  }

  /** Not to be called again before it has answered, or after it was cancelled. */
  async over(sources: readonly GrowingList[], signal?: AbortSignal): Promise<Results> {
    const wasReplaced = ({ entries }: GrowingList): boolean => !sources.some((source) => source.entries === entries);
    if (this.#sources.some(wasReplaced)) this.#passes = this.#newPasses();
    this.#sources = sources;
    const { exact, scattered } = this.#passes;
    await this.#scan(exact, signal);
    const size = sources.reduce((sum, { entries }) => sum + entries.length, 0);
    const gained = size - this.#size;
    this.#size = size;
    if (!this.#wantsScattered(exact.count, gained)) {
      return { hits: exact.count > 0 ? [...exact.best.kept] : this.#fuzzyHits, exactCount: exact.count, size };
    }

    await this.#scan(scattered, signal);
    const found = new Set(exact.best.kept.map(({ entry }) => entry));
    const candidates = scattered.best.kept.filter(({ entry }) => !found.has(entry));
    const fields: ((hit: Hit) => string)[] = [
      ({ entry }) => labelOf(entry),
      ({ entry }) => entry.name,
      (hit) => sources.find(({ server }) => server === hit.server)?.maskUri(addressOf(hit.entry)) ?? '',
    ];
    const keys = fields.map((field) => (hit: Hit) => fuzzysort.prepare(fold(field(hit).slice(0, 500))));
    const threshold = exact.count > 0 ? GOOD_FUZZY_SCORE : 0;
    const ranked = fuzzysort.go(this.#words.join(' '), candidates, { keys, limit: this.limit, threshold });
    this.#fuzzyHits = ranked.map(({ obj }) => obj);
    return {
      hits: [...exact.best.kept, ...this.#fuzzyHits].slice(0, this.limit),
      exactCount: exact.count,
      size,
    };
  }

  #wantsScattered(exactCount: number, gained: number): boolean {
    const isGrowing = this.#sources.some((source) => source.isGrowing);
    if (this.#size > ALWAYS_FUZZY_UP_TO) return exactCount === 0 && !isGrowing;
    return exactCount < this.limit && !(isGrowing && gained >= RUSH_OF_ENTRIES);
  }

  #newPasses(): { exact: Pass; scattered: Pass } {
    const pass = (needs: readonly string[], costOf: Pass['costOf'], size: number): Pass => {
      return { needs, costOf, best: new Best(size), count: 0, reached: new Map() };
    };
    return {
      exact: pass(this.#words, exactCost, this.limit),
      scattered: pass([...new Set(this.#words.join(''))], scatteredCost, FUZZY_CANDIDATES),
    };
  }

  async #scan(pass: Pass, signal: AbortSignal | undefined): Promise<void> {
    for (const { server, entries, maskUri } of this.#sources) {
      const unseen = (await blocksOf(entries, maskUri, signal)).slice(pass.reached.get(entries));
      pass.reached.set(entries, (pass.reached.get(entries) ?? 0) + unseen.length);
      for (const block of unseen) {
        await giveWay(signal);
        if (!block.mayHold(pass.needs)) continue;
        block.texts.forEach((text, index) => {
          const cost = pass.costOf(text, this.#words);
          if (cost === undefined) return;
          pass.count++;
          pass.best.offer(server, block.entries[index] as ListEntry, this.#words.length === 0 ? 0 : cost);
        });
      }
    }
  }
}
