import { Postings } from './postings';
import { Vocabulary } from './vocabulary';
import { forEachTerm, spaced } from './words';

/**
 * Which passages hold a term. It takes two steps, from a term to the words that have it and from those to their
 * passages, so that a word is taken apart once and not wherever it stands.
 */
export class TermIndex {
  readonly #words = new Vocabulary();
  readonly #terms = new Vocabulary();
  readonly #wordsOfTerm = new Postings(this.#terms);
  readonly #passagesOfWord = new Postings(this.#words);

  get bytes(): number {
    return this.#words.bytes + this.#terms.bytes + this.#wordsOfTerm.bytes + this.#passagesOfWord.bytes;
  }

  /** The words of a text, as `add` takes them. The result holds until the next call. */
  wordsIn(text: string): Uint32Array {
    return this.#words.addWords(spaced(text), this.#addTermsOf);
  }

  add(passage: number, words: Uint32Array): void {
    this.#passagesOfWord.add(passage, words);
  }

  /** Calls `visit` with the passage of each use of the term, for as long as it answers true. Tells whether it always did. */
  everyUse(term: string, visit: (passage: number) => boolean): boolean {
    return this.#wordsWith(term).every((word) => this.#passagesOfWord.every(word, visit));
  }

  /** Tells, for any word that was added, which of these terms it has. */
  matcherOf(terms: Iterable<string>): (spelling: string) => readonly string[] | undefined {
    const byWord = new Map<number | undefined, string[]>();
    for (const term of terms) {
      for (const word of this.#wordsWith(term)) byWord.set(word, [...(byWord.get(word) ?? []), term]);
    }
    return (spelling) => byWord.get(this.#words.find(spelling));
  }

  readonly #addTermsOf = (spelling: string, word: number): void => {
    const terms: number[] = [];
    forEachTerm(spelling, (text, start, end) => {
      const term = this.#terms.add(text, start, end);
      if (!terms.includes(term)) terms.push(term);
    });
    this.#wordsOfTerm.add(word, terms);
  };

  #wordsWith(term: string): Uint32Array {
    const id = this.#terms.find(term);
    return id === undefined ? new Uint32Array() : this.#wordsOfTerm.of(id);
  }
}
