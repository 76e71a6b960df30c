import { eachInSlices } from '../base/slices';
import type { Catalog } from './catalog/catalog';
import { addressOf, type ListEntry } from '../base/resource';

/** What a restart did to a server's lists. */
export interface ListChanges {
  /** URIs and templates. */
  readonly gained: ReadonlySet<string>;
  readonly lost: readonly ListEntry[];
}

export type ListVersion = Pick<Catalog, 'resources' | 'templates'>;

/** Only a whole list shows that something is not in it. */
async function onlyIn(one: ListVersion, other: ListVersion): Promise<ListEntry[]> {
  const missing: ListEntry[] = [];
  for (const kind of ['resources', 'templates'] as const) {
    if (!other[kind].isComplete) continue;
    await eachInSlices<ListEntry>(one[kind].entries, (entry) => {
      if (!other[kind].find(addressOf(entry))) missing.push(entry);
    });
  }
  return missing;
}

export async function changesBetween(before: ListVersion, after: ListVersion): Promise<ListChanges> {
  return { gained: new Set((await onlyIn(after, before)).map(addressOf)), lost: await onlyIn(before, after) };
}
