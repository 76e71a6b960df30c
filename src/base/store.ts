import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import * as z from 'zod';
import { Emitter } from './emitter';
import { parseJson } from './exact-json';

/** `workspace` and `global` are plain state. `secret` is encrypted, and shared by all workspaces. */
export type Area = 'workspace' | 'global' | 'secret';

/** Where all that outlives a window is kept. The workspace holds JSON values, and the other areas hold text. */
export interface Store {
  get(area: Area, key: string): Promise<unknown>;
  /** `undefined` deletes. */
  set(area: Area, key: string, value: unknown): Promise<void>;
  /** Hears that a change lasts only until the window closes, because a later release wrote what is stored. */
  onNewerFormat(key: string): void;
  /** For a store that other processes share: none of them writes between the read and the write. */
  update?(area: Area, key: string, change: (stored: unknown) => Promise<unknown>): Promise<void>;
  /** For a store that other processes share: none of them does work under the same key meanwhile. */
  exclusively?<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Puts aside what is stored but cannot be understood, before anything replaces it. */
  keepUnreadable?(area: Area, key: string): Promise<void>;
}

/** Stores what `change` makes of the stored value. `undefined` leaves that alone. */
export async function updateIn(
  store: Store,
  area: Area,
  key: string,
  change: (stored: unknown) => Promise<unknown>,
): Promise<void> {
  if (store.update) return store.update(area, key, change);
  const changed = await change(await store.get(area, key));
  if (changed !== undefined) await store.set(area, key, changed);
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
const valuesOf = new WeakMap<Store, Map<string, StoredValue<object>>>();

/** A record that is stored as `{version, ...fields}`. One of a later release reads as empty, and is left alone. */
export class StoredValue<Fields extends object> {
  readonly #queue = pLimit(1);
  #unsaved: Fields | undefined;

  constructor(
    private readonly store: Store,
    readonly format: Format<Fields>,
  ) {}

  /** For a key that is made as needed: the same object each time, so that its changes keep their order. */
  static at<Fields extends object>(store: Store, format: Format<Fields>): StoredValue<Fields> {
    const values = valuesOf.get(store) ?? new Map<string, StoredValue<object>>();
    const value = values.get(format.key) ?? new StoredValue<object>(store, format);
    valuesOf.set(store, values.set(format.key, value));
    return value as StoredValue<Fields>;
  }

  read(): Promise<Fields | undefined> {
    const { area, key } = this.format;
    return this.#queue(async () => (await this.#understand(await this.store.get(area, key))).fields);
  }

  async write(fields: Fields): Promise<void> {
    await this.update(() => fields);
  }

  /** `change` gets what is stored at that moment, which another window may have written. */
  update(change: (fields: Fields | undefined) => Fields): Promise<Fields> {
    const { area, key, version = 1 } = this.format;
    return this.#queue(async () => {
      let changed!: Fields;
      await updateIn(this.store, area, key, async (stored) => {
        const { fields, isNewer } = await this.#understand(stored);
        changed = change(fields);
        const record = { version, ...changed };
        if (!isNewer) return area === 'workspace' ? record : JSON.stringify(record);
        if (!this.#unsaved) this.store.onNewerFormat(key);
        this.#unsaved = changed;
        return undefined;
      });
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

  async #understand(stored: unknown): Promise<{ fields: Fields | undefined; isNewer: boolean }> {
    const { area, key, schema, version = 1 } = this.format;
    const record = versioned.safeParse(typeof stored === 'string' ? parseJson(stored) : stored).data;
    if (record && record.version > version) return { fields: this.#unsaved, isNewer: true };
    const fields = record && schema.safeParse(record).data;
    const isEmpty = stored === undefined || stored === 'null';
    if (!fields && !isEmpty) await this.store.keepUnreadable?.(area, key);
    return { fields, isNewer: false };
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
