import { type Disposable, Emitter } from '../model/emitter';
import { Failure } from '../model/failure';
import { refKey, type ResourceRef } from '../model/resource';
import type { Registry, Server } from '../servers/registry';
import type { Liveness, Watch } from '../servers/watch';
import type { BodyCache } from './body-cache';

interface Entry {
  readonly server: Server;
  readonly watch: Watch;
  hasChanged: boolean;
}

/** Subscriptions without a preview. Each says whether its resource has changed since it was last read. */
export class Watched implements Disposable {
  readonly #changed = new Emitter<Server>();
  readonly onDidChange = this.#changed.event;
  readonly #entries = new Map<string, Entry>();
  readonly #listeners: Disposable[];

  constructor(registry: Registry, memory: BodyCache) {
    this.#listeners = [
      memory.onDidRead(({ ref }) => this.#mark(ref, false)),
      registry.onDidForget((server) => {
        for (const [key, entry] of this.#entries) if (entry.server === server) this.#remove(key);
      }),
    ];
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
    this.#entries.set(refKey(ref), { server, watch, hasChanged: false });
    await watch.answered();
    if (watch.liveness === 'off') {
      this.stop(ref);
      throw new Failure('unavailable', `${server.session.server.name} does not announce changes to this resource.`);
    }
    // The version with which the first change can be compared.
    await server.reader.read(uri, { interactive: false }).catch(() => undefined);
  }

  stop(ref: ResourceRef): void {
    this.#remove(refKey(ref));
  }

  dispose(): void {
    for (const each of [...this.#listeners, ...[...this.#entries.values()].map(({ watch }) => watch)]) each.dispose();
  }

  #remove(key: string): void {
    const entry = this.#entries.get(key);
    this.#entries.delete(key);
    entry?.watch.dispose();
    if (entry) this.#changed.fire(entry.server);
  }

  #mark(ref: ResourceRef, hasChanged: boolean): void {
    const entry = this.#entries.get(refKey(ref));
    if (!entry || entry.hasChanged === hasChanged) return;
    entry.hasChanged = hasChanged;
    this.#changed.fire(entry.server);
  }
}
