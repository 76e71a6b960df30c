import type { Pattern } from '../../base/jobs';
import type { Span } from '../../base/span';
import type { TextFormat } from '../../content/item';
import { matchingLines, withinMs } from './matching-lines';
import { type AskedWord, askedWordsOf } from './question';
import { type PassageRange, Scoring } from './scoring';
import { asItReads, sentencesOf } from './sentences';
import { type PassageSpan, passagesOf, passagesWithin } from './splitting';
import { TermIndex } from './term-index';
import { wordsOf } from './words';

const PASSAGE_BYTES = 180;
/** A rebuild takes as long as all the indexing did. For room, it has to free this share of the limit. */
const LEAST_FREED = 0.02;

/** The text of one item of a resource. */
export interface IndexedText {
  readonly item: number;
  readonly text: string;
  readonly format: TextFormat;
  /** The parts to search, where that is not all of it. */
  readonly spans?: readonly Span[] | undefined;
}

export interface IndexedResource {
  /** Its words count as a part of each passage. */
  readonly name: string;
  readonly texts: readonly IndexedText[];
}

export interface FoundPassage extends PassageSpan {
  /** Of its resource. */
  readonly id: number;
  readonly item: number;
  readonly text: string;
  /** For a list of results: the text as it reads, from the sentence or row that fits best, or the matching line. */
  readonly summary: string;
  /** Of a matching line: where in the summary the match begins. */
  readonly offset?: number;
  readonly score: number;
  /** How many of the question's words it holds, from 0 to 1. */
  readonly share: number;
}

interface StoredPassage {
  readonly id: number;
  readonly name: string;
  readonly source: IndexedText;
  readonly span: PassageSpan;
}

interface StoredResource extends PassageRange {
  readonly resource: IndexedResource;
  readonly bytes: number;
}

function isSame(a: IndexedResource, b: IndexedResource): boolean {
  const outlineOf = ({ name, texts }: IndexedResource): string =>
    JSON.stringify([name, texts.map((each) => ({ ...each, text: undefined }))]);
  return outlineOf(a) === outlineOf(b) && a.texts.every(({ text }, at) => text === b.texts[at]?.text);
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

/** The words that count for a passage though they stand elsewhere: the name, the headings and the names of the columns. */
function contextOf({ name, source, span }: StoredPassage): string {
  const columns = span.columns ? asItReads(source, span.columns) : '';
  return [name, ...span.headings, columns].join(' ');
}

/** A question, as it is looked for in the best passages. */
interface Sought {
  readonly wordCount: number;
  /** The words of the question that a word of a passage is like. */
  readonly match: (word: string) => readonly AskedWord[];
  readonly rarities: ReadonlyMap<string, number>;
}

function ranked(passage: StoredPassage, score: number, { wordCount, match, rarities }: Sought): FoundPassage {
  const { id, source, span } = passage;
  const heldBy = (text: string): AskedWord[] => [...new Set(wordsOf(text).flatMap(match))];
  const sentences = sentencesOf(source, span);
  const held = sentences.map(heldBy);
  const weights = held.map((words) => words.reduce((sum, { stem }) => sum + (rarities.get(stem) ?? 0), 0));
  const best = weights.indexOf(Math.max(...weights));
  return {
    ...span,
    id,
    item: source.item,
    text: source.text.slice(span.start, span.end),
    summary: sentences.slice(best, span.columns ? best + 1 : undefined).join('\n'),
    share: new Set([...heldBy(contextOf(passage)), ...held.flat()]).size / wordCount,
    score,
  };
}

/** Holds the texts within a limit of memory, and finds their best passages for a question. */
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

  /** The best first. Nothing but the resources `within` has any effect on the result. */
  search(question: string, within: Iterable<number>, limit: number): FoundPassage[] {
    const asked = askedWordsOf(question);
    const searched = [...within].flatMap((id) => this.#resources.get(id) ?? []);
    const scoring = new Scoring(this.#terms, this.#lengths, searched);
    const scores = scoring.scoresFor(asked);
    const sought = { wordCount: asked.length, match: this.#terms.matcherOf(asked), rarities: scoring.rarities };
    // A few pieces of words are what any text has in common with a question.
    return highest(scores, limit)
      .map((at) => ranked(this.#passages[at] as StoredPassage, scores[at] ?? 0, sought))
      .filter(({ share }) => share > 0);
  }

  /** The first lines with a match, in the order of `within`. Undefined where the search took longer than `mostMs`. */
  match(pattern: Pattern, within: Iterable<number>, limit: number, mostMs: number): FoundPassage[] | undefined {
    return withinMs(mostMs, () => {
      const found: FoundPassage[] = [];
      for (const id of within) {
        const { from = 0, to = 0, resource } = this.#resources.get(id) ?? {};
        const passages = this.#passages.slice(from, to);
        for (const { item, text, spans } of resource?.texts ?? []) {
          const own = passages.flatMap(({ source, span }) => (source.item === item ? span : []));
          // The lines outside the chosen sections must not use up the limit.
          for (const span of matchingLines(text, own, pattern, spans ? Infinity : limit)) {
            const line = text.slice(span.start, span.end);
            found.push({ ...span, id, item, text: line, summary: line, score: 1, share: 1 });
            if (found.length === limit) return found;
          }
        }
      }
      return found;
    });
  }

  #add(id: number, resource: IndexedResource, mostBytes: number): boolean {
    const textBytes = resource.texts.reduce((sum, { text }) => sum + 2 * text.length, 0);
    if (this.bytes + textBytes > mostBytes) return false;
    const from = this.#passages.length;
    const before = this.#storedBytes;
    this.#storedBytes += textBytes;
    for (const source of resource.texts) {
      const all = passagesOf(source.text, source.format);
      for (const span of source.spans ? passagesWithin(source.text, all, source.spans) : all) {
        if (this.bytes > mostBytes) {
          this.#removedBytes += this.#storedBytes - before;
          return false;
        }
        const passage = { id, name: resource.name, source, span };
        const at = this.#passages.push(passage) - 1;
        const text = asItReads(source, span);
        // Without a word of its own, as a closing tag is, it answers nothing that its headings ask.
        const wordCount = this.#terms.add(at, /[\p{L}\p{N}]/u.test(text) ? contextOf(passage) : '', text);
        // Link targets count towards the length, so that a list of links ranks below the text that it points to.
        this.#lengths.push((wordCount * (span.end - span.start)) / Math.max(text.length, 1));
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
