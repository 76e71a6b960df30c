import { type Disposable, Emitter } from '../../base/emitter';
import { Failure } from '../../base/failure';
import { refKey, type ResourceRef } from '../../base/resource';
import type { Registry } from '../registry';
import type { Server } from '../server';
import type { Liveness, Watch } from '../watch';
import { type Store, StoredList } from '../../base/store';
import { type StoredRef, storedRef, type UriSecrets } from '../stored-ref';

interface Entry {
  readonly server: Server;
  readonly watch: Watch;
  readonly ownership: Disposable;
  hasChanged: boolean;
}

/**
 * Subscriptions without a preview. Each says whether its resource has changed since it was last read. They outlive the
 * window, but start no server: after a reload, each waits until its server is connected.
 */
export class Watched implements Disposable {
  readonly #changed = new Emitter<Server>();
  readonly onDidChange = this.#changed.event;
  readonly #entries = new Map<string, Entry>();
  readonly #stored: StoredList<StoredRef>;
  readonly #listeners: Disposable[];
  /** Stored watches whose server has not been seen in this window. Undefined until they are loaded. */
  #unclaimed: readonly StoredRef[] | undefined;

  constructor(
    private readonly registry: Registry,
    store: Store,
    private readonly uriSecrets: UriSecrets,
    private readonly onError: (error: unknown) => void,
  ) {
    this.#stored = new StoredList(store, 'watches', storedRef);
    uriSecrets.follow(this.#stored, (ref) => [ref]);
    this.#listeners = [
      registry.onResourceEvent(({ type, ref }) => {
        if (type === 'read') this.#mark(ref, false);
      }),
      registry.onDidChange((server) => void (server ?? this.#restore().catch(onError))),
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
    const { watch } = this.#entries.get(refKey(ref)) ?? this.#add(server, uri);
    await watch.answered();
    if (watch.liveness === 'off') {
      this.stop(ref);
      throw new Failure('unavailable', `${server.name} does not announce changes to this resource.`);
    }
    const stored = await this.uriSecrets.seal(ref, server.session.maskUri(uri));
    await this.#stored.update((refs) => {
      const others = this.#without(refs, ref);
      return this.#entries.has(refKey(ref)) ? [...others, stored] : others;
    });
    await this.#readFirstVersion(server, uri);
  }

  stop(ref: ResourceRef): void {
    const entry = this.#entries.get(refKey(ref));
    if (!entry) return;
    this.#entries.delete(refKey(ref));
    entry.watch.dispose();
    entry.ownership.dispose();
    this.#changed.fire(entry.server);
    this.#stored.update((refs) => this.#without(refs, ref)).catch(this.onError);
  }

  dispose(): void {
    for (const listener of this.#listeners) listener.dispose();
    for (const { watch } of this.#entries.values()) watch.dispose();
  }

  #without(refs: readonly StoredRef[], { server, uri }: ResourceRef): StoredRef[] {
    const keyOf = (stored: StoredRef): string => this.registry.get(stored.server)?.key ?? stored.server;
    return refs.filter((stored) => keyOf(stored) !== server || this.uriSecrets.uriOf(stored) !== uri);
  }

  async #restore(): Promise<void> {
    await this.uriSecrets.settled();
    const unclaimed: StoredRef[] = [];
    for (const stored of this.#unclaimed ?? this.#stored.items) {
      const server = this.registry.get(stored.server);
      const uri = this.uriSecrets.uriOf(stored);
      if (!server || uri === undefined) unclaimed.push(stored);
      else if (!this.#entries.has(refKey({ server: server.key, uri }))) this.#add(server, uri, true);
    }
    this.#unclaimed = unclaimed;
  }

  #add(server: Server, uri: string, isRestored = false): Entry {
    const ref = { server: server.key, uri };
    let hasBeenLive = false;
    const watch = server.reader.watch(uri, {
      onUpdate: () => this.#mark(ref, true),
      onLiveness: () => {
        if (watch.liveness === 'live') {
          // Nobody knows what happened in the gap.
          if (hasBeenLive) this.#mark(ref, true);
          else if (isRestored) void this.#readFirstVersion(server, uri);
          hasBeenLive = true;
        }
        this.#changed.fire(server);
      },
    });
    const entry = { server, watch, ownership: server.cache.own(() => this.stop(ref)), hasChanged: false };
    this.#entries.set(refKey(ref), entry);
    this.#changed.fire(server);
    return entry;
  }

  /** The version with which the first change can be compared. The watch stands without it. */
  async #readFirstVersion(server: Server, uri: string): Promise<void> {
    await Promise.allSettled([server.reader.read(uri, { interactive: false })]);
  }

  #mark(ref: ResourceRef, hasChanged: boolean): void {
    const entry = this.#entries.get(refKey(ref));
    if (!entry || entry.hasChanged === hasChanged) return;
    entry.hasChanged = hasChanged;
    this.#changed.fire(entry.server);
  }
}
