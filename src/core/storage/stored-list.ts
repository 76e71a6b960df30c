import * as z from 'zod';
import { Emitter } from '../model/emitter';
import { Failure } from '../model/failure';

/** The shape of `vscode.Memento`. */
export interface Shelf {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

const VERSION = 1;

/** A list that outlives the window, stored as `{version, items}`. What this release cannot read, it leaves alone. */
export class StoredList<T> {
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  #loaded: { items: readonly T[]; isReadable: boolean } | undefined;

  constructor(
    private readonly shelf: Shelf,
    private readonly key: string,
    private readonly item: z.ZodType<T>,
  ) {}

  get items(): readonly T[] {
    return this.#load().items;
  }

  async set(items: readonly T[]): Promise<void> {
    if (!this.#load().isReadable) {
      throw new Failure(
        'unavailable',
        `The stored ${this.key} are from a newer release. Update the extension to change them.`,
      );
    }
    this.#loaded = { items, isReadable: true };
    this.#changed.fire();
    await this.shelf.update(this.key, { version: VERSION, items });
  }

  #load(): { items: readonly T[]; isReadable: boolean } {
    if (this.#loaded) return this.#loaded;
    const schema = z.object({ version: z.literal(VERSION), items: z.array(this.item) }).optional();
    const { success, data } = schema.safeParse(this.shelf.get(this.key));
    return (this.#loaded = { items: data?.items ?? [], isReadable: success });
  }
}
