/** One item in two versions. Without a side, it was added or removed. */
export type Pairing<Before, After = Before> =
  | { readonly before: Before; readonly after: After | undefined }
  | { readonly before: undefined; readonly after: After };

/** What pairs an item. Several can have one place, as when a server sends them all under the resource's own URI. */
export interface Identity {
  readonly place: string;
  readonly version: string | undefined;
}

/** Gives each item the first one of the other side that has its key and is not taken. */
function partners(before: ReadonlyMap<number, string>, after: ReadonlyMap<number, string>): Map<number, number> {
  const waiting = new Map<string, number[]>();
  for (const [index, key] of [...after].reverse()) {
    const others = waiting.get(key) ?? [];
    others.push(index);
    waiting.set(key, others);
  }
  const found = new Map<number, number>();
  for (const [index, key] of before) {
    const partner = waiting.get(key)?.pop();
    if (partner !== undefined) found.set(index, partner);
  }
  return found;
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

/** Equal items are paired first. The others are paired in order, between the equal ones of their place. */
export function paired<Before, After>(
  before: readonly Before[],
  after: readonly After[],
  identities: { readonly before: readonly Identity[]; readonly after: readonly Identity[] },
): Pairing<Before, After>[] {
  const versionKeys = (items: readonly Identity[]): Map<number, string> =>
    new Map(items.map(({ place, version }, index) => [index, `${version ?? ''} ${place}`]));
  const equal = partners(versionKeys(identities.before), versionKeys(identities.after));
  const equalAfter = new Set(equal.values());
  const edited = partners(
    gapKeys(identities.before, (index) => equal.get(index)),
    gapKeys(identities.after, (index) => (equalAfter.has(index) ? index : undefined)),
  );
  const taken = new Set([...equalAfter, ...edited.values()]);
  return [
    ...before.map((item, index) => ({ before: item, after: after[equal.get(index) ?? edited.get(index) ?? -1] })),
    ...after.flatMap((item, index) => (taken.has(index) ? [] : { before: undefined, after: item })),
  ];
}
