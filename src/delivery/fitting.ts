import { characterBoundary, giveWay } from '../base/slices';
import type { Span } from '../base/span';
import type { Draft } from './draft';
import { spansOf, tokensOf, withSpans } from '../content/excerpts';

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
export async function fitted(draft: Draft, side: 'start' | 'end', budget: number): Promise<Draft> {
  let fits = 0;
  let tooMany = Math.min(draft.text.length, budget * 4) + 1;
  while (tooMany - fits > 1 + fits / 50) {
    const count = (fits + tooMany) >> 1;
    if (tokensOf([firstCharacters(draft, side, count)]) <= budget) fits = count;
    else tooMany = count;
    await giveWay();
  }
  const spans = spansOf(firstCharacters(draft, side, fits));
  const atCut = side === 'start' ? spans.length - 1 : 0;
  return withSpans(
    draft,
    spans.map((span, index) => (index === atCut ? toWholeLines(draft.text, span, side) : span)),
  );
}

/** The same side of each draft. Small ones stay whole, and leave what they do not need to the others. */
export async function fittedAll(
  drafts: readonly Draft[],
  side: 'start' | 'end',
  budget: number,
): Promise<Draft[] | undefined> {
  const result = [...drafts];
  const bySize = drafts
    .map((draft, index) => ({ draft, index, tokens: tokensOf([draft]) }))
    .sort((a, b) => a.tokens - b.tokens);
  let left = budget;
  for (const [position, { draft, index, tokens }] of bySize.entries()) {
    const share = Math.floor(left / (drafts.length - position));
    const kept = tokens <= share ? draft : await fitted(draft, side, share);
    await giveWay();
    if (kept.spans?.length === 0) return undefined;
    result[index] = kept;
    left -= tokens <= share ? tokens : tokensOf([kept]);
  }
  return result;
}

/** As many of the first drafts as fit whole, and at least one. */
export async function firstWithin(drafts: readonly Draft[], budget: number): Promise<readonly Draft[]> {
  let left = budget;
  for (const [index, draft] of drafts.entries()) {
    left -= tokensOf([draft]);
    if (left < 0) return drafts.slice(0, Math.max(1, index));
    await giveWay();
  }
  return drafts;
}
