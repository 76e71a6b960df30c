import { createHash } from 'node:crypto';
import { Failure } from '../base/failure';
import { characterBoundary, giveWay } from '../base/slices';
import type { Span } from '../base/span';
import { type Excerpt, ofSpans, spansOf, tokensOf } from './excerpt';
import { imageOf } from './prepared-item';

/** A smaller part holds little more than its label. */
export const LEAST_PART_TOKENS = 500;

type Side = 'start' | 'end';

export interface Page {
  readonly excerpts: readonly Excerpt[];
  /** Where the next page begins, if there is one. */
  readonly cursor?: string | undefined;
}

function outerCharacters(excerpt: Excerpt, side: Side, count: number): Excerpt {
  const { item } = excerpt;
  const spans: Span[] = [];
  let left = count;
  for (const { start, end } of side === 'start' ? spansOf(excerpt) : spansOf(excerpt).toReversed()) {
    const length = Math.min(left, end - start);
    left -= length;
    const cut = characterBoundary(item.text, side === 'start' ? start + length : end - length);
    spans.push(side === 'start' ? { start, end: cut } : { start: cut, end });
  }
  return ofSpans(item, spans);
}

/** Gives up the partial line at the cut, unless that would give up most of the span. */
function toWholeLines(text: string, { start, end }: Span, side: Side): Span {
  const piece = text.slice(start, end);
  if (side === 'start') {
    const kept = end === text.length ? piece.length : piece.lastIndexOf('\n') + 1;
    return kept > piece.length / 2 ? { start, end: start + kept } : { start, end };
  }
  const dropped = start === 0 || text[start - 1] === '\n' ? 0 : piece.indexOf('\n') + 1;
  return dropped < piece.length / 2 ? { start: start + dropped, end } : { start, end };
}

/** As much from one side of the excerpt as fits in the budget. */
export async function fitted(excerpt: Excerpt, side: Side, budget: number): Promise<Excerpt> {
  const { item } = excerpt;
  let fits = 0;
  let tooMany = Math.min(item.text.length, budget * 4) + 1;
  while (tooMany - fits > 1 + fits / 50) {
    const count = (fits + tooMany) >> 1;
    if (tokensOf([outerCharacters(excerpt, side, count)]) <= budget) fits = count;
    else tooMany = count;
    await giveWay();
  }
  const spans = spansOf(outerCharacters(excerpt, side, fits));
  const atCut = side === 'start' ? spans.length - 1 : 0;
  return ofSpans(
    item,
    spans.map((span, index) => (index === atCut ? toWholeLines(item.text, span, side) : span)),
  );
}

/** The same side of each excerpt. Small ones stay whole, and leave what they do not need to the others. */
export async function fittedAll(
  excerpts: readonly Excerpt[],
  side: Side,
  budget: number,
): Promise<Excerpt[] | undefined> {
  const result = [...excerpts];
  const bySize = excerpts
    .map((excerpt, index) => ({ excerpt, index, tokens: tokensOf([excerpt]) }))
    .sort((a, b) => a.tokens - b.tokens);
  let left = budget;
  for (const [position, { excerpt, index, tokens }] of bySize.entries()) {
    const share = Math.floor(left / (excerpts.length - position));
    const kept = tokens <= share ? excerpt : await fitted(excerpt, side, share);
    await giveWay();
    if (spansOf(kept).length === 0) return undefined;
    result[index] = kept;
    left -= tokensOf([kept]);
  }
  return result;
}

/** As many of the first excerpts as fit whole, and at least one. */
export async function firstWithin(excerpts: readonly Excerpt[], budget: number): Promise<readonly Excerpt[]> {
  let left = budget;
  for (const [index, excerpt] of excerpts.entries()) {
    left -= tokensOf([excerpt]);
    if (left < 0) return excerpts.slice(0, Math.max(1, index));
    await giveWay();
  }
  return excerpts;
}

/** A hash of a text with secrets would confirm a guess at them. */
function versionOf(excerpts: readonly Excerpt[]): string {
  const hashes = excerpts.map(({ item }) => (item.secrets.length > 0 ? item.text.length : item.provenance.sha256));
  return createHash('sha256').update(hashes.join()).digest('hex').slice(0, 8);
}

function from(excerpt: Excerpt, offset: number): Excerpt {
  const rest = spansOf(excerpt).map(({ start, end }) => ({ start: Math.max(start, offset), end }));
  return ofSpans(excerpt.item, rest);
}

/** As much as fits in the budget, from the cursor on. The pages of one version join up without gap or overlap. */
export async function nextPage(all: readonly Excerpt[], cursor: string | undefined, budget: number): Promise<Page> {
  const version = versionOf(all);
  const [, cursorVersion, first, offset] = /^(\w+)\.(\d+)\.(\d+)$/.exec(cursor ?? `${version}.0.0`) ?? [];
  if (cursorVersion !== version) {
    throw new Failure('stale-cursor', 'The resource has changed since that cursor. Read it again without one.');
  }
  const excerpts: Excerpt[] = [];
  // Even the smallest budget must move an agent forward.
  let left = Math.max(budget, LEAST_PART_TOKENS);
  for (const [index, excerpt] of all.entries()) {
    if (index < Number(first)) continue;
    const start = index === Number(first) ? Number(offset) : 0;
    const rest = start === 0 ? excerpt : from(excerpt, start);
    const tokens = tokensOf([rest]);
    const isImage = imageOf(rest.item) !== undefined;
    if (tokens > left && (excerpts.length > 0 || !isImage)) {
      const kept = isImage || left < LEAST_PART_TOKENS ? undefined : await fitted(rest, 'start', left);
      const end = (kept && spansOf(kept).at(-1)?.end) ?? start;
      return { excerpts: kept && end > start ? [...excerpts, kept] : excerpts, cursor: `${version}.${index}.${end}` };
    }
    excerpts.push(rest);
    left -= tokens;
  }
  return { excerpts };
}
