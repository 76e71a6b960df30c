import { type Disposable, Emitter } from '../base/emitter';
import { refKey, type ResourceRef } from '../base/resource';
import type { Bookmarks } from './bookmarks';
import type { Registry } from './registry';
import type { Server } from './server';
import type { UriSecrets } from './stored-ref';
import type { Liveness, Watch } from './watch';

interface Followed {
  readonly server: Server;
  readonly watch: Watch;
  hasChanged: boolean;
}

/** Subscribes to each pin while its server is connected, and knows whether it has changed since it was last read. It starts no server. */
export class FollowedPins implements Disposable {
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  readonly #followed = new Map<string, Followed>();
  readonly #listeners: Disposable[];
  #isDisposed = false;

  constructor(
    private readonly registry: Registry,
    private readonly bookmarks: Bookmarks,
    private readonly uriSecrets: UriSecrets,
    onError: (error: unknown) => void,
  ) {
    const follow = (): void => void this.#follow().catch(onError);
    this.#listeners = [
      registry.onResourceEvent(({ type, ref }) => type === 'read' && this.#mark(ref, false)),
      registry.onDidChange((server) => server ?? follow()),
      bookmarks.pins.onDidChange(follow),
    ];
  }

  get changedCount(): number {
    return [...this.#followed.values()].filter(({ hasChanged }) => hasChanged).length;
  }

  statusOf(ref: ResourceRef): Liveness | 'changed' {
    const followed = this.#followed.get(refKey(ref));
    return followed?.hasChanged ? 'changed' : (followed?.watch.liveness ?? 'off');
  }

  dispose(): void {
    this.#isDisposed = true;
    for (const listener of this.#listeners) listener.dispose();
    for (const { watch } of this.#followed.values()) watch.dispose();
  }

  async #follow(): Promise<void> {
    await this.uriSecrets.settled();
    if (this.#isDisposed) return;
    const pinned = new Map<string, { server: Server; uri: string }>();
    for (const { ref } of this.bookmarks.pins.items) {
      const server = this.registry.get(ref.server);
      const uri = this.uriSecrets.uriOf(ref);
      if (server && uri !== undefined) pinned.set(refKey({ server: server.key, uri }), { server, uri });
    }
    for (const [key, { server, watch }] of this.#followed) {
      if (pinned.get(key)?.server === server) continue;
      watch.dispose();
      this.#followed.delete(key);
    }
    for (const [key, { server, uri }] of pinned) {
      if (!this.#followed.has(key))
        this.#followed.set(key, { server, watch: this.#watch(server, uri), hasChanged: false });
    }
    this.#changed.fire();
  }

  #watch(server: Server, uri: string): Watch {
    const watch = server.reader.watch(uri, {
      onUpdate: () => this.#mark({ server: server.key, uri }, true),
      onLiveness: () => {
        if (watch.liveness === 'live') void Promise.allSettled([this.#catchUp(server, uri)]);
        this.#changed.fire();
      },
    });
    return watch;
  }

  /** Nobody heard of changes before the subscription. The read also gives the version with which the next is compared. */
  async #catchUp(server: Server, uri: string): Promise<void> {
    const ref = { server: server.key, uri };
    const hadChanged = this.statusOf(ref) === 'changed';
    const [seen] = server.cache.bodies.versionsOf(uri);
    const content = await server.reader.read(uri, { interactive: false, mayRunLookup: false });
    if (hadChanged || (seen && !seen.isSameAs(content))) this.#mark(ref, true);
  }

  #mark(ref: ResourceRef, hasChanged: boolean): void {
    const followed = this.#followed.get(refKey(ref));
    if (!followed || followed.hasChanged === hasChanged) return;
    followed.hasChanged = hasChanged;
    this.#changed.fire();
  }
}
