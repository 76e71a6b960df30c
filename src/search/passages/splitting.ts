import { layoutOf, readRow, type Separator } from '../../base/csv';
import { characterBoundary } from '../../base/slices';
import type { Span } from '../../base/span';
import type { TextFormat } from '../../content/item';
import { bodyStartOf, plainHeading } from '../../content/plain-text';
import { densityOf } from './words';

/** Paragraphs or rows are joined until they have the least, and cut where one alone has more than the most. */
const LENGTH = { least: 300, most: 1500 };
const LONGEST_UNDERLINE = 200;
/** A longer first row is data, and too much to send with each passage. */
const LONGEST_COLUMNS = 5000;
const TABLE_SAMPLE = 20_000;
const HEADING = /^\ufeff?(#{1,6})[ \t]+(\S.*)/;
const UNDERLINE = /^(?:={3,}|-{3,})\s*$/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
/** The line under the first row of a table in Markdown. */
const TABLE_RULE = /(?=[^\n|]*\|)(?=[^\n-]*-)[ \t|:-]+\r?\n/y;
const SENTENCE_END = /[.!?]\s|[。！？।؟]/g;

/** The row that names the columns of a table. */
export interface Columns extends Span {
  readonly text: string;
  readonly separator: Separator;
  /** Then the span takes in the line of dashes too. */
  readonly isMarkdown: boolean;
}

/** A paragraph or a few, or some rows of a table. The span takes in the last line's end. */
export interface PassageSpan extends Span {
  /** One-based. */
  readonly startLine: number;
  readonly endLine: number;
  /** Those that it stands under, as they read, the nearest last. */
  readonly headings: readonly string[];
  /** Of the table in which it ends. Only a table's first passage holds that row itself. */
  readonly columns: Columns | undefined;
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
  return UNDERLINE.test(text.slice(start, start + LONGEST_UNDERLINE).split('\n', 1)[0] ?? '') ? mark : undefined;
}

interface Table {
  readonly columns: Columns;
  /** Where the row that begins here ends. */
  readonly endOfRow: (start: number) => number;
}

function csvTable(text: string, start: number, known?: Separator): Table | undefined {
  const sample = text.slice(start, start + TABLE_SAMPLE).split(/^```/m, 1)[0] ?? '';
  const { separator, headingRow } = layoutOf(sample, known);
  const endOfRow = (from: number): number => readRow(text, from, separator).end;
  let heading = start;
  for (let row = 0; row < headingRow; row++) heading = endOfRow(heading);
  const end = endOfRow(heading);
  return end - heading > LONGEST_COLUMNS
    ? undefined
    : { columns: { start: heading, end, text: text.slice(heading, end), separator, isMarkdown: false }, endOfRow };
}

function markdownTable(text: string, { start, end, text: line }: Line): Table | undefined {
  TABLE_RULE.lastIndex = end;
  if (!line.endsWith('\n') || !line.includes('|') || !TABLE_RULE.test(text)) return undefined;
  const endOfRow = (from: number): number => text.indexOf('\n', from) + 1 || text.length;
  const ruleEnd = TABLE_RULE.lastIndex;
  return {
    columns: { start, end: ruleEnd, text: text.slice(start, ruleEnd), separator: '|', isMarkdown: true },
    endOfRow,
  };
}

/** Follows the headings, code blocks and tables of a text, line by line. A parser of Markdown takes 20 times as long. */
class Outline {
  headings: readonly string[] = [];
  #levels: readonly number[] = [];
  #fence: string | undefined;
  #table: Table | undefined;
  #rowEnd = 0;
  /** Past any front matter. */
  readonly bodyStart: number;

  constructor(
    private readonly text: string,
    private readonly format: TextFormat,
  ) {
    this.bodyStart = format === 'markdown' ? bodyStartOf(text) : 0;
    if (format === 'table') this.#table = csvTable(text, 0);
  }

  get isInCode(): boolean {
    return this.#fence !== undefined;
  }

  get columns(): Columns | undefined {
    return this.#table?.columns;
  }

  /** What the line begins. The first row under the names of the columns does not count, so that it stays with them. */
  take(line: Line): 'section' | 'row' | undefined {
    if (this.format === 'markdown' && line.end > this.bodyStart && this.#takeMarkdown(line)) return 'section';
    if (!this.#table || line.start < Math.max(this.#rowEnd, this.#table.columns.end)) return undefined;
    this.#rowEnd = this.#table.endOfRow(line.start);
    return line.start > this.#table.columns.end ? 'row' : undefined;
  }

  /** Whether the line is a heading. */
  #takeMarkdown(line: Line): boolean {
    const fence = FENCE.exec(line.text)?.[1];
    if (this.#fence !== undefined) {
      if (fence?.startsWith(this.#fence) && line.text.trim() === fence) this.#fence = this.#table = undefined;
      return false;
    }
    this.#fence = fence;
    const [, marks, title] = HEADING.exec(line.text) ?? [];
    if (marks && title) return this.#enter(marks.length, title.replace(/\s#+\s*$/, ''));
    // The sheets of a workbook are such blocks.
    if (fence) this.#table = /^[`~]+csv\s*$/.test(line.text) ? csvTable(this.text, line.end) : undefined;
    else if (line.text.trim() === '') this.#table = undefined;
    else this.#table ??= markdownTable(this.text, line);
    const underline = underlineAt(this.text, line.end);
    const isUnderlined = underline !== undefined && /^[\p{L}\p{N}]/u.test(line.text);
    return isUnderlined && this.#enter(underline === '=' ? 1 : 2, line.text);
  }

  #enter(level: number, title: string): true {
    this.#levels = [...this.#levels.filter((other) => other < level), level];
    this.headings = [...this.headings.slice(0, this.#levels.length - 1), plainHeading(title)];
    this.#table = undefined;
    return true;
  }
}

/**
 * Every line that is not blank is in exactly one passage. A heading and front matter stay with the text that follows
 * them, and code with the paragraph before it.
 */
export function passagesOf(text: string, format: TextFormat): PassageSpan[] {
  const passages: PassageSpan[] = [];
  const outline = new Outline(text, format);
  const density = densityOf(text);
  const most = Math.round(LENGTH.most / density);
  let open: { -readonly [Key in keyof PassageSpan]: PassageSpan[Key] } | undefined;
  let hasBody = false;
  let leadsOn = false;
  let isAfterParagraph = false;
  for (const line of linesOf(text, most)) {
    const begins = outline.take(line);
    const isLong = open !== undefined && hasBody && (line.start - open.start) * density >= LENGTH.least;
    if (line.text.trim() === '') {
      isAfterParagraph = isLong && !leadsOn && format !== 'table';
      continue;
    }
    if (isAfterParagraph && !outline.isInCode && !FENCE.test(line.text)) open = undefined;
    isAfterParagraph = false;
    const isFull = open !== undefined && line.end - open.start > most;
    // A passage has the columns of one table, and what follows a table is not read as its rows.
    const isPastTable = open?.columns !== undefined && open.columns !== outline.columns && !FENCE.test(line.text);
    if (!open || isFull || isPastTable || (begins === 'section' && hasBody) || (begins === 'row' && isLong)) {
      open = { start: line.start, end: 0, startLine: line.number, endLine: 0, headings: [], columns: undefined };
      passages.push(open);
      hasBody = false;
    }
    open.end = line.end;
    open.endLine = line.number;
    open.headings = outline.headings;
    open.columns ??= outline.columns;
    hasBody ||= line.end > outline.bodyStart && begins !== 'section' && !UNDERLINE.test(line.text);
    // A paragraph that ends with a colon leads into the next.
    leadsOn = line.text.trimEnd().endsWith(':');
  }
  return passages;
}

/** The passages that end in one of the parts, with nothing of what stands before that part. */
export function passagesWithin(text: string, passages: readonly PassageSpan[], parts: readonly Span[]): PassageSpan[] {
  return passages.flatMap((passage) => {
    const part = parts.find(({ start, end }) => passage.end > start && passage.end <= end);
    if (!part) return [];
    const start = Math.max(passage.start, part.start);
    const startLine = passage.startLine + text.slice(passage.start, start).split('\n').length - 1;
    const columns = passage.columns && passage.columns.start >= part.start ? passage.columns : undefined;
    return { ...passage, start, startLine, columns };
  });
}
