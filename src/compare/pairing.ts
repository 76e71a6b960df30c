import { groupedBy } from '../base/groups';

/** Past this many possible pairs, edited items are paired in order. */
const MOST_COMPARED = 2500;
/** Items that are nothing alike still count as rewritten, where no better pair stands against it. */
const PAIR_WORTH = 0.01;
const COMPARED_LENGTH = 8192;

/** One item in two versions. Without a side, it was added or removed. */
export type Pairing<Before, After = Before> =
  | { readonly before: Before; readonly after: After | undefined }
  | { readonly before: undefined; readonly after: After };

/** What pairs an item. Several can have one place, as when a server sends them all under the resource's own URI. */
export interface Identity {
  readonly place: string;
  readonly version: string | undefined;
  readonly text: string;
}

export function trigramsOf(text: string): ReadonlySet<string> {
  const trigrams = new Set<string>();
  for (let at = 0; at < Math.min(text.length, COMPARED_LENGTH); at++) trigrams.add(text.slice(at, at + 3));
  return trigrams;
}

/** The cosine of two sets, from zero to one. */
export function similarity(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const trigram of a) if (b.has(trigram)) shared++;
  return shared && shared / Math.sqrt(a.size * b.size);
}

type Align = (before: readonly number[], after: readonly number[]) => [number, number][];

const inOrder: Align = (before, after) => before.slice(0, after.length).map((index, at) => [index, after[at] ?? 0]);

/** The pairs that keep the order of both sides, and are most alike in sum. */
function byLikeness(old: readonly Identity[], current: readonly Identity[]): Align {
  return (before, after) => {
    const possible = before.length * after.length;
    if (possible <= 1 || possible > MOST_COMPARED) return inOrder(before, after);
    const later = after.map((index) => ({ index, trigrams: trigramsOf(current[index]?.text ?? '') }));
    const none = { worth: 0, pairs: [] as [number, number][] };
    // The best for the items so far, against each number of the later ones.
    let best = later.map(() => none);
    for (const index of before) {
      const own = trigramsOf(old[index]?.text ?? '');
      const next: typeof best = [];
      for (const [at, other] of later.entries()) {
        const { worth, pairs } = best[at - 1] ?? none;
        const withPair: typeof none = {
          worth: worth + PAIR_WORTH + similarity(own, other.trigrams),
          pairs: [...pairs, [index, other.index]],
        };
        next.push([next[at - 1] ?? none, withPair].reduce((a, b) => (b.worth > a.worth ? b : a), best[at] ?? none));
      }
      best = next;
    }
    return best.at(-1)?.pairs ?? [];
  };
}

/** Pairs the items of the two sides that have one key. */
function partners(
  before: ReadonlyMap<number, string>,
  after: ReadonlyMap<number, string>,
  align: Align,
): Map<number, number> {
  const earlier = groupedBy([...before.keys()], (index) => before.get(index));
  const later = groupedBy([...after.keys()], (index) => after.get(index));
  return new Map([...earlier].flatMap(([key, indexes]) => align(indexes, later.get(key) ?? [])));
}

/** The items that have no equal, each keyed by its place and by the equal pair that it follows there. */
function gapKeys(items: readonly Identity[], pairOf: (index: number) => number | undefined): Map<number, string> {
  const lastPairs = new Map<string, number>();
  const keys = new Map<number, string>();
  for (const [index, { place }] of items.entries()) {
    const pair = pairOf(index);
    if (pair === undefined) keys.set(index, `${lastPairs.get(place) ?? ''} ${place}`);
    else lastPairs.set(place, pair);
  }
  return keys;
}

/** Equal items are paired first. The others are paired by likeness, between the equal ones of their place. */
export function paired<Before, After>(
  before: readonly Before[],
  after: readonly After[],
  identities: { readonly before: readonly Identity[]; readonly after: readonly Identity[] },
): Pairing<Before, After>[] {
  const versionKeys = (items: readonly Identity[]): Map<number, string> =>
    new Map(items.map(({ place, version }, index) => [index, `${version ?? ''} ${place}`]));
  const equal = partners(versionKeys(identities.before), versionKeys(identities.after), inOrder);
  const equalAfter = new Set(equal.values());
  const edited = partners(
    gapKeys(identities.before, (index) => equal.get(index)),
    gapKeys(identities.after, (index) => (equalAfter.has(index) ? index : undefined)),
    byLikeness(identities.before, identities.after),
  );
  const taken = new Set([...equalAfter, ...edited.values()]);
  return [
    ...before.map((item, index) => ({ before: item, after: after[equal.get(index) ?? edited.get(index) ?? -1] })),
    ...after.flatMap((item, index) => (taken.has(index) ? [] : { before: undefined, after: item })),
  ];
}
