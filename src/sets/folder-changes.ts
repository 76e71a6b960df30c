import * as z from 'zod';
import { digestOf } from '../base/json-digest';
import { type Store, StoredList } from '../base/store';
import { type Target, titleOfTarget } from '../servers/target';

const MOST_FOLDERS = 50;

/** A URI may hold credentials, so it is kept as a hash. */
const file = z.object({ id: z.string(), title: z.string() });
const listing = z.object({ folder: z.string(), files: z.array(file) });
type File = z.output<typeof file>;

/** By their titles. */
export interface FolderChange {
  readonly gained: readonly string[];
  readonly lost: readonly string[];
}

function without(files: readonly File[], others: readonly File[]): string[] {
  const ids = new Set(others.map(({ id }) => id));
  return files.filter(({ id }) => !ids.has(id)).map(({ title }) => title);
}

/** What the folders of sets have gained and lost, between their last attachment and their last reading. `folder` is any key. */
export class FolderChanges {
  readonly #attached: StoredList<z.output<typeof listing>>;
  readonly #read = new Map<string, File[]>();

  constructor(store: Store) {
    this.#attached = new StoredList(store, 'setFolders', listing);
  }

  noteRead(folder: string, targets: readonly Target[]): void {
    const files = targets.map((target) => ({ id: digestOf(target.uri).slice(0, 8), title: titleOfTarget(target) }));
    this.#read.set(folder, files);
  }

  noteAttached(folders: readonly string[]): Promise<void> {
    const listings = folders.map((folder) => ({ folder, files: this.#read.get(folder) ?? [] }));
    return this.#attached.update((earlier) =>
      [...listings, ...earlier.filter(({ folder }) => !folders.includes(folder))].slice(0, MOST_FOLDERS),
    );
  }

  of(folders: readonly string[]): FolderChange {
    const change = { gained: [] as string[], lost: [] as string[] };
    for (const { folder, files: before } of this.#attached.items) {
      const now = folders.includes(folder) ? this.#read.get(folder) : undefined;
      if (!now) continue;
      change.gained.push(...without(now, before));
      change.lost.push(...without(before, now));
    }
    return change;
  }
}
