import * as z from 'zod';
import { Emitter } from '../base/emitter';
import { type Store, StoredList } from '../base/store';
import type { Registry } from './registry';
import type { Server } from './server';

const MOST_REMEMBERED = 500;

const record = z.object({ id: z.string(), offers: z.array(z.string()) });

/** The servers that had neither resources nor templates when they were last listed, under their present definition. */
export class Resourceless {
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  readonly #records: StoredList<z.infer<typeof record>>;

  constructor(registry: Registry, store: Store, onError: (error: unknown) => void) {
    this.#records = new StoredList(store, 'resourceless', record);
    this.#records.onDidChange(() => this.#changed.fire());
    registry.onDidChange((server) => void (server && this.#note(server).catch(onError)));
  }

  /** What it offers instead, such as `tools`. Undefined for a server that has resources, or may have. */
  offersOf({ session }: Server): readonly string[] | undefined {
    return this.#records.items.find(({ id }) => id === session.server.id)?.offers;
  }

  async #note(server: Server): Promise<void> {
    const { session } = server;
    const { resources, templates, findings, isLoaded, isLoading } = server.lists.catalog;
    const hasAny = resources.entries.length + templates.entries.length > 0;
    const hasFailed = (session.failure ?? resources.failure) !== undefined;
    if (!hasAny && !hasFailed && (!isLoaded || isLoading)) return;
    const offers = hasAny || hasFailed || findings.length > 0 ? undefined : session.info?.hasTools ? ['tools'] : [];
    if (offers?.join() === this.offersOf(server)?.join()) return;
    const { id } = session.server;
    await this.#records.update((records) => {
      const others = records.filter((other) => other.id !== id);
      return (offers ? [{ id, offers: [...offers] }, ...others] : others).slice(0, MOST_REMEMBERED);
    });
  }
}
