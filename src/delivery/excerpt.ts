import { Failure } from '../base/failure';
import type { RunJob, Secret, Section } from '../base/jobs';
import { giveWay } from '../base/slices';
import { firstEndingAfter, joinedSpans, type Span } from '../base/span';
import { countLines } from '../content/lines';
import { areWholeLines, lineRanges, lineSpans, nameOfLines, sectionNamed, type Selection } from '../content/selection';
import { estimateTokens } from '../content/tokens';
import type { PreparedItem } from './prepared-item';

/** For the two lines of a label, and the item's line in a snapshot's contents. */
const LABEL_TOKENS = 150;
/** Each further chunk has a label too. */
const CHUNK = { textBytes: 7600, labelTokens: 120 };
export const IMAGE_TOKENS = 1500;
const RUN_LABEL_TOKENS = 6;

/** The spans are in order, and do not touch. */
export type Part =
  | { readonly type: 'whole' }
  | { readonly type: 'spans'; readonly spans: readonly Span[] }
  | { readonly type: 'sections'; readonly spans: readonly Span[]; readonly names: readonly string[] };

/** What was chosen of an item. */
export interface Excerpt {
  readonly item: PreparedItem;
  readonly part: Part;
  /** Of a passage that a search has found: the headings that it stands under, the nearest last. */
  readonly headings?: readonly string[] | undefined;
}

export function whole(item: PreparedItem): Excerpt {
  return { item, part: { type: 'whole' } };
}

/** Spans that touch become one. */
export function ofSpans(item: PreparedItem, spans: readonly Span[]): Excerpt {
  const runs = joinedSpans(spans.map(({ start, end }) => ({ start, end: Math.min(end, item.text.length) })));
  const isWhole = runs[0]?.start === 0 && runs[0].end === item.text.length;
  return isWhole ? whole(item) : { item, part: { type: 'spans', spans: runs } };
}

export function ofSections(item: PreparedItem, sections: readonly Section[]): Excerpt {
  const spans = spansOf(ofSpans(item, sections));
  return { item, part: { type: 'sections', spans, names: sections.map(({ name }) => name) } };
}

/** None for what has no headings. */
export async function sectionsOf({ form, text }: PreparedItem, run: RunJob, signal?: AbortSignal): Promise<Section[]> {
  if (form.type !== 'text' || form.syntax === 'plain' || form.syntax === 'table') return [];
  return run('sections', { text, syntax: form.syntax }, signal);
}

/** Fails where the text has no such part. */
export async function selected(item: PreparedItem, selection: Selection | undefined, run: RunJob): Promise<Excerpt> {
  if (!selection) return whole(item);
  if (selection.type === 'spans') return { ...ofSpans(item, selection.spans), headings: selection.headings };
  if (selection.type === 'sections') {
    const all = await sectionsOf(item, run);
    const named = selection.names.map((name) => sectionNamed(all, name));
    return ofSections(item, named);
  }
  const { lines } = selection;
  const found = lines.split(',').flatMap((range) => lineSpans(item, range) ?? []);
  if (found.length === 0 && item.form.type === 'description') throw new Failure('not-found', item.text);
  if (found.length === 0) throw new Failure('not-found', `It has no lines ${lines}: its last is ${countLines(item)}.`);
  return ofSpans(item, found);
}

export function spansOf({ item, part }: Excerpt): readonly Span[] {
  return part.type === 'whole' ? [{ start: 0, end: item.text.length }] : part.spans;
}

/** A section can be all of a document. */
export function isWhole(excerpt: Excerpt): boolean {
  const [first] = spansOf(excerpt);
  return first?.start === 0 && first.end === excerpt.item.text.length;
}

export function lengthOf(excerpt: Excerpt): number {
  return spansOf(excerpt).reduce((sum, { start, end }) => sum + end - start, 0);
}

export function chosenText(excerpt: Excerpt): string {
  return spansOf(excerpt).reduce((text, { start, end }) => text + excerpt.item.text.slice(start, end), '');
}

/** The secrets that lie in the span, wholly or in part. */
export function secretsIn({ secrets }: PreparedItem, { start, end }: Span): Secret[] {
  const from = firstEndingAfter(secrets, start);
  let to = from;
  while ((secrets[to]?.start ?? end) < end) to++;
  return secrets.slice(from, to);
}

export function chosenSecrets(excerpt: Excerpt): Secret[] {
  return [...new Set(spansOf(excerpt).flatMap((span) => secretsIn(excerpt.item, span)))];
}

/** `whole` or `lines 40-95 of 2100`, with the characters too where a line is cut. */
export function partName(excerpt: Excerpt): string {
  if (isWhole(excerpt)) return 'whole';
  const { item } = excerpt;
  const spans = spansOf(excerpt);
  if (spans.length === 0) return 'nothing';
  const lines = `${nameOfLines(lineRanges(item, spans))} of ${countLines(item)}`;
  const outer = { start: spans[0]?.start ?? 0, end: spans.at(-1)?.end ?? 0 };
  if (areWholeLines(item.text, [outer])) return lines;
  return `${lines}, characters ${outer.start + 1}-${outer.end} of ${item.text.length}`;
}

const estimates = new WeakMap<Excerpt, number>();

function estimate(excerpt: Excerpt): number {
  const known = estimates.get(excerpt);
  if (known !== undefined) return known;
  const { item, part } = excerpt;
  const text = estimateTokens(chosenText(excerpt));
  // Outside ASCII, a token is about three bytes.
  const furtherChunks = Math.floor(Math.max(lengthOf(excerpt), 3 * text) / CHUNK.textBytes);
  const runs = part.type === 'whole' ? 0 : part.spans.length;
  const labels =
    LABEL_TOKENS +
    furtherChunks * CHUNK.labelTokens +
    runs * RUN_LABEL_TOKENS +
    estimateTokens(excerpt.headings?.join(' › ') ?? '');
  const tokens = labels + text + (item.form.type === 'image' ? IMAGE_TOKENS : 0);
  estimates.set(excerpt, tokens);
  return tokens;
}

/** An excerpt costs a few milliseconds the first time. For many new ones, `countTokens` gives way meanwhile. */
export function tokensOf(excerpts: readonly Excerpt[]): number {
  return excerpts.reduce((sum, excerpt) => sum + estimate(excerpt), 0);
}

export async function countTokens(excerpts: readonly Excerpt[]): Promise<number> {
  let sum = 0;
  for (const excerpt of excerpts) {
    sum += estimate(excerpt);
    await giveWay();
  }
  return sum;
}
