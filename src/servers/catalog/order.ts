import { mapInSlices, sortInSlices } from '../../base/slices';
import { type Annotations, type Audience, labelOf, type ResourceEntry } from '../../base/resource';

export type SortOrder = 'name' | 'priority' | 'lastModified' | 'server';

export interface Arrangement {
  readonly sortBy: SortOrder;
  readonly audience: Audience | 'all';
}

/** What names no audience is for everyone. */
export function isFor(audience: Audience | 'all', annotations: Annotations | undefined): boolean {
  return audience === 'all' || !annotations?.audience?.length || annotations.audience.includes(audience);
}

/** Compares with `<` as people sort: 9 before 10, whatever the case or accent. A collator takes ten times as long. */
function nameKey(label: string): string {
  return label
    .slice(0, 200)
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\d+|[\u0300-\u036f]/g, (part) => (part >= '\u0300' ? '' : part.padStart(12, '0')));
}

function compareKeys(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}

/** The highest rank first, then by name. */
export async function sortByName<T>(
  items: readonly T[],
  nameOf: (item: T) => string,
  rankOf: (item: T) => number = () => 0,
): Promise<T[]> {
  const keyed = await mapInSlices(items, (item) => ({ item, key: nameKey(nameOf(item)), rank: rankOf(item) }));
  const sorted = await sortInSlices(keyed, (a, b) => b.rank - a.rank || compareKeys(a.key, b.key));
  return mapInSlices(sorted, ({ item }) => item);
}

export async function sortEntries<Entry extends Pick<ResourceEntry, 'name' | 'title' | 'annotations'>>(
  entries: readonly Entry[],
  sortBy: SortOrder,
): Promise<readonly Entry[]> {
  if (sortBy === 'server') return entries;
  return sortByName(entries, labelOf, ({ annotations }) => (sortBy === 'name' ? 0 : (annotations?.[sortBy] ?? -1)));
}
