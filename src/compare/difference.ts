import { sha256 } from '../content/digest';
import type { RunJob } from '../base/jobs';
import { lastSegment, relation } from '../secrets/uri-text';
import { type Draft, hasText } from '../delivery/draft';
import { excerptOf } from '../delivery/envelope';
import { partName } from '../content/excerpts';
import { redacted, withNumberedSecrets } from '../delivery/redaction';

/** One item in two versions. Without a side, it was added or removed. */
export type Pair =
  { readonly before: Draft; readonly after: Draft | undefined } | { readonly before: undefined; readonly after: Draft };

export function sidesOf(pairs: readonly Pair[]): Draft[] {
  return pairs.flatMap(({ before, after }) => [before, after].filter((side) => side !== undefined));
}

/** The same pairs, made of other drafts: one for each of `sidesOf`, in that order. */
export function withSides(pairs: readonly Pair[], sides: readonly Draft[]): Pair[] {
  const left = sides.values();
  return pairs.map(({ before, after }) => ({
    before: before && left.next().value,
    after: after && left.next().value,
  })) as Pair[];
}

function newestOf(pair: Pair): Draft {
  return pair.before ? (pair.after ?? pair.before) : pair.after;
}

/** What to call one item among several. */
export function itemTitle(pair: Pair): string {
  const { title, ref, provenance } = newestOf(pair);
  return relation(provenance.uri, ref.uri) === 'same' ? title : lastSegment(provenance.uri);
}

/** By each item's place below its resource, so that two servers or folders can be compared too. */
export function pairByUri(before: readonly Draft[], after: readonly Draft[]): Pair[] {
  const byPlace = (drafts: readonly Draft[]): Map<string, Draft> => {
    const places = new Map<string, Draft>();
    const counts = new Map<string, number>();
    for (const draft of drafts) {
      const { ref, provenance } = draft;
      const place = provenance.uri.startsWith(ref.uri) ? provenance.uri.slice(ref.uri.length) : provenance.uri;
      const count = counts.get(place) ?? 0;
      counts.set(place, count + 1);
      places.set(`${count} ${place}`, draft);
    }
    return places;
  };
  const old = byPlace(before);
  const current = byPlace(after);
  return [
    ...[...old].map(([place, draft]) => ({ before: draft, after: current.get(place) })),
    ...[...current].flatMap(([place, draft]) => (old.has(place) ? [] : { before: undefined, after: draft })),
  ];
}

/** What has no text is compared by its type and its hash. */
export function byHash(draft: Draft): Draft {
  const { mimeType, sha256: hash } = draft.provenance;
  const doubts = draft.doubts.filter((doubt) => doubt !== 'described');
  const changes = [...new Set([...draft.changes, 'described, not included'])];
  return { ...draft, doubts, changes, image: undefined, text: `Content without text: ${mimeType}\nsha256 ${hash}\n` };
}

export function comparable(draft: Draft): Draft {
  return hasText(draft) ? draft : byHash(draft);
}

/** A draft whose text is all that it would send, and that has no secret or part left to settle. */
export async function flattened(draft: Draft): Promise<Draft> {
  const { text, isRedacted } = excerptOf(draft);
  const provenance = {
    ...draft.provenance,
    sha256: isRedacted ? await sha256(redacted(draft)) : draft.provenance.sha256,
    compared: draft.spans ? partName(draft) : draft.provenance.compared,
  };
  const changes = isRedacted ? [...draft.changes, 'redacted'] : draft.changes;
  return { ...draft, text, provenance, changes, lineMarks: undefined, spans: undefined, secrets: [] };
}

/** Redacts before anything is compared: once each line has a sign before it, a key no longer looks like one. */
export function flattenedSides(sides: readonly Draft[]): Promise<Draft[]> {
  return Promise.all(withNumberedSecrets(sides).map(flattened));
}

const withLineFeeds = (text: string): string => text.replace(/\r\n?/g, '\n');

function lineEndsOf(text: string): string {
  const kinds = { CRLF: /\r\n/, LF: /(?<!\r)\n/, CR: /\r(?!\n)/ };
  return Object.entries(kinds)
    .flatMap(([name, pattern]) => (pattern.test(text) ? name : []))
    .join(' and ');
}

function isUnchanged({ before, after }: Pair): boolean {
  if (!before || !after || before.text !== after.text) return false;
  return before.read.version === undefined || before.read.version === after.read.version;
}

/** What the lines of a difference do not show. */
export function remarkOn(pair: Pair): string | undefined {
  const { before, after } = pair;
  if (!before) return 'This item was added.';
  if (!after) return 'This item was removed.';
  if (isUnchanged(pair)) return 'The two sides are the same.';
  if (before.text === after.text) {
    return 'The compared text is the same, but the content differs: outside this part, in a redacted value, or in bytes that are not text.';
  }
  const old = lineEndsOf(before.text);
  const current = lineEndsOf(after.text);
  const isSameText = withLineFeeds(before.text) === withLineFeeds(after.text);
  if (isSameText) return `Only the line ends differ: ${old} before, ${current} after.`;
  return old && current && old !== current ? `The line ends differ too: ${old} before, ${current} after.` : undefined;
}

async function differenceOf(pair: Pair, run: RunJob, signal?: AbortSignal): Promise<Draft> {
  const { before, after } = pair;
  const texts = { before: withLineFeeds(before?.text ?? ''), after: withLineFeeds(after?.text ?? '') };
  const hunks = await run('difference', texts, signal);
  const newest = newestOf(pair);
  return {
    ...newest,
    title: `${newest.title} (difference)`,
    before: after && before?.provenance,
    text: [remarkOn(pair), hunks && `--- before\n+++ after\n${hunks}`].filter(Boolean).join('\n'),
    changes: [...new Set([...sidesOf([pair]).flatMap(({ changes }) => changes), 'unified diff'])],
    lineMarks: undefined,
    sections: undefined,
    isMarkdown: false,
    secrets: [],
  };
}

/** The pairs that differ. Where none does, the first, to say so. */
export function changedPairs(pairs: readonly Pair[]): readonly Pair[] {
  const changed = pairs.filter((pair) => !isUnchanged(pair));
  return changed.length > 0 ? changed : pairs.slice(0, 1);
}

/** A unified difference for each item that changed. */
export async function differencesOf(pairs: readonly Pair[], run: RunJob, signal?: AbortSignal): Promise<Draft[]> {
  const drafts: Draft[] = [];
  for (const pair of changedPairs(pairs)) drafts.push(await differenceOf(pair, run, signal));
  return drafts;
}
