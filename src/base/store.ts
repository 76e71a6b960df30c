import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import * as z from 'zod';
import { Emitter } from './emitter';

/** `workspace` and `global` are plain state. `secret` is encrypted, and shared by all workspaces. */
export type Area = 'workspace' | 'global' | 'secret';

/** Where all that outlives a window is kept. The workspace holds JSON values, and the other areas hold text. */
export interface Store {
  get(area: Area, key: string): Promise<unknown>;
  /** `undefined` deletes. */
  set(area: Area, key: string, value: unknown): Promise<void>;
  /** Hears that a change lasts only until the window closes, because a later release wrote what is stored. */
  onNewerFormat(key: string): void;
}

export interface Format<Fields> {
  readonly area: Area;
  readonly key: string;
  /** The version that is written. The default is 1. */
  readonly version?: number;
  /** Reads the fields of this version and of every earlier one. */
  readonly schema: z.ZodType<Fields>;
}

const versioned = z.looseObject({ version: z.number() });

function parseRecord(stored: unknown): z.output<typeof versioned> | undefined {
  if (stored === undefined) return undefined;
  try {
    return versioned.parse(typeof stored === 'string' ? JSON.parse(stored) : stored);
  } catch {
    // It is nothing that any release wrote.
    return undefined;
  }
}

/** A record that is stored as `{version, ...fields}`. One of a later release reads as empty, and is left alone. */
export class StoredValue<Fields extends object> {
  readonly #queue = pLimit(1);
  readonly #version: number;
  #unsaved: Fields | undefined;

  constructor(
    private readonly store: Store,
    private readonly format: Format<Fields>,
  ) {
    this.#version = format.version ?? 1;
  }

  read(): Promise<Fields | undefined> {
    return this.#queue(async () => (await this.#load()).fields);
  }

  async write(fields: Fields): Promise<void> {
    await this.update(() => fields);
  }

  /** `change` gets what is stored at that moment, which another window may have written. */
  update(change: (fields: Fields | undefined) => Fields): Promise<Fields> {
    const { area, key } = this.format;
    return this.#queue(async () => {
      const { fields, isNewer } = await this.#load();
      const changed = change(fields);
      if (isNewer) {
        if (!this.#unsaved) this.store.onNewerFormat(key);
        this.#unsaved = changed;
      } else {
        const record = { version: this.#version, ...changed };
        await this.store.set(area, key, area === 'workspace' ? record : JSON.stringify(record));
      }
      return changed;
    });
  }

  /** Only for when the user asks to forget it, since this removes any version. */
  clear(): Promise<void> {
    return this.#queue(() => {
      this.#unsaved = undefined;
      return this.store.set(this.format.area, this.format.key, undefined);
    });
  }

  async #load(): Promise<{ fields: Fields | undefined; isNewer: boolean }> {
    const record = parseRecord(await this.store.get(this.format.area, this.format.key));
    if (record && record.version > this.#version) return { fields: this.#unsaved, isNewer: true };
    return { fields: record && this.format.schema.safeParse(record).data, isNewer: false };
  }
}

/** A stored value that is a list of the workspace, with its items at hand. An unreadable item is kept, but not shown. */
export class StoredList<Item> {
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  readonly #value: StoredValue<{ items: unknown[] }>;
  readonly loaded: Promise<void>;
  items: readonly Item[] = [];

  constructor(
    store: Store,
    key: string,
    private readonly item: z.ZodType<Item>,
    version?: number,
  ) {
    const schema = z.object({ items: z.array(z.unknown()) });
    this.#value = new StoredValue(store, { area: 'workspace', key, version, schema });
    this.loaded = this.#value.read().then((stored) => this.#show(this.#sort(stored?.items).readable));
  }

  /** Takes in what another window has written. */
  async reload(): Promise<void> {
    const { readable } = this.#sort((await this.#value.read())?.items);
    if (!isDeepStrictEqual(readable, this.items)) this.#show(readable);
  }

  async update(change: (items: readonly Item[]) => readonly Item[]): Promise<void> {
    let changed: readonly Item[] = [];
    await this.#value.update((stored) => {
      const { readable, unreadable } = this.#sort(stored?.items);
      changed = change(readable);
      return { items: [...changed, ...unreadable] };
    });
    this.#show(changed);
  }

  #sort(stored: readonly unknown[] = []): { readable: Item[]; unreadable: unknown[] } {
    const readable: Item[] = [];
    const unreadable: unknown[] = [];
    for (const each of stored) {
      const { success, data } = this.item.safeParse(each);
      if (success) readable.push(data);
      else unreadable.push(each);
    }
    return { readable, unreadable };
  }

  #show(items: readonly Item[]): void {
    this.items = items;
    this.#changed.fire();
  }
}
