import type { Pattern } from '../../base/jobs';
import type { Span } from '../../base/span';
import { withinMs } from '../../base/time-limit';
import { matchingLines } from './matching-lines';
import { type QueryWord, queryWordsOf } from './question';
import { type PassageRange, Scoring } from './scoring';
import { asItReads, sentencesOf } from './sentences';
import { type PassageSpan, passagesOf, type Source } from './splitting';
import { TermIndex } from './term-index';
import { wordsOf } from './words';

const PASSAGE_BYTES = 450;
/** A text up to this length is held as UTF-8. A longer one would be decoded whole for each passage that is found. */
const LONGEST_ENCODED = 1 << 17;
/** A rebuild takes as long as all the indexing did. For room, it has to free this share of the limit. */
const LEAST_FREED = 0.02;

/** The text of one item of a resource. */
export interface IndexedText extends Source {
  readonly item: number;
  readonly isConverted?: boolean;
  /** The parts to search, where that is not all of it. They are in order and apart. */
  readonly spans?: readonly Span[] | undefined;
}

export interface IndexedResource {
  /** Its words count as a part of each passage. */
  readonly name: string;
  /** Tells its passages from those of the resource's other versions. */
  readonly version?: string | undefined;
  /** What its scores are multiplied by, if not by 1. */
  readonly weight?: number;
  readonly texts: readonly IndexedText[];
}

export interface FoundPassage extends PassageSpan {
  /** Of its resource. */
  readonly id: number;
  readonly version: string | undefined;
  readonly item: number;
  readonly text: string;
  /** For a list of results: the text as it reads, from the sentence or row that fits best, or the matching line. */
  readonly summary: string;
  /** Of a matching line: where in the summary the match begins. */
  readonly offset?: number;
  readonly score: number;
}

interface StoredText extends Omit<IndexedText, 'text'> {
  /** As a string, a text with one curly quote would take twice the room. */
  readonly body: Buffer | string;
}

interface StoredResource extends Omit<IndexedResource, 'texts' | 'weight'>, PassageRange {
  readonly texts: readonly StoredText[];
  readonly bytes: number;
}

interface StoredPassage {
  readonly id: number;
  readonly stored: StoredText;
  readonly span: PassageSpan;
}

function toStored({ text, ...rest }: IndexedText): StoredText {
  return { ...rest, body: text.length > LONGEST_ENCODED ? text : Buffer.from(text) };
}

function fromStored({ body, ...rest }: StoredText): IndexedText {
  return { ...rest, text: body.toString() };
}

/** The positions of the highest scores, the highest first. */
function highest(scores: Float32Array, count: number): number[] {
  const best: number[] = [];
  let least = 0;
  for (let at = 0; at < scores.length; at++) {
    const score = scores[at] ?? 0;
    if (score <= least) continue;
    let rank = best.length;
    while (rank > 0 && (scores[best[rank - 1] ?? 0] ?? 0) < score) rank--;
    best.splice(rank, 0, at);
    if (best.length > count) least = scores[best.pop() ?? 0] ?? 0;
  }
  return best;
}

/** The words that count for a passage though they stand elsewhere: the name, the headings and the names of the columns. */
function contextOf(name: string, source: Source, span: PassageSpan): string {
  const columns = span.columns ? asItReads(source, span.columns) : '';
  return [name, ...span.headings, columns].join(' ');
}

/** A question, as it is looked for in the best passages. */
interface Query {
  /** The words of the question that a word of a passage is like. */
  readonly match: (word: string) => readonly QueryWord[];
  readonly idfs: ReadonlyMap<string, number>;
}

