import { layoutOf, readRow, type Separator } from '../../base/csv';
import type { Syntax } from '../../base/jobs';
import { characterBoundary } from '../../base/slices';
import { replacedSpans, type Span } from '../../base/span';
import { LineFinder } from '../../content/lines';
import type { Heading } from '../../content/outline/heading';
import { readHtml } from '../../content/outline/html';
import { headingsOf } from '../../content/outline/outline';
import { bodyStartOf } from '../../content/plain-text';
import { densityOf } from './words';

/** Paragraphs or rows are joined until they have the least, and cut where one alone has more than the most. */
const LENGTH = { least: 300, most: 1500 };
/** A longer first row is data, and too much to send with each passage. */
const LONGEST_COLUMNS = 5000;
const TABLE_SAMPLE = 20_000;
const RULE = /^(?:={3,}|-{3,})\s*$/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;
/** The line under the first row of a table in Markdown. */
const TABLE_RULE = /(?=[^\n|]*\|)(?=[^\n-]*-)[ \t|:-]+\r?\n/y;
const SENTENCE_END = /[.!?]\s|[。！？।؟]/g;

export interface Source {
  readonly text: string;
  readonly syntax: Syntax;
}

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
  /** The one that begins with it. */
  readonly heading: Heading | undefined;
}

/** A slice of a text keeps all of that text in memory, and a copy does not. */
function copied(slice: string): string {
  return Buffer.from(slice).toString();
}

/** Where to cut a line that is too long: after a sentence, else after a space. */
function cutOf(text: string, start: number, most: number): number {
  const earliest = start + (most >> 1);
  const window = text.slice(earliest, start + most);
  const sentenceEnd = [...window.matchAll(SENTENCE_END)].at(-1);
  if (sentenceEnd) return earliest + sentenceEnd.index + sentenceEnd[0].length;
  return characterBoundary(text, earliest + (window.lastIndexOf(' ') + 1 || window.length));
}

/** A line is also cut where it is too long, and where a heading begins inside it. */
function* linesOf(text: string, part: Span, most: number, headings: readonly Heading[]): Generator<Line> {
  let next = 0;
  for (let start = part.start, number = new LineFinder({ text }).lineAt(start); start < part.end; number++) {
    const lineEnd = Math.min(text.indexOf('\n', start) + 1 || text.length, part.end);
    while (start < lineEnd) {
      const heading = headings[next]?.start === start ? headings[next++] : undefined;
      const limit = Math.min(lineEnd, headings[next]?.start ?? lineEnd);
      const end = limit - start > most ? cutOf(text, start, most) : limit;
      yield { start, end, number, text: text.slice(start, end), heading };
      start = end;
    }
  }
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
  if (end - heading > LONGEST_COLUMNS) return undefined;
  const names = copied(text.slice(heading, end));
  return { columns: { start: heading, end, text: names, separator, isMarkdown: false }, endOfRow };
}

function markdownTable(text: string, { start, end, text: line }: Line): Table | undefined {
  TABLE_RULE.lastIndex = end;
  if (!line.endsWith('\n') || !line.includes('|') || !TABLE_RULE.test(text)) return undefined;
  const endOfRow = (from: number): number => text.indexOf('\n', from) + 1 || text.length;
  const ruleEnd = TABLE_RULE.lastIndex;
  const names = copied(text.slice(start, ruleEnd));
  return { columns: { start, end: ruleEnd, text: names, separator: '|', isMarkdown: true }, endOfRow };
}

/** Follows the code blocks and tables of a text, line by line. */
class Blocks {
  #fence: string | undefined;
  #table: Table | undefined;
  #rowEnd = 0;

  constructor(private readonly source: Source) {
    if (source.syntax === 'table') this.#table = csvTable(source.text, 0);
  }

  get isInCode(): boolean {
    return this.#fence !== undefined;
  }

  get columns(): Columns | undefined {
    return this.#table?.columns;
  }

