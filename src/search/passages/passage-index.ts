import type { Span } from '../../base/span';
import { type PassageSpan, passagesOf, sentencesOf } from './splitting';
import { TermIndex } from './term-index';
import { SPELLED, isPiece, termsOf, wordsOf } from './words';

/** The usual constants of BM25. */
const SATURATION = 1.2;
const LENGTH_EFFECT = 0.75;
/** How many of the best are looked at again, sentence by sentence. */
const RERANKED = 20;
/** A passage must hold this share of a question, by weight. Less is what any text has in common with it. */
const LEAST_SHARE = 0.1;
/** Where less of a question's terms stand anywhere, it is about something else. */
const LEAST_KNOWN = 0.2;
/** A piece of a word that is used more often, such as `tion`, costs the most time and says the least. */
const COMMON_PIECE = { uses: 2000, usesPerPassage: 0.05 };
const MOST_QUERY_WORDS = 200;
const PASSAGE_BYTES = 120;
/** A rebuild takes as long as all the indexing did. For room, it has to free this share of the limit. */
const LEAST_FREED = 0.02;

/** The text of one item of a resource. */
export interface IndexedText {
  readonly item: number;
  readonly text: string;
  readonly isMarkdown: boolean;
  /** The parts to search, where that is not all of it. */
  readonly spans?: readonly Span[] | undefined;
}

export interface IndexedResource {
  /** Its words count as a part of each passage. */
  readonly name: string;
  readonly texts: readonly IndexedText[];
}

export interface RankedPassage extends PassageSpan {
  readonly resource: number;
  readonly item: number;
  readonly text: string;
  readonly isMarkdown: boolean;
  /** The sentence that fits the question best. */
  readonly sentence: string;
  readonly score: number;
}

interface StoredPassage {
  readonly resource: number;
  readonly source: IndexedText;
  readonly span: PassageSpan;
}

interface StoredResource {
  readonly resource: IndexedResource;
  /** The numbers of its passages, without `to`. */
  readonly from: number;
  readonly to: number;
  readonly bytes: number;
}

function isSame(a: IndexedResource, b: IndexedResource): boolean {
  const outlineOf = ({ name, texts }: IndexedResource): string =>
    JSON.stringify([name, texts.map((each) => ({ ...each, text: undefined }))]);
  return outlineOf(a) === outlineOf(b) && a.texts.every(({ text }, at) => text === b.texts[at]?.text);
}

/** A word's terms share its weight in part: a long word says more than a short one, but not ten times as much. */
function weightedTermsOf(question: string): Map<string, number> {
  const weights = new Map<string, number>();
  // People leave accents out, but where they type them, those tell words apart.
  const hasAccents = /\p{sc=Latin}\p{M}/u.test(question.normalize('NFD'));
  for (const word of wordsOf(question).slice(0, MOST_QUERY_WORDS)) {
    const terms = termsOf(word).filter((term) => hasAccents || !term.startsWith(SPELLED));
    for (const term of terms) {
      const weight = term.startsWith(SPELLED) ? 1 : 1 / Math.sqrt(terms.length);
      weights.set(term, Math.max(weights.get(term) ?? 0, weight));
    }
  }
  return weights;
}

/** The positions of the highest scores, the highest first. */
function highest(scores: Float32Array, count: number): number[] {
  const best: number[] = [];
  let least = 0;
  scores.forEach((score, at) => {
    if (score <= least) return;
    best.splice(best.findLastIndex((other) => (scores[other] ?? 0) >= score) + 1, 0, at);
    if (best.length > count) least = scores[best.pop() ?? 0] ?? 0;
  });
  return best;
}

/** Adds up the scores of BM25, one term after the other. */
class Tally {
  readonly scores: Float32Array;
  /** How many passages hold the term at hand. */
  held = 0;
  readonly #holders: Uint32Array;
  readonly #counts: Uint32Array;

  constructor(private readonly damping: Float32Array) {
    this.scores = new Float32Array(damping.length);
    this.#holders = new Uint32Array(damping.length);
    this.#counts = new Uint32Array(damping.length);
  }

