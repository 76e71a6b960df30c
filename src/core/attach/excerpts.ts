import { characterBoundary } from '../async/slices';
import type { Span } from '../content/hidden';
import { countLines, type LinedText, LineFinder } from '../content/lines';
import { estimateTokens } from '../content/tokens';
import type { Secret } from '../model/jobs';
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

export function tokensOf(drafts: readonly Draft[]): number {
  const tokens = (draft: Draft): number =>
    LABEL_TOKENS +
    (draft.image ? IMAGE_TOKENS : 0) +
    estimateTokens(chosenText(draft)) +
    (draft.spans?.length ?? 0) * RUN_LABEL_TOKENS;
  return drafts.reduce((sum, draft) => sum + tokens(draft), 0);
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

function firstCharacters(draft: Draft, side: 'start' | 'end', count: number): Draft {
  const spans: Span[] = [];
  let left = count;
  for (const { start, end } of side === 'start' ? spansOf(draft) : spansOf(draft).toReversed()) {
    const length = Math.min(left, end - start);
    left -= length;
    const cut = characterBoundary(draft.text, side === 'start' ? start + length : end - length);
    spans.push(side === 'start' ? { start, end: cut } : { start: cut, end });
  }
  return withSpans(draft, spans);
}

/** Gives up the partial line at the cut, unless that would give up most of the span. */
function toWholeLines(text: string, { start, end }: Span, side: 'start' | 'end'): Span {
  const piece = text.slice(start, end);
  if (side === 'start') {
    const kept = end === text.length ? piece.length : piece.lastIndexOf('\n') + 1;
    return kept > piece.length / 2 ? { start, end: start + kept } : { start, end };
  }
  const dropped = start === 0 || text[start - 1] === '\n' ? 0 : piece.indexOf('\n') + 1;
  return dropped < piece.length / 2 ? { start: start + dropped, end } : { start, end };
}

/** As much from one side of the draft as fits in the budget. */
export function fitted(draft: Draft, side: 'start' | 'end', budget: number): Draft {
  let [fits, tooMany] = [0, Math.min(draft.text.length, budget * 4) + 1];
  while (tooMany - fits > 1 + fits / 50) {
    const count = (fits + tooMany) >> 1;
    if (tokensOf([firstCharacters(draft, side, count)]) <= budget) fits = count;
    else tooMany = count;
  }
  const spans = spansOf(firstCharacters(draft, side, fits));
  const atCut = side === 'start' ? spans.length - 1 : 0;
  return withSpans(
    draft,
    spans.map((span, index) => (index === atCut ? toWholeLines(draft.text, span, side) : span)),
  );
}

/** The same side of each draft. Small ones stay whole, and leave what they do not need to the others. */
export function fittedAll(drafts: readonly Draft[], side: 'start' | 'end', budget: number): Draft[] | undefined {
  const result = [...drafts];
  const bySize = drafts
    .map((draft, index) => ({ draft, index, tokens: tokensOf([draft]) }))
    .sort((a, b) => a.tokens - b.tokens);
  let left = budget;
  for (const [position, { draft, index, tokens }] of bySize.entries()) {
    const share = Math.floor(left / (drafts.length - position));
    const kept = tokens <= share ? draft : fitted(draft, side, share);
    if (kept.spans?.length === 0) return undefined;
    result[index] = kept;
    left -= tokens <= share ? tokens : tokensOf([kept]);
  }
  return result;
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
