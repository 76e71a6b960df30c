import type { RunJob } from '../base/jobs';
import { endedLine } from '../delivery/envelope';
import { chosenSecrets, type Excerpt, isWhole, partName, spansOf, whole } from '../delivery/excerpt';
import { hasText, PLAIN_TEXT, type PreparedItem } from '../delivery/prepared-item';
import { publicHash, redacted, withNumberedSecrets } from '../delivery/redaction';
import { lastSegment, relation } from '../secrets/uri-text';
import type { Pairing } from './pairing';

/** The line numbers of two versions differ, so none stand between the runs of a side. */
const BETWEEN_RUNS = '[…]\n';

/** `note` says how the later side was found, where its lines do not. */
export type Pair = Pairing<Excerpt> & { readonly note?: string | undefined };

export function sidesOf(pairs: readonly Pair[]): Excerpt[] {
  return pairs.flatMap(({ before, after }) => [before, after].filter((side) => side !== undefined));
}

/** The same pairs, made of other excerpts: one for each of `sidesOf`, in that order. */
export function withSides(pairs: readonly Pair[], sides: readonly Excerpt[]): Pair[] {
  const left = sides.values();
  return pairs.map(({ before, after, note }) => ({
    before: before && left.next().value,
    after: after && left.next().value,
    note,
  })) as Pair[];
}

function newestOf(pair: Pair): PreparedItem {
  return (pair.before ? (pair.after ?? pair.before) : pair.after).item;
}

/** What to call one item among several. */
export function itemTitle(pair: Pair): string {
  const { title, ref, provenance } = newestOf(pair);
  return relation(provenance.uri, ref.uri) === 'same' ? title : lastSegment(provenance.uri);
}

/** What has no text is compared by its type and its hash. */
export function comparable(excerpt: Excerpt): Excerpt {
  const { item } = excerpt;
  if (hasText(item)) return excerpt;
  const { mimeType = 'type not recorded', sha256 = 'not recorded' } = item.provenance;
  const text = `Content without text: ${mimeType}\nsha256 ${sha256}\n`;
  return whole({ ...item, text, form: PLAIN_TEXT, changes: [...new Set([...item.changes, 'described' as const])] });
}

export function joinedRuns(runs: readonly string[]): string {
  return runs.length === 1 ? (runs[0] ?? '') : runs.map(endedLine).join(BETWEEN_RUNS);
}

function textOf(side: Excerpt | undefined): string {
  return joinedRuns(side ? spansOf(side).map(({ start, end }) => side.item.text.slice(start, end)) : []);
}

/** An item whose text is all that the excerpt would send, with no secret or part left to settle. */
export async function flattened(excerpt: Excerpt, shouldRedact: boolean): Promise<PreparedItem> {
  const { item } = excerpt;
  const isRedacted = shouldRedact && chosenSecrets(excerpt).length > 0;
  return {
    ...item,
    text: isRedacted ? joinedRuns(spansOf(excerpt).map((span) => redacted(item, span))) : textOf(excerpt),
    provenance: {
      ...item.provenance,
      sha256: await publicHash(item),
      compared: isWhole(excerpt) ? item.provenance.compared : partName(excerpt),
    },
    changes: isRedacted ? [...item.changes, 'redacted'] : item.changes,
    lineMarks: undefined,
    secrets: [],
  };
}

/** Redacts before anything is compared: once each line has a sign before it, a key no longer looks like one. */
export function flattenedSides(sides: readonly Excerpt[], shouldRedact: boolean): Promise<Excerpt[]> {
  return Promise.all(withNumberedSecrets(sides).map(async (side) => whole(await flattened(side, shouldRedact))));
}

const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

function lineEndsOf(text: string): string {
  const kinds = { CRLF: /\r\n/, LF: /(?<!\r)\n/, CR: /\r(?!\n)/ };
  return Object.entries(kinds)
    .flatMap(([name, pattern]) => (pattern.test(text) ? name : []))
    .join(' and ');
}

function isUnchanged({ before, after }: Pair): boolean {
  if (!before || !after || textOf(before) !== textOf(after)) return false;
  const { version } = before.item.reading;
  return version === undefined || version === after.item.reading.version;
}

function remarkOnText(pair: Pair): string | undefined {
  if (!pair.before) return 'This item was added.';
  if (!pair.after) return 'This item was removed.';
  if (isUnchanged(pair)) return 'The two sides are the same.';
  const before = textOf(pair.before);
  const after = textOf(pair.after);
  if (before === after) {
    return 'The compared text is the same, but the content differs: outside this part, in a redacted value, or in bytes that are not text.';
  }
  const old = lineEndsOf(before);
  const current = lineEndsOf(after);
  if (withLineFeeds(before) === withLineFeeds(after))
    return `Only the line ends differ: ${old} before, ${current} after.`;
  return old && current && old !== current ? `The line ends differ too: ${old} before, ${current} after.` : undefined;
}

/** What the lines of a difference do not show. Empty where they show all. */
export function remarkOn(pair: Pair): string {
  return [remarkOnText(pair), pair.note].filter(Boolean).join(' ');
}

async function differenceOf(pair: Pair, run: RunJob, signal?: AbortSignal): Promise<Excerpt> {
  const { before, after } = pair;
  const texts = { before: withLineFeeds(textOf(before)), after: withLineFeeds(textOf(after)) };
  const hunks = await run('difference', texts, signal);
  const newest = newestOf(pair);
  const items = sidesOf([pair]).map(({ item }) => item);
  return whole({
    ...newest,
    title: `${newest.title} (difference)`,
    form: { type: 'difference', before: after && before?.item.provenance },
    text: [remarkOn(pair), hunks && `--- before\n+++ after\n${hunks}`].filter(Boolean).join('\n'),
    conversions: [...new Set(items.flatMap(({ conversions }) => conversions))],
    changes: [...new Set(items.flatMap(({ changes }) => changes)), 'difference'],
    lineMarks: undefined,
    secrets: [],
  });
}

/** The pairs that differ. Where none does, the first, to say so. */
export function changedPairs(pairs: readonly Pair[]): readonly Pair[] {
  const changed = pairs.filter((pair) => !isUnchanged(pair));
  return changed.length > 0 ? changed : pairs.slice(0, 1);
}

/** A unified difference for each item that changed. */
export async function differencesOf(pairs: readonly Pair[], run: RunJob, signal?: AbortSignal): Promise<Excerpt[]> {
  const differences: Excerpt[] = [];
  for (const pair of changedPairs(pairs)) differences.push(await differenceOf(pair, run, signal));
  return differences;
}