  /** Counts one use of the term. False for a passage that is not searched. */
  count(passage: number): boolean {
    if (this.damping[passage] === 0) return false;
    const count = this.#counts[passage] ?? 0;
    if (count === 0) this.#holders[this.held++] = passage;
    this.#counts[passage] = count + 1;
    return true;
  }

  /** Ends the term. */
  settle(weight: number): void {
    while (this.held > 0) {
      const at = this.#holders[--this.held] ?? 0;
      const count = this.#counts[at] ?? 0;
      this.scores[at] =
        (this.scores[at] ?? 0) + (weight * count * (SATURATION + 1)) / (count + (this.damping[at] ?? 0));
      this.#counts[at] = 0;
    }
  }
}

/** Ranks passages by BM25 over words and their pieces, and then by how much of the question one sentence holds. */
export class PassageIndex {
  #resources = new Map<number, StoredResource>();
  #passages: StoredPassage[] = [];
  /** In words. */
  #lengths: number[] = [];
  #terms = new TermIndex();
  #storedBytes = 0;
  #removedBytes = 0;

  constructor(private readonly mostBytes: number) {}

  get bytes(): number {
    return this.#storedBytes + this.#terms.bytes;
  }

  /** Replaces what has that id. False where there is no room. */
  put(id: number, resource: IndexedResource): boolean {
    const known = this.#resources.get(id);
    if (known && isSame(known.resource, resource)) return true;
    this.remove([id]);
    const canFree = this.#removedBytes >= LEAST_FREED * this.mostBytes;
    if (this.#add(id, resource, this.mostBytes)) return true;
    if (!canFree) return false;
    this.#rebuild();
    return this.#add(id, resource, this.mostBytes);
  }

  remove(ids: readonly number[]): void {
    for (const id of ids) {
      this.#removedBytes += this.#resources.get(id)?.bytes ?? 0;
      this.#resources.delete(id);
    }
    if (this.#removedBytes > this.#storedBytes / 2) this.#rebuild();
  }

  /** The best first. Only the resources `within` count, for how rare a word is too, so no other shows in a result. */
  search(question: string, within: Iterable<number>, limit: number): RankedPassage[] {
    const { scores, weights } = this.#score(question, within);
    const whole = [...weights.values()].reduce((sum, weight) => sum + weight, 0);
    const weightOf = this.#weigher(question, weights);
    const best = highest(scores, Math.max(limit, RERANKED)).filter((at) => (scores[at] ?? 0) >= LEAST_SHARE * whole);
    const ranked = best.map((at): RankedPassage => {
      const { resource, source, span } = this.#passages[at] as StoredPassage;
      const text = source.text.slice(span.start, span.end);
      const sentences = sentencesOf(text).map((sentence) => ({ sentence, weight: weightOf(sentence) }));
      const { sentence, weight } = sentences.reduce((a, b) => (b.weight > a.weight ? b : a));
      const { item, isMarkdown } = source;
      return { ...span, resource, item, text, isMarkdown, sentence, score: (scores[at] ?? 0) + weight };
    });
    return ranked.sort((a, b) => b.score - a.score).slice(0, limit);
  }

  /** How much of the question a sentence holds: its terms, and its words that stand together in both. */
  #weigher(question: string, weights: ReadonlyMap<string, number>): (sentence: string) => number {
    const termsIn = this.#terms.matcherOf([...weights].flatMap(([term, weight]) => (weight > 0 ? term : [])));
    const sumOf = (terms: Iterable<string>): number =>
      [...terms].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0);
    const asked = wordsOf(question.toLowerCase()).slice(0, MOST_QUERY_WORDS);
    const pairs = new Set(asked.map((word, at) => `${asked[at - 1] ?? ''} ${word}`).slice(1));
    return (sentence) => {
      const held = new Set<string>();
      const together = new Set<string>();
      const words = wordsOf(sentence);
      for (const [at, word] of words.entries()) {
        const terms = termsIn(word);
        if (!terms) continue;
        const previous = words[at - 1] ?? '';
        for (const term of terms) held.add(term);
        if (!pairs.has(`${previous} ${word}`.toLowerCase())) continue;
        for (const term of [...terms, ...(termsIn(previous) ?? [])]) together.add(term);
      }
      return sumOf(held) + sumOf(together) / 2;
    };
  }

