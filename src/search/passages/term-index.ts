import { Postings, type Visit } from './postings';
import { WIDEST_PAIR } from './question';
import { Vocabulary } from './vocabulary';
import { spaced, termsOf, type WordTerms } from './words';

/** A position is the number of a passage, followed by this many bits for the number of the word in it. */
const WORD_BITS = 10;
/** The words of a passage's context come first. The rest of the room holds any text of a passage's length. */
const MOST_WORDS = { context: 256, text: (1 << WORD_BITS) - 256 - WIDEST_PAIR };

export function passageAt(position: number): number {
  return position >>> WORD_BITS;
}

/** A number or an id, of which a log has a million. It is found as a word, and takes no room as a term. */
function isOwnTerm(spelling: string, { stem, parts }: WordTerms): boolean {
  return parts.length === 0 && stem === `=${spelling}` && /\d/.test(spelling);
}

/**
 * Where each term stands. It takes two steps, from a term to the words that have it and from those to their positions,
 * so that a word is taken apart once and not wherever it stands.
 */
export class TermIndex {
  readonly #words = new Vocabulary();
  readonly #terms = new Vocabulary();
  readonly #wordsOfTerm = new Postings(this.#terms, 0);
  readonly #positionsOfWord = new Postings(this.#words, 1);
  /** A bit for each word of all passages, with a gap after each. A search for a pair marks its second word here. */
  #marks = new Uint8Array();
  /** Where the bits of each passage begin, and where those of the last end. */
  readonly #firstBits = [0];

  get bytes(): number {
    return this.#words.bytes + this.#terms.bytes + this.#wordsOfTerm.bytes + this.#positionsOfWord.bytes;
  }

  /** Passages come in the order of their numbers. Gives the length of the text in words. */
  add(passage: number, context: string, text: string): number {
    const first = passage * (1 << WORD_BITS);
    const textStart = this.#addWords(context, first, MOST_WORDS.context) + WIDEST_PAIR;
    const length = this.#addWords(text, first + textStart, MOST_WORDS.text);
    this.#firstBits.push(this.#bitOf(first) + textStart + length + WIDEST_PAIR);
    return length;
  }

  /** Visits rising lists of positions, for the words that have the term. True where `visit` stopped it. */
  visitPositions(term: string, visit: Visit): boolean {
    return this.#someWordWith(term, (word) => this.#positionsOfWord.visit(word, visit));
  }

  /** Visits each position of `term` where `next` follows within `window` words. The parts of an identifier share one. */
  visitPairs(term: string, next: string, window: number, visit: Visit): void {
    const byteCount = ((this.#firstBits.at(-1) ?? 0) >>> 3) + 2;
    if (this.#marks.length < byteCount) this.#marks = new Uint8Array(byteCount);
    const marks = this.#marks.fill(0);
    this.visitPositions(next, (positions, from, to) => {
      for (let at = from; at < to; at++) {
        const bit = this.#bitOf(positions[at] ?? 0);
        marks[bit >>> 3] = (marks[bit >>> 3] ?? 0) | (1 << (bit & 7));
      }
    });
    const withinWindow = (2 << window) - 1;
    this.visitPositions(term, (positions, from, to) => {
      for (let at = from; at < to; at++) {
        const bit = this.#bitOf(positions[at] ?? 0);
        const twoBytes = (marks[bit >>> 3] ?? 0) | ((marks[(bit >>> 3) + 1] ?? 0) << 8);
        if ((twoBytes >>> (bit & 7)) & withinWindow) visit(positions, at, at + 1);
      }
    });
  }

  /** Tells, for any word that was added, which of the asked ones it is like. */
  matcherOf<Asked extends WordTerms>(asked: readonly Asked[]): (word: string) => readonly Asked[] {
    const counts = new Uint8Array(this.#words.size);
    const alike = asked.map((each) => this.#wordsLike(each, counts.fill(0)));
    return (spelling) => {
      const word = this.#words.find(spelling) ?? -1;
      return asked.filter((_, at) => alike[at]?.has(word));
    };
  }

  /** Those with its stem, or with at least half of its n-grams. `counts` has a zero for each word. */
  #wordsLike({ stem, ngrams }: WordTerms, counts: Uint8Array): Set<number> {
    const alike = new Set<number>();
    this.#someWordWith(stem, (word) => void alike.add(word));
    const half = Math.ceil(ngrams.length / 2);
    for (const ngram of ngrams) {
      this.#someWordWith(ngram, (word) => {
        counts[word] = (counts[word] ?? 0) + 1;
        if (counts[word] === half) alike.add(word);
        return false;
      });
    }
    return alike;
  }

  #bitOf(position: number): number {
    return (this.#firstBits[passageAt(position)] ?? 0) + (position & ((1 << WORD_BITS) - 1));
  }

  #addWords(text: string, first: number, most: number): number {
    const words = this.#words.addWords(spaced(text), this.#addTermsOf).subarray(0, most);
    this.#positionsOfWord.add(first, words);
    return words.length;
  }

  readonly #addTermsOf = (spelling: string, word: number): void => {
    const all = termsOf(spelling);
    if (isOwnTerm(spelling, all)) return;
    const { stem, accented = stem, parts, ngrams } = all;
    const terms = [stem, accented, ...parts, ...ngrams].map((term) => this.#terms.add(term));
    this.#wordsOfTerm.add(word, [...new Set(terms)]);
  };

  #someWordWith(term: string, isLast: (word: number) => boolean | undefined): boolean {
    const spelling = term.slice(1);
    const own = /^=.*\d/.test(term) && isOwnTerm(spelling, termsOf(spelling)) ? this.#words.find(spelling) : undefined;
    if (own !== undefined && isLast(own)) return true;
    const id = this.#terms.find(term);
    const visit: Visit = (words, from, to) => {
      for (let at = from; at < to; at++) if (isLast(words[at] ?? 0)) return true;
      return false;
    };
    return id !== undefined && this.#wordsOfTerm.visit(id, visit);
  }
}
