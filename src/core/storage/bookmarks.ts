import * as z from 'zod';
import { looksSecret } from '../templates/choices';
import type { Values } from '../templates/uri-template';
import { isSameStoredRef, type StoredRef, storedRef } from './stored-ref';
import { type Shelf, StoredList } from './stored-list';

const MOST = { recents: 20, valuesPerVariable: 5, values: 300 };

const bookmark = z.object({ ref: storedRef, title: z.string(), mimeType: z.string().optional() });
export type Bookmark = z.infer<typeof bookmark>;

const recentValue = z.object({ server: z.string(), template: z.string(), variable: z.string(), value: z.string() });
type Step = Omit<z.infer<typeof recentValue>, 'value'>;

const isStep = (a: Step, b: Step): boolean =>
  a.server === b.server && a.template === b.template && a.variable === b.variable;

/** What a workspace remembers of the user's ways: pins, recent resources and recent template values. */
export class Bookmarks {
  readonly pins: StoredList<Bookmark>;
  readonly recents: StoredList<Bookmark>;
  readonly #values: StoredList<z.infer<typeof recentValue>>;

  constructor(shelf: Shelf) {
    this.pins = new StoredList(shelf, 'pins', bookmark);
    this.recents = new StoredList(shelf, 'recents', bookmark);
    this.#values = new StoredList(shelf, 'values', recentValue);
  }

  pin(added: readonly Bookmark[]): Promise<void> {
    const isNew = ({ ref }: Bookmark): boolean => !this.pins.items.some((pin) => isSameStoredRef(pin.ref, ref));
    return this.pins.set([...this.pins.items, ...added.filter(isNew)]);
  }

  unpin(isRemoved: (ref: StoredRef) => boolean): Promise<void> {
    return this.pins.set(this.pins.items.filter(({ ref }) => !isRemoved(ref)));
  }

  visit(visited: Bookmark): Promise<void> {
    const others = this.recents.items.filter(({ ref }) => !isSameStoredRef(ref, visited.ref));
    return this.recents.set([visited, ...others].slice(0, MOST.recents));
  }

  recentValues(step: Step): string[] {
    const values = this.#values.items.filter((item) => isStep(item, step));
    return values.slice(0, MOST.valuesPerVariable).map(({ value }) => value);
  }

  rememberValues(server: string, template: string, values: Values): Promise<void> {
    const added = [...values].flatMap(([variable, value]) =>
      value && !looksSecret(variable, value) ? [{ server, template, variable, value }] : [],
    );
    const others = this.#values.items.filter(
      (old) => !added.some((item) => isStep(item, old) && item.value === old.value),
    );
    return this.#values.set([...added, ...others].slice(0, MOST.values));
  }

  /** Pins are the user's own, and stay. */
  async forget(server: string): Promise<void> {
    await Promise.all([
      this.recents.set(this.recents.items.filter(({ ref }) => ref.server !== server)),
      this.#values.set(this.#values.items.filter((item) => item.server !== server)),
    ]);
  }
}
