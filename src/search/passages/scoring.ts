import { type AskedWord, cluesOf } from './question';
import { passageAt, type TermIndex } from './term-index';
import { termsOf } from './words';

/** The usual constants of BM25. */
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;
/** A piece of a word that is used more often, such as `tion`, costs the most time and says the least. */
const COMMON_PIECE = { uses: 2000, usesPerPassage: 0.05 };
/** English prose has it several times in a passage, and a text that only quotes English far less often. */
const ENGLISH = { term: termsOf('the').stem, usesPerPassage: 0.3 };

/** The passages of one resource, by their numbers and without `to`. */
export interface PassageRange {
  readonly from: number;
  readonly to: number;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

/** Adds up the scores of BM25 for some texts, one term after the other. */
class Bm25 {
  readonly scores: Float32Array;
  readonly #counts: Uint32Array;
  /** The texts that hold the term at hand. */
  readonly #holders: number[] = [];

  /** `total` and `totalLength` are of the texts that are searched. */
  constructor(
    private readonly lengths: readonly number[],
    private readonly total: number,
    private readonly totalLength: number,
  ) {
    this.scores = new Float32Array(lengths.length);
    this.#counts = new Uint32Array(lengths.length);
  }

  /** Counts one use of the term at hand. */
  count(text: number): void {
    const count = this.#counts[text] ?? 0;
    if (count === 0) this.#holders.push(text);
    this.#counts[text] = count + 1;
  }

  /** Ends the term, and gives its rarity. */
  settle(weight: number): number {
    const held = this.#holders.length;
    const rarity = Math.log(1 + (this.total - held + 0.5) / (held + 0.5));
    const perWord = (LENGTH_EFFECT * this.total) / Math.max(this.totalLength, 1);
    for (const text of this.#holders.splice(0)) {
      const count = this.#counts[text] ?? 0;
      const damping = SATURATION * (1 - LENGTH_EFFECT + perWord * (this.lengths[text] ?? 0));
      this.scores[text] = (this.scores[text] ?? 0) + (weight * rarity * count * (SATURATION + 1)) / (count + damping);
      this.#counts[text] = 0;
    }
    return rarity;
  }
}

/**
 * The scores for one question. A passage gets its own and that of its whole resource, so that of two alike passages the
 * one on the page about the subject wins. Only the searched resources count, for how rare a word is too.
 */
export class Scoring {
  /** Of each term of the question. */
  readonly rarities = new Map<string, number>();
  /** For each passage, the position of its resource among the searched, or -1. */
  readonly #resourceOf: Int32Array;
  readonly #passageCount: number;
  readonly #passages: Bm25;
  readonly #resources: Bm25;

  /** `lengths` has the number of words of each passage in the index. */
  constructor(
    private readonly terms: TermIndex,
    lengths: readonly number[],
    searched: readonly PassageRange[],
  ) {
    const resourceLengths = searched.map(({ from, to }) => sum(lengths.slice(from, to)));
    this.#resourceOf = new Int32Array(lengths.length).fill(-1);
    for (const [resource, { from, to }] of searched.entries()) this.#resourceOf.fill(resource, from, to);
    this.#passageCount = sum(searched.map(({ from, to }) => to - from));
    this.#passages = new Bm25(lengths, this.#passageCount, sum(resourceLengths));
    this.#resources = new Bm25(resourceLengths, searched.length, sum(resourceLengths));
  }

  /** For each passage in the index. Zero for one that is not searched or has nothing of the question. */
  scoresFor(asked: readonly AskedWord[]): Float32Array {
    const { terms } = this;
    const isSearched = (passage: number): boolean => this.#resourceOf[passage] !== -1;
    const isTextEnglish = terms.isUsedMoreThan(ENGLISH.term, ENGLISH.usesPerPassage * this.#passageCount, isSearched);
    const mostUses = Math.max(COMMON_PIECE.uses, COMMON_PIECE.usesPerPassage * this.#passageCount);
    for (const clue of cluesOf(asked, isTextEnglish)) {
      const { term, weight } = clue;
      if (clue.type === 'piece' && terms.isUsedMoreThan(term, mostUses, isSearched)) continue;
      if (clue.type === 'pair') this.#add([terms.positionsOfPair(term, clue.next, clue.reach)], weight);
      else this.rarities.set(term, this.#add(terms.positionsOf(term), weight));
    }
    const ofResources = this.#resources.scores;
    return this.#passages.scores.map((own, at) => own && own + (ofResources[this.#resourceOf[at] ?? 0] ?? 0));
  }

  /** Gives the rarity among the passages. */
  #add(lists: readonly Uint32Array[], weight: number): number {
    for (const positions of lists) {
      for (let at = 0; at < positions.length; at++) {
        const passage = passageAt(positions[at] ?? 0);
        const resource = this.#resourceOf[passage] ?? -1;
        if (resource < 0) continue;
        this.#passages.count(passage);
        this.#resources.count(resource);
      }
    }
    this.#resources.settle(weight);
    return this.#passages.settle(weight);
  }
}
