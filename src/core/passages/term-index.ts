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

  /** Gives the count of the text's words. */
  add(passage: number, text: string): number {
    const words = this.#words.addWords(spaced(text), this.#addTermsOf);
    this.#passagesOfWord.add(passage, words);
    return words.length;
  }

  /** For each word that has the term, a passage for each use of it. */
  *usesOf(term: string): Generator<Uint32Array> {
    for (const word of this.#wordsWith(term)) yield this.#passagesOfWord.of(word);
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

  #wordsWith(term: string): Iterable<number> {
    const id = this.#terms.find(term);
    return id === undefined ? [] : this.#wordsOfTerm.of(id);
  }
}
