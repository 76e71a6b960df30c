import { Postings } from './postings';
import { Vocabulary } from './vocabulary';
import { termsOf } from './words';

/**
 * Which passages hold a term. It takes two steps, from a term to the words that have it and from those to their
 * passages, so that a word is taken apart once and not wherever it stands.
 */
export class TermIndex {
  readonly #words = new Vocabulary();
  readonly #terms = new Vocabulary();
  readonly #wordsOfTerm = new Postings();
  readonly #passagesOfWord = new Postings();

  get bytes(): number {
    return this.#words.bytes + this.#terms.bytes + this.#wordsOfTerm.bytes + this.#passagesOfWord.bytes;
  }

  add(passage: number, spellings: readonly string[]): void {
    for (const spelling of spellings) {
      const next = this.#words.size;
      const word = this.#words.add(spelling);
      if (word === next) for (const term of termsOf(spelling)) this.#wordsOfTerm.add(this.#terms.add(term), word);
      this.#passagesOfWord.add(word, passage);
    }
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

  #wordsWith(term: string): Iterable<number> {
    const id = this.#terms.find(term);
    return id === undefined ? [] : this.#wordsOfTerm.of(id);
  }
}
