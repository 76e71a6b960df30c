import { giveWay } from '../async/slices';
import { countLines, type LinedText, LineFinder } from '../content/lines';
import { estimateTokens } from '../content/tokens';
import type { Secret } from '../model/jobs';
import type { Span } from '../model/span';
import type { Draft } from './draft';

/** For the two provenance lines. */
const LABEL_TOKENS = 130;
const IMAGE_TOKENS = 1500;
const RUN_LABEL_TOKENS = 6;
const NAMED_RUNS = 8;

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
    const [start, end] = [span.start, Math.min(span.end, draft.text.length)];
    const last = runs.at(-1);
    if (last && start <= last.end) runs[runs.length - 1] = { start: last.start, end: Math.max(last.end, end) };
    else if (end > start) runs.push({ start, end });
  }
  const isWhole = runs[0]?.start === 0 && runs[0].end === draft.text.length;
  return { ...draft, spans: isWhole ? undefined : runs };
}

/** `40-95, 120, 300-` as spans. Undefined where it is no list of lines in this text. */
export function lineSpans(text: LinedText, ranges: string): Span[] | undefined {
  const total = countLines(text);
  const spans: Span[] = [];
  for (const range of ranges.split(',')) {
    const [, from, dash, to] = /^\s*(\d+)\s*(?:([-–:]|\.\.)\s*(\d+)?)?\s*$/.exec(range) ?? [];
    const [first, last] = [Number(from), dash ? Number(to ?? total) : Number(from)];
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
    const [first, last] = [lines.lineAt(start), lines.lineAt(end - 1)];
    return first === last ? `${first}` : `${first}-${last}`;
  });
}

/** `whole`, `lines 40-95 of 2100`, or characters where a line is cut. */
export function partName(draft: Draft): string {
  const { text, spans } = draft;
  if (!spans) return 'whole';
  const isLineEdge = (at: number): boolean =>
    at === 0 || at === text.length || /[\r\n]/.test(text.slice(at - 1, at + 1));
  const ranges = lineRanges(draft, spans);
  const more = ranges.length > NAMED_RUNS ? ` and ${ranges.length - NAMED_RUNS} more ranges` : '';
  const lines = `${/^\d+$/.test(ranges.join()) ? 'line' : 'lines'} ${ranges.slice(0, NAMED_RUNS).join(', ')}${more} of ${countLines(draft)}`;
  const [start, end] = [spans[0]?.start ?? 0, spans.at(-1)?.end ?? 0];
  return isLineEdge(start) && isLineEdge(end) ? lines : `${lines}, characters ${start + 1}-${end} of ${text.length}`;
}