/** None where it holds no word of the question: a few n-grams are what any text has in common with one. */
function ranked(
  { id, stored, span }: StoredPassage,
  { name, version }: StoredResource,
  score: number,
  { match, idfs }: Query,
): FoundPassage | never[] {
  const source = fromStored(stored);
  const heldBy = (text: string): QueryWord[] => [...new Set(wordsOf(text).flatMap(match))];
  const sentences = sentencesOf(source, span);
  const held = sentences.map(heldBy);
  if (held.flat().length === 0 && heldBy(contextOf(name, source, span)).length === 0) return [];
  const weights = held.map((words) => words.reduce((sum, { stem }) => sum + (idfs.get(stem) ?? 0), 0));
  const best = weights.indexOf(Math.max(...weights));
  return {
    ...span,
    id,
    version,
    item: source.item,
    text: source.text.slice(span.start, span.end),
    summary: sentences.slice(best, span.columns ? best + 1 : undefined).join('\n'),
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
  /** Most questions are about the resources of the one before. */
  #last: { readonly ids: readonly number[]; readonly scoring: Scoring } | undefined;

  constructor(private readonly mostBytes: number) {}

  get bytes(): number {
    return this.#storedBytes + this.#terms.bytes;
  }

  /** Replaces what has that id. False where there is no room. */
  put(id: number, resource: IndexedResource): boolean {
    this.remove([id]);
    const canFree = this.#removedBytes >= LEAST_FREED * this.mostBytes;
    if (this.#add(id, resource, this.mostBytes)) return true;
    if (!canFree) return false;
    this.#rebuild();
    return this.#add(id, resource, this.mostBytes);
  }

  remove(ids: readonly number[]): void {
    this.#last = undefined;
    for (const id of ids) {
      this.#removedBytes += this.#resources.get(id)?.bytes ?? 0;
      this.#resources.delete(id);
    }
    if (this.#removedBytes > this.#storedBytes / 2) this.#rebuild();
  }

  /** The best first. Nothing but the resources `within` has any effect on the result. */
  search(question: string, within: Iterable<number>, limit: number): FoundPassage[] {
    const asked = queryWordsOf(question);
    const { ofPassages: scores, idfs } = this.#scoringOf(within).scoresFor(asked);
    const query = { match: this.#terms.matcherOf(asked), idfs };
    return highest(scores, limit).flatMap((at) => {
      const passage = this.#passages[at] as StoredPassage;
      return ranked(passage, this.#resources.get(passage.id) as StoredResource, scores[at] ?? 0, query);
    });
  }

  /** Whether each word of the question stands somewhere in these resources. */
  knowsEveryWord(question: string, within: Iterable<number>): boolean {
    const scoring = this.#scoringOf(within);
    return queryWordsOf(question).every(({ stem }) => scoring.isUsedMoreThan(stem, 0));
  }

  /** The first lines with a match, in the order of `within`. Undefined where the search took longer than `mostMs`. */
  match(pattern: Pattern, within: Iterable<number>, limit: number, mostMs: number): FoundPassage[] | undefined {
    return withinMs(mostMs, () => {
      const found: FoundPassage[] = [];
      for (const id of within) {
        const { from = 0, to = 0, version, texts = [] } = this.#resources.get(id) ?? {};
        const passages = this.#passages.slice(from, to);
        for (const searched of texts.map(fromStored)) {
          const { item, text } = searched;
          const own = passages.flatMap(({ stored, span }) => (stored.item === item ? span : []));
          for (const span of matchingLines(searched, own, pattern, limit)) {
            const line = text.slice(span.start, span.end);
            found.push({ ...span, id, version, item, text: line, summary: line, score: 1 });
            if (found.length === limit) return found;
          }
        }
      }
      return found;
    });
  }

  #scoringOf(within: Iterable<number>): Scoring {
    const ids = [...within];
    if (this.#last?.ids.length !== ids.length || this.#last.ids.some((id, at) => id !== ids[at])) {
      const searched = ids.flatMap((id) => this.#resources.get(id) ?? []);
      this.#last = { ids, scoring: new Scoring(this.#terms, this.#lengths, searched) };
    }
    return this.#last.scoring;
  }

  #add(id: number, resource: IndexedResource, mostBytes: number): boolean {
    const { name, version, weight = 1 } = resource;
    const texts = resource.texts.map(toStored);
    const textBytes = texts.reduce((sum, { body }) => sum + body.length * (typeof body === 'string' ? 2 : 1), 0);
    if (this.bytes + textBytes > mostBytes) return false;
    const from = this.#passages.length;
    const before = this.#storedBytes;
    this.#storedBytes += textBytes;
    for (const [index, source] of resource.texts.entries()) {
      for (const span of passagesOf(source, source.spans)) {
        if (this.bytes > mostBytes) {
          this.#removedBytes += this.#storedBytes - before;
          return false;
        }
        const at = this.#passages.push({ id, stored: texts[index] as StoredText, span }) - 1;
        const text = asItReads(source, span);
        // Without a word of its own, as a closing tag is, it answers nothing that its headings ask.
        const context = /[\p{L}\p{N}]/u.test(text) ? contextOf(name, source, span) : '';
        const wordCount = this.#terms.add(at, context, text);
        // Link targets count towards the length, so that a list of links ranks below the text that it points to.
        const growth = source.syntax === 'markdown' ? (span.end - span.start) / Math.max(text.length, 1) : 1;
        this.#lengths.push(wordCount * growth);
        this.#storedBytes += PASSAGE_BYTES;
      }
    }
    const bytes = this.#storedBytes - before;
    this.#resources.set(id, { name, version, weight, texts, from, to: this.#passages.length, bytes });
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
    for (const [id, stored] of kept) this.#add(id, { ...stored, texts: stored.texts.map(fromStored) }, Infinity);
  }
}
