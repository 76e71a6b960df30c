import { Postings } from './postings';
import { Vocabulary } from './vocabulary';
import { spaced, termsOf, type WordTerms } from './words';

/** A position is the number of a passage, followed by this many bits for the number of the word in it. */
const WORD_BITS = 10;
/** The words of a passage's context come first. The rest of the room holds any text of a passage's length. */
const MOST_WORDS = { context: 256, text: (1 << WORD_BITS) - 256 };

export function passageAt(position: number): number {
  return position >>> WORD_BITS;
}

function merged(lists: readonly Uint32Array[]): Uint32Array {
  const all = new Uint32Array(lists.reduce((sum, { length }) => sum + length, 0));
  let filled = 0;
  for (const list of lists) {
    all.set(list, filled);
    filled += list.length;
  }
  return lists.length > 1 ? all.sort() : all;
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

  get bytes(): number {
    return this.#words.bytes + this.#terms.bytes + this.#wordsOfTerm.bytes + this.#positionsOfWord.bytes;
  }

  /** Passages come in the order of their numbers. Gives the length of the text in words. */
  add(passage: number, context: string, text: string): number {
    const first = passage * (1 << WORD_BITS);
    this.#addWords(context, first, MOST_WORDS.context);
    return this.#addWords(text, first + MOST_WORDS.context, MOST_WORDS.text);
  }

  /** One rising list for each word that has the term. */
  positionsOf(term: string): Uint32Array[] {
    return Array.from(this.#wordsWith(term), (word) => this.#positionsOfWord.of(word));
  }

  /** Whether more than `most` uses of the term are in passages that count. */
  isUsedMoreThan(term: string, most: number, counts: (passage: number) => boolean): boolean {
    let uses = 0;
    const isOneTooMany = (position: number): boolean => counts(passageAt(position)) && ++uses > most;
    return this.#wordsWith(term).some((word) => this.#positionsOfWord.of(word).some(isOneTooMany));
  }

  /** Where `next` follows `term` within so many words. The parts of an identifier share one position. */
  positionsOfPair(term: string, next: string, reach: number): Uint32Array {
    const following = merged(this.positionsOf(next));
    let at = 0;
    return merged(this.positionsOf(term)).filter((position) => {
      while (at < following.length && (following[at] ?? 0) < position) at++;
      return at < following.length && (following[at] ?? 0) <= position + reach;
    });
  }

  /** Tells, for any word that was added, which of the asked ones it is like. */
  matcherOf<Asked extends WordTerms>(asked: readonly Asked[]): (word: string) => readonly Asked[] {
    const byWord = new Map<number | undefined, Asked[]>();
    for (const each of asked) {
      for (const word of this.#wordsLike(each)) byWord.set(word, [...(byWord.get(word) ?? []), each]);
    }
    return (word) => byWord.get(this.#words.find(word)) ?? [];
  }

  /** Those with its stem, or with at least half of its pieces. */
  #wordsLike({ stem, pieces }: WordTerms): Set<number> {
    const alike = new Set(this.#wordsWith(stem));
    const shared = new Uint8Array(this.#words.size);
    for (const piece of pieces) {
      for (const word of this.#wordsWith(piece)) {
        const count = (shared[word] ?? 0) + 1;
        shared[word] = count;
        if (2 * count >= pieces.length) alike.add(word);
      }
    }
    return alike;
  }

  #addWords(text: string, first: number, most: number): number {
    const words = this.#words.addWords(spaced(text), this.#addTermsOf).subarray(0, most);
    this.#positionsOfWord.add(first, words);
    return words.length;
  }

  readonly #addTermsOf = (spelling: string, word: number): void => {
    const { stem, accented = stem, parts, pieces } = termsOf(spelling);
    const terms = [stem, accented, ...parts, ...pieces].map((term) => this.#terms.add(term));
    this.#wordsOfTerm.add(word, [...new Set(terms)]);
  };

  #wordsWith(term: string): Uint32Array {
    const id = this.#terms.find(term);
    return id === undefined ? new Uint32Array() : this.#wordsOfTerm.of(id);
  }
}
