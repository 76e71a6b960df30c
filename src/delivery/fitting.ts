import { characterBoundary, giveWay } from '../base/slices';
import type { Span } from '../base/span';
import { type Excerpt, lengthOf, ofSpans, secretsIn, spansOf, tokensOf } from './excerpt';
import type { PreparedItem } from './prepared-item';

/** A smaller part holds little more than its label. */
export const LEAST_PART_TOKENS = 500;

type Side = 'start' | 'end';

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

/** Where a span that was cut at its end is better ended, at the cost of no more than `slack` characters. */
function cleanEnd(item: PreparedItem, { start, end }: Span, slack: number): number {
  const piece = item.text.slice(start, end);
  const afterLine = piece.lastIndexOf('\n') + 1;
  const afterWord = Math.max(piece.lastIndexOf(' '), piece.lastIndexOf(',')) + 1;
  const cut = start + ([afterLine, afterWord].find((kept) => piece.length - kept < slack) ?? piece.length);
  // A secret that is cut would be marked twice.
  const [secret] = secretsIn(item, { start: cut, end: cut });
  return secret && secret.start > start ? secret.start : cut;
}

function cleanStart({ text }: PreparedItem, { start, end }: Span, slack: number): number {
  const dropped = text[start - 1] === '\n' ? 0 : text.slice(start, end).indexOf('\n') + 1;
  return dropped < slack ? start + dropped : start;
}

/** Up to `count` characters from one side. It gives up the partial line at the cut, unless that would give up most of them. */
export function sideOf(excerpt: Excerpt, side: Side, count: number): Excerpt {
  if (count >= lengthOf(excerpt)) return excerpt;
  const { item } = excerpt;
  const spans = [...spansOf(outerCharacters(excerpt, side, count))];
  const cut = side === 'start' ? spans.pop() : spans.shift();
  if (cut && side === 'start') spans.push({ ...cut, end: cleanEnd(item, cut, count / 2) });
  else if (cut) spans.push({ ...cut, start: cleanStart(item, cut, count / 2) });
  return { ...excerpt, ...ofSpans(item, spans) };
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
  return sideOf(excerpt, side, fits);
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
