import type { Visit } from './postings';
import { queryTermsOf, type QueryWord } from './question';
import { passageAt, type TermIndex } from './term-index';
import { termsOf } from './words';

/** The usual constants of BM25. */
const K1 = 1.2;
const B = 0.75;
/** An n-gram that is used more often, such as `tion`, costs the most time and says the least. */
const COMMON_NGRAM = { uses: 2000, usesPerPassage: 0.05 };
/** English prose has it several times in a passage, and a text that only quotes English far less often. */
const ENGLISH = { term: termsOf('the').stem, usesPerPassage: 0.3 };

/** The passages of one resource, by their numbers and without `to`. */
export interface PassageRange {
  readonly from: number;
  readonly to: number;
  /** What their scores are multiplied by. */
  readonly weight: number;
}

/** Adds up the scores of BM25 for some documents, one term after the other. */
class Bm25 {
  readonly scores: Float32Array;
  readonly #frequencies: Uint32Array;
  /** The documents that hold the term at hand, up to `#matchCount`. */
  readonly #matching: Uint32Array;
  #matchCount = 0;

  /** `total` and `totalLength` are of the documents that are searched. */
  constructor(
    private readonly lengths: readonly number[],
    private readonly total: number,
    private readonly totalLength: number,
  ) {
    this.scores = new Float32Array(lengths.length);
    this.#frequencies = new Uint32Array(lengths.length);
    this.#matching = new Uint32Array(lengths.length);
  }

  /** Counts one use of the term at hand. */
  count(document: number): void {
    const frequency = this.#frequencies[document] ?? 0;
    if (frequency === 0) this.#matching[this.#matchCount++] = document;
    this.#frequencies[document] = frequency + 1;
  }

  /** Ends the term, and gives its inverse document frequency. */
  settle(weight: number): number {
    const { scores, lengths } = this;
    const idf = Math.log(1 + (this.total - this.#matchCount + 0.5) / (this.#matchCount + 0.5));
    const perWord = (B * this.total) / Math.max(this.totalLength, 1);
    while (this.#matchCount > 0) {
      const document = this.#matching[--this.#matchCount] ?? 0;
      const frequency = this.#frequencies[document] ?? 0;
      const norm = K1 * (1 - B + perWord * (lengths[document] ?? 0));
      scores[document] = (scores[document] ?? 0) + (weight * idf * frequency * (K1 + 1)) / (frequency + norm);
      this.#frequencies[document] = 0;
    }
    return idf;
  }
}

export interface Scores {
  /** For each passage in the index, until the next question. Zero where it is not searched or has no term. */
  readonly ofPassages: Float32Array;
  /** Of each term of the question. */
  readonly idfs: ReadonlyMap<string, number>;
}

/**
 * Scores questions over one choice of resources, for as long as the index stays as it is. A passage gets its own score
 * and that of its whole resource, so that of two alike passages the one on the page about the subject wins. Only the
 * searched resources count, for a term's IDF too.
 */
export class Scoring {
  /** For each passage, the position of its resource among the searched, or -1. */
  readonly #resourceOf: Int32Array;
  readonly #passages: Bm25;
  readonly #resources: Bm25;
  readonly #isEnglish: boolean;
  readonly #mostNgramUses: number;

  /** `lengths` has the number of words of each passage in the index. */
  constructor(
    private readonly terms: TermIndex,
    lengths: readonly number[],
    private readonly searched: readonly PassageRange[],
  ) {
    this.#resourceOf = new Int32Array(lengths.length).fill(-1);
    let passageCount = 0;
    let totalLength = 0;
    const resourceLengths = searched.map(({ from, to }, resource) => {
      let length = 0;
      for (let passage = from; passage < to; passage++) length += lengths[passage] ?? 0;
      this.#resourceOf.fill(resource, from, to);
      passageCount += to - from;
      totalLength += length;
      return length;
    });
    this.#passages = new Bm25(lengths, passageCount, totalLength);
    this.#resources = new Bm25(resourceLengths, searched.length, totalLength);
    this.#isEnglish = this.isUsedMoreThan(ENGLISH.term, ENGLISH.usesPerPassage * passageCount);
    this.#mostNgramUses = Math.max(COMMON_NGRAM.uses, COMMON_NGRAM.usesPerPassage * passageCount);
  }

  isUsedMoreThan(term: string, most: number): boolean {
    let uses = 0;
    return this.terms.visitPositions(term, (positions, from, to) => {
      for (let at = from; at < to; at++) {
        if (this.#resourceOf[passageAt(positions[at] ?? 0)] !== -1 && ++uses > most) return true;
      }
      return false;
    });
  }

  scoresFor(words: readonly QueryWord[]): Scores {
    const { terms } = this;
    const idfs = new Map<string, number>();
    const ofPassages = this.#passages.scores.fill(0);
    const ofResources = this.#resources.scores.fill(0);
    for (const queryTerm of queryTermsOf(words, this.#isEnglish)) {
      const { term, weight } = queryTerm;
      if (queryTerm.type === 'ngram' && this.isUsedMoreThan(term, this.#mostNgramUses)) continue;
      if (queryTerm.type === 'pair') terms.visitPairs(term, queryTerm.next, queryTerm.window, this.#count);
      else terms.visitPositions(term, this.#count);
      this.#resources.settle(weight);
      const idf = this.#passages.settle(weight);
      if (queryTerm.type !== 'pair') idfs.set(term, idf);
    }
    for (let at = 0; at < ofPassages.length; at++) {
      const own = ofPassages[at] ?? 0;
      if (own === 0) continue;
      const resource = this.#resourceOf[at] ?? 0;
      ofPassages[at] = (own + (ofResources[resource] ?? 0)) * (this.searched[resource]?.weight ?? 1);
    }
    return { ofPassages, idfs };
  }

  readonly #count: Visit = (positions, from, to) => {
    for (let at = from; at < to; at++) {
      const passage = passageAt(positions[at] ?? 0);
      const resource = this.#resourceOf[passage] ?? -1;
      if (resource < 0) continue;
      this.#passages.count(passage);
      this.#resources.count(resource);
    }
    return false;
  };
}
