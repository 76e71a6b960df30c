import * as z from 'zod';
import type { ResourceRef } from '../model/resource';
import { looksSecret } from '../templates/choices';
import type { Values } from '../templates/uri-template';
import { type Store, StoredList } from './store';
import { isSameStoredRef, type StoredRef, storedRef, type UriSecrets } from './stored-ref';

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

  constructor(
    store: Store,
    private readonly uriSecrets: UriSecrets,
  ) {
    this.pins = new StoredList(store, 'pins', bookmark);
    this.recents = new StoredList(store, 'recents', bookmark);
    this.#values = new StoredList(store, 'values', recentValue);
    for (const list of [this.pins, this.recents]) uriSecrets.follow(list, ({ ref }) => [ref]);
  }

  isPinned(ref: ResourceRef): boolean {
    return this.pins.items.some((pin) => this.uriSecrets.standsFor(pin.ref, ref));
  }

  isRecent(ref: ResourceRef): boolean {
    return this.recents.items.some((recent) => this.uriSecrets.standsFor(recent.ref, ref));
  }

  pin(added: readonly Bookmark[]): Promise<void> {
    return this.pins.update((pins) => [
      ...pins,
      ...added.filter(({ ref }) => !pins.some((pin) => this.#isSame(pin.ref, ref))),
    ]);
  }

  unpin(removed: readonly StoredRef[]): Promise<void> {
    return this.pins.update((pins) => pins.filter((pin) => !removed.some((ref) => this.#isSame(pin.ref, ref))));
  }

  visit(visited: Bookmark): Promise<void> {
    return this.recents.update((recents) =>
      [visited, ...recents.filter(({ ref }) => !this.#isSame(ref, visited.ref))].slice(0, MOST.recents),
    );
  }

  recentValues(step: Step): string[] {
    const values = this.#values.items.filter((item) => isStep(item, step));
    return values.slice(0, MOST.valuesPerVariable).map(({ value }) => value);
  }

  rememberValues(server: string, template: string, values: Values): Promise<void> {
    const added = [...values].flatMap(([variable, value]) =>
      value && !looksSecret(variable, value) ? [{ server, template, variable, value }] : [],
    );
    return this.#values.update((known) => {
      const others = known.filter((old) => !added.some((item) => isStep(item, old) && item.value === old.value));
      return [...added, ...others].slice(0, MOST.values);
    });
  }

  /** Pins are the user's own, and stay. */
  async forget(server: string): Promise<void> {
    await Promise.all([
      this.recents.update((recents) => recents.filter(({ ref }) => ref.server !== server)),
      this.#values.update((values) => values.filter((item) => item.server !== server)),
    ]);
  }

  /** Two releases may mask one URI in different ways, so the real ones count. */
  #isSame(a: StoredRef, b: StoredRef): boolean {
    const uri = this.uriSecrets.uriOf(b);
    return uri === undefined ? isSameStoredRef(a, b) : this.uriSecrets.standsFor(a, { server: b.server, uri });
  }
}