  /** For each passage that is searched, the count of a term that earns half of its weight. Zero for the others. */
  #dampingOf(within: Iterable<number>): { damping: Float32Array; total: number } {
    const damping = new Float32Array(this.#passages.length);
    const searched = [...within].flatMap((id) => this.#resources.get(id) ?? []);
    let total = 0;
    let words = 0;
    for (const { from, to } of searched) {
      total += to - from;
      for (let at = from; at < to; at++) words += this.#lengths[at] ?? 0;
    }
    const perWord = (LENGTH_EFFECT * total) / Math.max(words, 1);
    for (const { from, to } of searched) {
      for (let at = from; at < to; at++) {
        damping[at] = SATURATION * (1 - LENGTH_EFFECT + perWord * (this.#lengths[at] ?? 0));
      }
    }
    return { damping, total };
  }

  /** Also gives the weight of each term, with its rarity. */
  #score(question: string, within: Iterable<number>): { scores: Float32Array; weights: Map<string, number> } {
    const { damping, total } = this.#dampingOf(within);
    const tally = new Tally(damping);
    const weights = weightedTermsOf(question);
    let known = 0;
    for (const [term, share] of weights) {
      let usesLeft = isPiece(term) ? Math.max(COMMON_PIECE.uses, total * COMMON_PIECE.usesPerPassage) : Infinity;
      const isRare = this.#terms.everyUse(term, (passage) => !tally.count(passage) || --usesLeft >= 0);
      const { held } = tally;
      const weight = isRare ? share * Math.log(1 + (total - held + 0.5) / (Math.max(held, 1) + 0.5)) : 0;
      weights.set(term, weight);
      if (held > 0) known++;
      tally.settle(weight);
    }
    const { scores } = tally;
    if (known < LEAST_KNOWN * weights.size) scores.fill(0);
    return { scores, weights };
  }

  #add(id: number, resource: IndexedResource, mostBytes: number): boolean {
    const textBytes = resource.texts.reduce((sum, { text }) => sum + 2 * text.length, 0);
    if (this.bytes + textBytes > mostBytes) return false;
    const from = this.#passages.length;
    const before = this.#storedBytes;
    let title: { headings: readonly string[]; words: Uint32Array } | undefined;
    this.#storedBytes += textBytes;
    for (const source of resource.texts) {
      for (const span of passagesOf(source.text, source.isMarkdown)) {
        if (source.spans?.every(({ start, end }) => span.end <= start || span.end > end)) continue;
        if (this.bytes > mostBytes) {
          this.#removedBytes += this.#storedBytes - before;
          return false;
        }
        const at = this.#passages.push({ resource: id, source, span }) - 1;
        if (title?.headings !== span.headings) {
          title = {
            headings: span.headings,
            words: this.#terms.wordsIn([resource.name, ...span.headings].join(' ')).slice(),
          };
        }
        const words = this.#terms.wordsIn(source.text.slice(span.start, span.end));
        this.#terms.add(at, title.words);
        this.#terms.add(at, words);
        this.#lengths.push(words.length);
        this.#storedBytes += PASSAGE_BYTES;
      }
    }
    this.#resources.set(id, { resource, from, to: this.#passages.length, bytes: this.#storedBytes - before });
    return true;
  }

  /** Postings cannot be taken out, so what was removed holds its memory until this. */
  #rebuild(): void {
    const kept = this.#resources;
    this.#resources = new Map();
    this.#passages = [];
    this.#lengths = [];
    this.#terms = new TermIndex();
    this.#storedBytes = 0;
    this.#removedBytes = 0;
    // Until the next question, their postings take a little more room than they did. None may be lost for that.
    for (const [id, { resource }] of kept) this.#add(id, resource, Infinity);
  }
}
