import * as z from 'zod';
import { refKey, type ResourceRef } from '../base/resource';
import { titleOf } from '../content/naming';
import { looksSecret } from './templates/choices';
import type { Values } from './templates/uri-template';
import { type Store, StoredList } from '../base/store';
import { isSameStoredRef, type StoredRef, storedRef, type UriSecrets } from './stored-ref';

const MOST = { recents: 20, valuesPerVariable: 5, values: 300 };

const bookmark = z.object({ ref: storedRef, title: z.string(), mimeType: z.string().optional() });
export type Bookmark = z.infer<typeof bookmark>;

const recentValue = z.object({
  server: z.string(),
  template: z.string(),
  variable: z.string(),
  /** The values before it, as JSON. The first variable has none. */
  after: z.string().optional(),
  value: z.string(),
});
type RecentValue = z.infer<typeof recentValue>;

/** A template as it may be shown, and the values of its first variables. */
export interface TemplateAnswers {
  readonly server: string;
  readonly template: string;
  readonly values: Values;
}

function isSameStep(a: Omit<RecentValue, 'value'>, b: Omit<RecentValue, 'value'>): boolean {
  return a.server === b.server && a.template === b.template && a.variable === b.variable && a.after === b.after;
}

/** A table is of no use under another database, so a value is remembered with those before it. */
function stepAfter({ server, template, values }: TemplateAnswers, variable: string): Omit<RecentValue, 'value'> {
  const earlier = [...values].map(([name, value = '']) => (looksSecret(name, value) ? '' : value));
  return { server, template, variable, after: earlier.length > 0 ? JSON.stringify(earlier) : undefined };
}

function recordsOf(answers: TemplateAnswers): RecentValue[] {
  const values = [...answers.values];
  return values.flatMap(([variable, value], index) => {
    const step = stepAfter({ ...answers, values: new Map(values.slice(0, index)) }, variable);
    return value && !looksSecret(variable, value) ? [{ ...step, value }] : [];
  });
}

/** What a workspace remembers of the user's ways: pins, recent resources and recent template values. */
export class Bookmarks {
  readonly pins: StoredList<Bookmark>;
  readonly recents: StoredList<Bookmark>;
  readonly #values: StoredList<RecentValue>;
  /** The last template that was filled, until its resource has been read. */
  #unproven: { readonly key: string; readonly answers: TemplateAnswers } | undefined;

  /** `currentKey` gives the key that a stored server goes by now. */
  constructor(
    private readonly store: Store,
    private readonly uriSecrets: UriSecrets,
    private readonly currentKey: (stored: string) => string,
  ) {
    this.pins = new StoredList(store, 'pins', bookmark);
    this.recents = new StoredList(store, 'recents', bookmark);
    this.#values = new StoredList(store, 'values', recentValue);
    for (const list of [this.pins, this.recents]) uriSecrets.follow(list, ({ ref }) => [ref]);
  }

  /** Release 0.2.0 stored watches apart from pins. */
  async migrateWatches(): Promise<void> {
    const watches = new StoredList(this.store, 'watches', storedRef);
    await watches.loaded;
    if (watches.items.length === 0) return;
    await this.pin(watches.items.map((ref) => ({ ref, title: titleOf(ref.uri, undefined) })));
    await watches.update(() => []);
  }

  isPinned(ref: ResourceRef): boolean {
    return this.pins.items.some((pin) => this.#standsFor(pin.ref, ref));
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

  /** The values that `variable` has had after those of `answers`, newest first. */
  recentValues(answers: TemplateAnswers, variable: string): string[] {
    const step = stepAfter(answers, variable);
    const values = this.#values.items.filter((item) => isSameStep(item, step));
    return values.slice(0, MOST.valuesPerVariable).map(({ value }) => value);
  }

  /** The values that any template of a server has had under this name, newest first. */
  valuesNamed(server: string, variable: string): string[] {
    const named = this.#values.items.filter((item) => item.server === server && item.variable === variable);
    return [...new Set(named.map(({ value }) => value))].slice(0, MOST.valuesPerVariable);
  }

  /** Its values are remembered once `uri` has been read, so that none is offered which led nowhere. */
  noteAnswers(answers: TemplateAnswers, uri: string): void {
    this.#unproven = { key: refKey({ server: answers.server, uri }), answers };
  }

  /** Values that once led somewhere and no longer do are dropped again. */
  async noteRead(ref: ResourceRef, wasFound: boolean): Promise<void> {
    if (this.#unproven?.key !== refKey(ref)) return;
    const records = recordsOf(this.#unproven.answers);
    const lastVariable = [...this.#unproven.answers.values.keys()].at(-1);
    const replaced = records.filter(({ variable }) => wasFound || variable === lastVariable);
    this.#unproven = undefined;
    await this.#values.update((known) => {
      const others = known.filter((old) => !replaced.some((item) => isSameStep(item, old) && item.value === old.value));
      return [...(wasFound ? records : []), ...others].slice(0, MOST.values);
    });
  }

  /** Pins are the user's own, and stay. */
  async forget(server: string): Promise<void> {
    await Promise.all([
      this.recents.update((recents) => recents.filter(({ ref }) => ref.server !== server)),
      this.#values.update((values) => values.filter((item) => item.server !== server)),
    ]);
  }

  #standsFor(stored: StoredRef, { server, uri }: ResourceRef): boolean {
    return this.uriSecrets.uriOf(stored) === uri && this.currentKey(stored.server) === this.currentKey(server);
  }

  /** Two releases may mask one URI in different ways, so the real ones count. */
  #isSame(a: StoredRef, b: StoredRef): boolean {
    const uri = this.uriSecrets.uriOf(b);
    return uri === undefined ? isSameStoredRef(a, b) : this.#standsFor(a, { server: b.server, uri });
  }
}