  /** Whether the line begins a row. The first under the names of the columns does not count, so that it stays with them. */
  take(line: Line): boolean {
    if (line.heading) this.#fence = this.#table = undefined;
    else if (this.source.syntax === 'markdown') this.#takeMarkdown(line);
    if (!this.#table || line.start < Math.max(this.#rowEnd, this.#table.columns.end)) return false;
    this.#rowEnd = this.#table.endOfRow(line.start);
    return line.start > this.#table.columns.end;
  }

  #takeMarkdown(line: Line): void {
    const { text } = this.source;
    const fence = FENCE.exec(line.text)?.[1];
    if (this.#fence !== undefined) {
      if (fence?.startsWith(this.#fence) && line.text.trim() === fence) this.#fence = this.#table = undefined;
      return;
    }
    this.#fence = fence;
    // The sheets of a workbook are such blocks.
    if (fence) this.#table = /^[`~]+csv\s*$/.test(line.text) ? csvTable(text, line.end) : undefined;
    else if (line.text.trim() === '') this.#table = undefined;
    else this.#table ??= markdownTable(text, line);
  }
}

function split(source: Source, part: Span, headings: readonly Heading[]): PassageSpan[] {
  const { text, syntax } = source;
  const passages: PassageSpan[] = [];
  const blocks = new Blocks(source);
  const density = densityOf(text);
  const most = Math.round(LENGTH.most / density);
  let open: { -readonly [Key in keyof PassageSpan]: PassageSpan[Key] } | undefined;
  let path: readonly Heading[] = [];
  let titles: readonly string[] = [];
  /** Past the front matter and the last heading. */
  let bodyStart = syntax === 'markdown' ? bodyStartOf(text) : 0;
  let hasBody = false;
  let leadsOn = false;
  let isAfterParagraph = false;
  for (const line of linesOf(text, part, most, headings)) {
    const { heading } = line;
    const beginsRow = blocks.take(line);
    const isLong = open !== undefined && hasBody && (line.start - open.start) * density >= LENGTH.least;
    if (heading) {
      // An empty section must not come under the heading of the next.
      if (hasBody || heading.level <= (path.at(-1)?.level ?? 0)) open = undefined;
      path = [...path.filter(({ level }) => level < heading.level), { ...heading, title: copied(heading.title) }];
      titles = path.map(({ title }) => title);
      bodyStart = heading.end;
    }
    if (line.text.trim() === '') {
      isAfterParagraph = isLong && !leadsOn && syntax !== 'table';
      continue;
    }
    if (isAfterParagraph && !blocks.isInCode && !FENCE.test(line.text)) open = undefined;
    isAfterParagraph = false;
    const isFull = open !== undefined && line.end - open.start > most;
    // A passage has the columns of one table, and what follows a table is not read as its rows.
    const isPastTable = open?.columns !== undefined && open.columns !== blocks.columns && !FENCE.test(line.text);
    if (!open || isFull || isPastTable || (beginsRow && isLong)) {
      open = { start: line.start, end: 0, startLine: line.number, endLine: 0, headings: titles, columns: undefined };
      passages.push(open);
      hasBody = false;
    }
    open.end = line.end;
    open.endLine = line.number;
    open.headings = titles;
    open.columns ??= blocks.columns;
    hasBody ||=
      line.end > bodyStart &&
      !RULE.test(line.text) &&
      (line.start >= bodyStart || text.slice(bodyStart, line.end).trim() !== '');
    // A paragraph that ends with a colon leads into the next.
    leadsOn = line.text.trimEnd().endsWith(':');
  }
  return passages;
}

/** A page is split by the text that it shows, so that no passage begins or ends inside a tag or a script. */
function splitHtml(html: string, parts: readonly Span[]): PassageSpan[] {
  const { shown, headings } = readHtml(html);
  const hidden = [{ end: 0 }, ...shown].map(({ end }, at) => ({ start: end, end: shown[at]?.start ?? html.length }));
  const text = replacedSpans(html, hidden, (markup) => markup.replace(/[^\n]+/g, ({ length }) => ' '.repeat(length)));
  return splitParts({ text, syntax: 'html' }, parts, headings).map((passage) => {
    const own = text.slice(passage.start, passage.end);
    return { ...passage, start: passage.end - own.trimStart().length, end: passage.start + own.trimEnd().length };
  });
}

function splitParts(source: Source, parts: readonly Span[], headings: readonly Heading[]): PassageSpan[] {
  const headingsIn = (part: Span): Heading[] => headings.filter(({ start }) => start >= part.start && start < part.end);
  return parts.flatMap((part) => split(source, part, headingsIn(part)));
}

/**
 * All that is not blank is in exactly one passage. A heading and front matter stay with the text that follows them, and
 * code with the paragraph before it. Of `parts`, which are in order and apart, nothing tells what lies outside them.
 */
export function passagesOf(
  source: Source,
  parts: readonly Span[] = [{ start: 0, end: source.text.length }],
): PassageSpan[] {
  const { text, syntax } = source;
  return syntax === 'html' ? splitHtml(text, parts) : splitParts(source, parts, headingsOf(text, syntax));
}
