import { type Disposable, Emitter } from '../model/emitter';
import { Failure } from '../model/failure';
import { refKey, type ResourceRef } from '../model/resource';
import type { Registry } from '../servers/registry';
import type { Server } from '../servers/server';
import type { Liveness, Watch } from '../servers/watch';

interface Entry {
  readonly server: Server;
  readonly watch: Watch;
  readonly ownership: Disposable;
  hasChanged: boolean;
}

/** Subscriptions without a preview. Each says whether its resource has changed since it was last read. */
export class Watched implements Disposable {
  readonly #changed = new Emitter<Server>();
  readonly onDidChange = this.#changed.event;
  readonly #entries = new Map<string, Entry>();
  readonly #listener: Disposable;

  constructor(registry: Registry) {
    this.#listener = registry.onResourceEvent(({ type, ref }) => {
      if (type === 'read') this.#mark(ref, false);
    });
  }

  get changedCount(): number {
    return [...this.#entries.values()].filter(({ hasChanged }) => hasChanged).length;
  }

  statusOf(ref: ResourceRef): Liveness | 'changed' | undefined {
    const entry = this.#entries.get(refKey(ref));
    return entry?.hasChanged ? 'changed' : entry?.watch.liveness;
  }

  async start(server: Server, uri: string): Promise<void> {
    const ref = { server: server.key, uri };
    await server.session.connect({ interactive: true });
    if (this.#entries.has(refKey(ref))) return;
    let hadGap = false;
    const watch = server.reader.watch(uri, {
      onUpdate: () => this.#mark(ref, true),
      onLiveness: () => {
        // Nobody knows what happened meanwhile.
        if (hadGap && watch.liveness === 'live') this.#mark(ref, true);
        hadGap = watch.liveness !== 'live';
        this.#changed.fire(server);
      },
    });
    const ownership = server.cache.own(() => this.stop(ref));
    this.#entries.set(refKey(ref), { server, watch, ownership, hasChanged: false });
    await watch.answered();
    if (watch.liveness === 'off') {
      this.stop(ref);
      throw new Failure('unavailable', `${server.session.server.name} does not announce changes to this resource.`);
    }
    // The version with which the first change can be compared. The watch stands without it.
    await Promise.allSettled([server.reader.read(uri, { interactive: false })]);
  }

  stop(ref: ResourceRef): void {
    this.#remove(refKey(ref));
  }

  dispose(): void {
    this.#listener.dispose();
    for (const { watch } of this.#entries.values()) watch.dispose();
  }

  #remove(key: string): void {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    entry?.watch.dispose();
    entry?.ownership.dispose();
    if (entry) this.#changed.fire(entry.server);
  }

  #mark(ref: ResourceRef, hasChanged: boolean): void {
    const entry = this.#entries.get(refKey(ref));
    if (!entry || entry.hasChanged === hasChanged) return;
    entry.hasChanged = hasChanged;
    this.#changed.fire(entry.server);
  }
}
