import { characterBoundary } from '../../base/slices';
import type { Span } from '../../base/span';
import { densityOf } from './words';

/** Paragraphs are joined until they have the least, and cut where one alone has more than the most. */
const LENGTH = { least: 300, most: 1500 };
const LONGEST_HEADING = 200;
const HEADING = /^\ufeff?(#{1,6})[ \t]+(\S.*)/;
const UNDERLINE = /^(?:={3,}|-{3,})\s*$/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
const FRONT_MATTER = /^\ufeff?---\r?\n[^]{0,20000}?\n---\r?\n/;
const SENTENCE_END = /[.!?]\s|[。！？।؟]/g;

/** A paragraph or a few. The span takes in the last line's end. */
export interface PassageSpan extends Span {
  /** One-based. */
  readonly startLine: number;
  readonly endLine: number;
  /** Those that it stands under, the nearest last. */
  readonly headings: readonly string[];
}

interface Line extends Span {
  readonly number: number;
  readonly text: string;
}

/** Where to cut a line that is too long: after a sentence, else after a space. */
function cutOf(text: string, start: number, most: number): number {
  const earliest = start + (most >> 1);
  const window = text.slice(earliest, start + most);
  const sentenceEnd = [...window.matchAll(SENTENCE_END)].at(-1);
  if (sentenceEnd) return earliest + sentenceEnd.index + sentenceEnd[0].length;
  return characterBoundary(text, earliest + (window.lastIndexOf(' ') + 1 || window.length));
}

function* linesOf(text: string, most: number): Generator<Line> {
  for (let start = 0, number = 1; start < text.length; number++) {
    const lineEnd = text.indexOf('\n', start) + 1 || text.length;
    while (start < lineEnd) {
      const end = lineEnd - start > most ? cutOf(text, start, most) : lineEnd;
      yield { start, end, number, text: text.slice(start, end) };
      start = end;
    }
  }
}

/** The character of which the line that begins here is made, where that line is an underline. */
function underlineAt(text: string, start: number): string | undefined {
  const mark = text.charAt(start);
  if (mark !== '=' && mark !== '-') return undefined;
  return UNDERLINE.test(text.slice(start, start + LONGEST_HEADING).split('\n', 1)[0] ?? '') ? mark : undefined;
}

/** Follows the headings and code blocks of Markdown, line by line. The parser of the outline takes 20 times as long. */
class Outline {
  headings: readonly string[] = [];
  #levels: readonly number[] = [];
  #fence: string | undefined;

  get isInCode(): boolean {
    return this.#fence !== undefined;
  }

  /** Whether the line begins a section. */
  take(line: string, underline: string | undefined): boolean {
    const fence = FENCE.exec(line)?.[1];
    if (this.#fence !== undefined) {
      if (fence?.startsWith(this.#fence) && line.trim() === fence) this.#fence = undefined;
      return false;
    }
    this.#fence = fence;
    const [, marks, title] = HEADING.exec(line) ?? [];
    if (marks && title) return this.#enter(marks.length, title.slice(0, LONGEST_HEADING).replace(/\s#+\s*$/, ''));
    const isUnderlined = underline !== undefined && /^[\p{L}\p{N}]/u.test(line);
    return isUnderlined && this.#enter(underline === '=' ? 1 : 2, line.slice(0, LONGEST_HEADING));
  }

  #enter(level: number, title: string): true {
    this.#levels = [...this.#levels.filter((other) => other < level), level];
    this.headings = [...this.headings.slice(0, this.#levels.length - 1), title.trim()];
    return true;
  }
}

/** Every line that is not blank is in exactly one passage. A heading stays with the text that follows it. */
export function passagesOf(text: string, isMarkdown: boolean): PassageSpan[] {
  const passages: PassageSpan[] = [];
  const outline = new Outline();
  const density = densityOf(text);
  const most = Math.round(LENGTH.most / density);
  const bodyStart = FRONT_MATTER.exec(text)?.[0].length ?? 0;
  let first: Line | undefined;
  let last: Line | undefined;
  let hasBody = false;
  const close = (headings: readonly string[]): void => {
    if (!first || !last) return;
    passages.push({ start: first.start, end: last.end, startLine: first.number, endLine: last.number, headings });
    first = undefined;
    hasBody = false;
  };
  for (const line of linesOf(text, most)) {
    const { headings } = outline;
    if (line.text.trim() === '') {
      // A paragraph that ends with a colon leads into the next.
      const mayEnd = hasBody && !outline.isInCode && !last?.text.trimEnd().endsWith(':');
      if (mayEnd && first && (line.start - first.start) * density >= LENGTH.least) close(headings);
      continue;
    }
    const isHeading = isMarkdown && line.start >= bodyStart && outline.take(line.text, underlineAt(text, line.end));
    if ((isHeading && hasBody) || (first && line.end - first.start > most)) close(headings);
    first ??= line;
    last = line;
    hasBody ||= !isHeading && !UNDERLINE.test(line.text);
  }
  close(outline.headings);
  return passages;
}

/** The sentences and list items of a passage. A line end inside a sentence is only a wrap. */
export function sentencesOf(passage: string): string[] {
  return passage
    .split(/(?<=[.!?])\s+|(?<=[。！？।؟])|\n\s*\n|\n(?=\s*(?:[-*+|#]|\d+\.))/)
    .filter((each) => each.trim());
}
