import { giveWay } from '../base/slices';
import { countLines, type LinedText, LineFinder } from './lines';
import { estimateTokens } from './tokens';
import { Failure } from '../base/failure';
import type { RunJob, Secret, Section } from '../base/jobs';
import type { Span } from '../base/span';
import type { Draft } from '../delivery/draft';

/** For the two provenance lines. */
const LABEL_TOKENS = 150;
export const IMAGE_TOKENS = 1500;
const RUN_LABEL_TOKENS = 6;
const NAMED_RUNS = 8;
const LONGEST_OUTLINED = 8 << 20;

/** A part of a text, named in one of three ways. With none of them, all of it. */
export interface Selection {
  readonly spans?: readonly Span[] | undefined;
  readonly sections?: readonly string[] | undefined;
  /** Such as `40-95, 120`. */
  readonly lines?: string | undefined;
}

export function spansOf({ text, spans }: Draft): readonly Span[] {
  return spans ?? [{ start: 0, end: text.length }];
}

export function chosenText(draft: Draft): string {
  return spansOf(draft).reduce((text, { start, end }) => text + draft.text.slice(start, end), '');
}

const estimates = new WeakMap<Draft, number>();

function estimate(draft: Draft): number {
  const labels = LABEL_TOKENS + (draft.spans?.length ?? 0) * RUN_LABEL_TOKENS;
  const tokens = estimates.get(draft) ?? labels + (draft.image ? IMAGE_TOKENS : 0) + estimateTokens(chosenText(draft));
  estimates.set(draft, tokens);
  return tokens;
}

/** A draft costs a few milliseconds the first time. For many new ones, `countTokens` gives way meanwhile. */
export function tokensOf(drafts: readonly Draft[]): number {
  return drafts.reduce((sum, draft) => sum + estimate(draft), 0);
}

export async function countTokens(drafts: readonly Draft[]): Promise<number> {
  let sum = 0;
  for (const draft of drafts) {
    sum += estimate(draft);
    await giveWay();
  }
  return sum;
}

/** The secrets that the chosen parts hold, wholly or in part. */
export function chosenSecrets(draft: Draft): Secret[] {
  return draft.secrets.filter((secret) =>
    spansOf(draft).some(({ start, end }) => secret.start < end && secret.end > start),
  );
}

/** The draft with only these parts of its text. Parts that touch become one. */
export function withSpans(draft: Draft, spans: readonly Span[]): Draft {
  const runs: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const { start } = span;
    const end = Math.min(span.end, draft.text.length);
    const last = runs.at(-1);
    if (last && start <= last.end) runs[runs.length - 1] = { start: last.start, end: Math.max(last.end, end) };
    else if (end > start) runs.push({ start, end });
  }
  const isWhole = runs[0]?.start === 0 && runs[0].end === draft.text.length;
  return { ...draft, spans: isWhole ? undefined : runs, sections: undefined };
}

export function withSections(draft: Draft, sections: readonly Section[]): Draft {
  return { ...withSpans(draft, sections), sections: sections.map(({ name }) => name) };
}

/** None for what is not Markdown, or is too long to parse. */
export async function sectionsOf(draft: Draft, run: RunJob, signal?: AbortSignal): Promise<Section[]> {
  const canParse = draft.isMarkdown && draft.text.length <= LONGEST_OUTLINED;
  return canParse ? run('markdownSections', { text: draft.text }, signal) : [];
}

/** As people write a heading: in any letter case, and with or without its `#`, its emphasis and its parent. */
export function isSectionName(written: string, name: string): boolean {
  const loose = (text: string): string =>
    text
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

/** The draft with only the selected part. Fails where the text has no such part. */
export async function selected(draft: Draft, { spans, sections, lines }: Selection, run: RunJob): Promise<Draft> {
  if (spans) return withSpans(draft, spans);
  if (sections) {
    const all = await sectionsOf(draft, run);
    return withSections(
      draft,
      sections.map((name) => sectionNamed(all, name)),
    );
  }
  if (lines === undefined) return draft;
  const found = lines.split(',').flatMap((range) => lineSpans(draft, range) ?? []);
  if (found.length === 0) throw new Failure('not-found', `It has no lines ${lines}: its last is ${countLines(draft)}.`);
  return withSpans(draft, found);
}

function isLineEdge(text: string, at: number): boolean {
  return at === 0 || at === text.length || /[\r\n]/.test(text.slice(at - 1, at + 1));
}

/** How to find the same part in a later version. */
export function selectionOf(draft: Draft): Selection {
  const { text, spans, sections } = draft;
  if (sections) return { sections };
  if (!spans) return {};
  const isWholeLines = spans.every(({ start, end }) => isLineEdge(text, start) && isLineEdge(text, end));
  return isWholeLines ? { lines: lineRanges(draft, spans).join() } : { spans };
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
    const lines = new LineFinder(text);
    spans.push({ start: lines.spanOf(first).start, end: lines.spanOf(last).end });
  }
  return spans;
}

/** `40-95` or `7`, for each span. */
export function lineRanges(text: LinedText, spans: readonly Span[]): string[] {
  const lines = new LineFinder(text);
  return spans.map(({ start, end }) => {
    const first = lines.lineAt(start);
    const last = lines.lineAt(end - 1);
    return first === last ? `${first}` : `${first}-${last}`;
  });
}

/** `whole`, `lines 40-95 of 2100`, or characters where a line is cut. */
export function partName(draft: Draft): string {
  const { text, spans } = draft;
  if (!spans) return 'whole';
  const ranges = lineRanges(draft, spans);
  const more = ranges.length > NAMED_RUNS ? ` and ${ranges.length - NAMED_RUNS} more ranges` : '';
  const lines = `${/^\d+$/.test(ranges.join()) ? 'line' : 'lines'} ${ranges.slice(0, NAMED_RUNS).join(', ')}${more} of ${countLines(draft)}`;
  const start = spans[0]?.start ?? 0;
  const end = spans.at(-1)?.end ?? 0;
  return isLineEdge(text, start) && isLineEdge(text, end)
    ? lines
    : `${lines}, characters ${start + 1}-${end} of ${text.length}`;
}
