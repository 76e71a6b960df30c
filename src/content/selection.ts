import { Failure } from '../base/failure';
import type { Section } from '../base/jobs';
import type { Span } from '../base/span';
import { countLines, type LinedText, LineFinder } from './lines';
import { plainText } from './plain-text';

const NAMED_RANGES = 8;
const LONGEST_NAME = 2000;

/** A part of a text. */
export type Selection =
  /** Where the spans are a passage, `headings` are those that it stands under. */
  | { readonly type: 'spans'; readonly spans: readonly Span[]; readonly headings?: readonly string[] | undefined }
  | { readonly type: 'sections'; readonly names: readonly string[] }
  /** Such as `40-95, 120`. */
  | { readonly type: 'lines'; readonly lines: string };

export function sectionNamesIn(selection: Selection | undefined): readonly string[] | undefined {
  return selection?.type === 'sections' ? selection.names : undefined;
}

/** One-based, and with both ends. */
export interface LineRange {
  readonly first: number;
  readonly last: number;
}

/** As people write a heading: in any letter case, and with or without its `#`, its markup and its parent. */
export function isSectionName(written: string, name: string): boolean {
  const loose = (text: string): string =>
    plainText(text.slice(0, LONGEST_NAME))
      .normalize()
      .replace(/^\s*#+\s|[*_`]/g, '')
      .trim()
      .toLowerCase();
  return loose(name) === loose(written) || loose(name).endsWith(` > ${loose(written)}`);
}

export function sectionNamed<Found extends Section>(sections: readonly Found[], wanted: string): Found {
  const section =
    sections.find(({ name }) => name === wanted) ?? sections.find(({ name }) => isSectionName(wanted, name));
  if (!section) throw new Failure('not-found', `It has no heading "${wanted}".`);
  return section;
}

/** A range that goes past the last line ends there. */
export function spanOfLines(text: LinedText, { first, last }: LineRange): Span {
  const lines = new LineFinder(text);
  return { start: lines.spanOf(first).start, end: lines.spanOf(last).end };
}

/** `40-95, 120, 300-` as spans. Undefined where it is no list of lines in this text. */
export function lineSpans(text: LinedText, ranges: string): Span[] | undefined {
  const total = countLines(text);
  const spans: Span[] = [];
  for (const range of ranges.split(',')) {
    const [, from, dash, to] = /^\s*(\d+)\s*(?:([-–:]|\.\.)\s*(\d+)?)?\s*$/.exec(range) ?? [];
    const first = Number(from);
    const last = dash ? Number(to ?? total) : first;
    if (!(first >= 1 && first <= total && last >= first)) return undefined;
    spans.push(spanOfLines(text, { first, last }));
  }
  return spans;
}

/** The lines that each span touches. The spans are in order. */
export function lineRanges(text: LinedText, spans: readonly Span[]): LineRange[] {
  const lines = new LineFinder(text);
  return spans.map(({ start, end }) => ({ first: lines.lineAt(start), last: lines.lineAt(end - 1) }));
}

export function areWholeLines(text: string, spans: readonly Span[]): boolean {
  const isEdge = (at: number): boolean => at === 0 || at === text.length || /[\r\n]/.test(text.slice(at - 1, at + 1));
  return spans.every(({ start, end }) => isEdge(start) && isEdge(end));
}

/** `line 7` or `lines 2-3, 40-95`. Past the first few ranges, the rest are counted. */
export function nameOfLines(ranges: readonly LineRange[]): string {
  const named = ranges
    .slice(0, NAMED_RANGES)
    .map(({ first, last }) => (first === last ? `${first}` : `${first}-${last}`));
  const isOneLine = ranges.length === 1 && ranges[0]?.first === ranges[0]?.last;
  const more = ranges.length > NAMED_RANGES ? ` and ${ranges.length - NAMED_RANGES} more ranges` : '';
  return `${isOneLine ? 'line' : 'lines'} ${named.join(', ')}${more}`;
}
