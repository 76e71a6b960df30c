import { isFailure } from '../base/failure';
import { groupedBy } from '../base/groups';
import { markLines } from '../content/lines';
import { areAllItems, type AttachedItem } from '../delivery/attachment-record';
import { altered } from '../delivery/changes';
import { endedLine } from '../delivery/envelope';
import { type Excerpt, ofSpans, partName, selected, whole } from '../delivery/excerpt';
import type { Restored } from '../delivery/history';
import { type ContentTools, hasText, type PreparedItem, scanDoubts } from '../delivery/prepared-item';
import { comparable, flattened, joinedRuns, type Pair } from './difference';
import { findCharactersAgain, findLinesAgain } from './finding-again';
import { type Pairing, paired, similarity, trigramsOf } from './pairing';

const GUESSED =
  'Some of the attached text is no longer in the source, so the later side shows what stands in its old place.';

/** Less alike than this, one of fewer items than before is another item. */
const LEAST_SIMILARITY = 0.5;

type Tools = ContentTools & { readonly signal: AbortSignal };
type Unscanned = Omit<PreparedItem, 'secrets'>;

/** Both sides end with a line end, as an item between its labels does. */
async function sideOf(
  item: Unscanned,
  source: PreparedItem | undefined,
  { inspector, signal }: Tools,
): Promise<Excerpt> {
  const text = item.text && endedLine(item.text);
  const scan = await inspector.scan(text, signal, source?.form.type === 'text' ? source.form.file : undefined);
  return whole({ ...item, text, secrets: scan.secrets, doubts: [...item.doubts, ...scanDoubts(scan)] });
}

/** The excerpt, redacted and altered as the attached item was. */
async function treatedLike({ changes: made }: AttachedItem, excerpt: Excerpt): Promise<PreparedItem> {
  const flat = await flattened(excerpt, made.includes('redacted'));
  const { text, changes } = await altered(flat.text, made);
  return { ...flat, text, changes: [...flat.changes, ...changes] };
}

/** What the source now has of the attached part, which is found by its heading or by its text. */
async function laterSide(
  restored: Restored,
  source: PreparedItem,
  tools: Tools,
): Promise<{ item: Unscanned; note?: string }> {
  const { attached } = restored;
  const { part } = attached;
  if (source.reading.version === attached.version && source.conversions.join() === attached.conversions.join()) {
    const { item } = restored;
    const provenance = { ...source.provenance, sha256: item.provenance.sha256, compared: item.provenance.compared };
    return { item: { ...item, provenance, doubts: source.doubts, text: joinedRuns(restored.runs) } };
  }
  if (part.type === 'sections') {
    const excerpt = await selected(source, { type: 'sections', names: part.names }, tools.runJob).catch(
      (error: unknown) => {
        // The section is gone, which the comparison shows as an empty side.
        if (isFailure(error, 'not-found')) return ofSpans(source, []);
        throw error;
      },
    );
    return { item: await treatedLike(attached, excerpt) };
  }
  const treated = await treatedLike(attached, whole(source));
  if (part.type === 'whole') return { item: treated };
  const item = { ...treated, ...(await markLines(treated.text)) };
  const all = await (part.type === 'lines'
    ? findLinesAgain(item, restored.runs, part, tools.signal)
    : findCharactersAgain(item.text, restored.runs, part, tools.signal));
  const spans = all.filter(({ start, end }) => end > start);
  const found = ofSpans(item, spans);
  const runs = spans.map(({ start, end }) => item.text.slice(start, end));
  const note = all.some(({ isGuessed }) => isGuessed) ? GUESSED : `The later side is ${partName(found)}.`;
  return { item: { ...(await flattened(found, false)), text: joinedRuns(runs) }, note };
}

async function pairOf(restored: Restored, source: PreparedItem | undefined, tools: Tools): Promise<Pair> {
  // Only the source says for whom an item is.
  const doubts = source?.doubts ?? ['unknown-audience'];
  // Earlier formats did not keep the tool, which goes with the URI.
  const provenance = { tool: source?.provenance.tool, ...restored.item.provenance };
  const earlier = { ...restored.item, provenance, doubts, text: joinedRuns(restored.runs) };
  const before = restored.attached.hasText
    ? await sideOf(earlier, source, tools)
    : comparable(whole({ ...earlier, secrets: [] }));
  if (!source || !hasText(source)) return { before, after: source && comparable(whole(source)) };
  const { item, note } = await laterSide(restored, source, tools);
  return { before, after: await sideOf(item, source, tools), note };
}

/** Which of the items under its URI an attached one has become. Their order says little once one is added or removed. */
function successorOf(
  { attached, runs }: Restored,
  current: readonly PreparedItem[],
  taken: readonly AttachedItem[],
): PreparedItem | undefined {
  const { uri, version, index, itemCount = 1, part } = attached;
  const underUri = current.filter(({ provenance }) => provenance.uri === uri);
  const same = underUri.find(({ reading }) => reading.version === version);
  if (same || itemCount === 1) return same ?? underUri[0];
  const own = trigramsOf(runs.join(''));
  const [best] = underUri
    .filter(({ reading }) => !taken.some((other) => other.version === reading.version))
    .map((item) => ({
      item,
      likeness: similarity(own, trigramsOf(item.text)),
      distance: Math.abs((item.reading.index ?? 0) - (index ?? 0)),
    }))
    .sort((a, b) => b.likeness - a.likeness || a.distance - b.distance);
  const mayBeGone = current.length < itemCount && part.type === 'whole' && uri === attached.ref.uri;
  return mayBeGone && (best?.likeness ?? 0) < LEAST_SIMILARITY ? undefined : best?.item;
}

/** Where only some items of a read were attached, nothing is known of their neighbours, and none counts as added. */
function sourcesOf(
  restored: readonly Restored[],
  current: readonly PreparedItem[],
): Pairing<Restored[], PreparedItem>[] {
  const byItem = groupedBy(restored, ({ attached }, position) => attached.index ?? position);
  const groups = [...byItem].sort(([a], [b]) => a - b).map(([, group]) => group);
  const attached = groups.map(([first]) => first.attached);
  if (areAllItems(attached) && attached.length <= (attached[0]?.itemCount ?? Infinity)) {
    const before = groups.map(([{ attached, runs }]) => ({
      place: attached.uri,
      version: attached.version,
      text: runs.join(''),
    }));
    const after = current.map(({ provenance, reading, text }) => ({
      place: provenance.uri,
      version: reading.version,
      text,
    }));
    return paired(groups, current, { before, after });
  }
  return groups.map((before) => ({ before, after: successorOf(before[0], current, attached) }));
}

/** Sets what was attached of one resource against the same parts of its items as they are now. */
export async function pairsWithSource(
  restored: readonly Restored[],
  current: readonly PreparedItem[],
  tools: Tools,
): Promise<Pair[]> {
  const pairs: Pair[] = [];
  for (const { before, after } of sourcesOf(restored, current)) {
    if (!before) pairs.push({ before, after: comparable(whole(after)) });
    for (const each of before ?? []) pairs.push(await pairOf(each, after, tools));
  }
  return pairs;
}
