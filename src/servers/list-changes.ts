import { inSlices } from '../base/slices';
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
async function missingFrom(other: ListVersion[keyof ListVersion], entries: readonly ListEntry[]): Promise<ListEntry[]> {
  const missing: ListEntry[] = [];
  await inSlices(0, other.isComplete ? entries.length : 0, (index) => {
    const entry = entries[index] as ListEntry;
    if (!other.find(addressOf(entry))) missing.push(entry);
  });
  return missing;
}

async function onlyIn(one: ListVersion, other: ListVersion): Promise<ListEntry[]> {
  const resources = await missingFrom(other.resources, one.resources.entries);
  return resources.concat(await missingFrom(other.templates, one.templates.entries));
}

export async function changesBetween(before: ListVersion, after: ListVersion): Promise<ListChanges> {
  return { gained: new Set((await onlyIn(after, before)).map(addressOf)), lost: await onlyIn(before, after) };
}
