import { setTimeout as sleep } from 'node:timers/promises';
import { deferred } from '../base/signals';
import { throttle } from '../base/throttle';
import type { Catalog } from './catalog/catalog';
import type { Connection, SourceChange } from '../base/connection';
import { Emitter } from '../base/emitter';
import { cancelled } from '../base/failure';
import type { ResourceEntry } from '../base/resource';
import type { ServerCache } from './server-cache';
import type { Intent, Session } from './session';
import { Watch } from './watch';

const RELOAD_REST_MS = 500;
const RELIST_PATIENCE_MS = 1000;
const ANY_CHANGE: SourceChange = { uri: '', isFolder: true, isListChanged: true };

/** Keeps a server's catalog up to date for as long as it is connected, once anything has asked for it. */
export class Lists {
  readonly #announced = new Emitter<SourceChange>();
  /** The source said that something changed. Where it does not say what, anything may have. */
  readonly onDidAnnounce = this.#announced.event;
  #watch: Watch | undefined;
  #relisting: Promise<unknown> | undefined;
  /** The connection on which the lists were last asked for. */
  #listedOn: Connection | undefined;

  constructor(
    private readonly session: Session,
    private readonly cache: () => ServerCache,
  ) {
    session.onDidChange(() => {
      if (session.state === 'stopped') this.#clear();
      else if (session.state !== 'connected') this.catalog.markStale();
      else if (this.#watch) this.#relisting = this.loadQuietly({ interactive: false });
    });
  }

  get catalog(): Catalog {
    return this.cache().catalog;
  }

  /** Whether the server would say so if its resources changed. */
  get isLive(): boolean {
    return this.#watch?.liveness === 'live' && !this.#watch.subscription?.missesResources;
  }

  /** Whether the source would say so if this resource's content changed, though nobody has subscribed to it. */
  followsContent(uri: string): boolean {
    const isAnnounced = this.isLive && this.#watch?.subscription?.announcesUpdates === true;
    return isAnnounced && this.catalog.resources.find(uri) !== undefined;
  }

  /** The lists and all that was read are asked for again when they are next needed. */
  expire(): void {
    this.catalog.markStale();
    this.#announced.fire(ANY_CHANGE);
  }

  /** Known to list none, so that a question has nothing to look through. */
  get hasNoResources(): boolean {
    const { isLoaded, resources, remembered } = this.catalog;
    if (isLoaded) return resources.isComplete && resources.entries.length === 0;
    // A list with nothing at all may be from a release that did not look behind tools.
    return remembered?.isComplete === true && remembered.resources.length === 0 && remembered.templates.length > 0;
  }

  /** Walks the lists unless they are fresh. Fails only where there is nothing to show. */
  async load(intent: Intent & { readonly refresh?: boolean }): Promise<Catalog> {
    const { session } = this;
    if (intent.refresh) this.expire();
    return session.use(intent, async (connection) => {
      // Connecting may have brought new credentials, and with them a new catalog.
      const { catalog } = this;
      if (catalog.isFresh) return catalog;
      this.#watch ??= this.#startWatching();
      await this.#watch.settled();
      if (session.connection !== connection) throw session.failure ?? cancelled();
      this.#listedOn = connection;
      await catalog.load(connection, intent.signal, session.secrets);
      const { resources, templates, skills } = catalog;
      if (resources.failure && templates.entries.length + skills.entries.length === 0) throw resources.failure;
      return catalog;
    });
  }

  /** As `load`, but the lists of a server that announces changes hold until it does. */
  async current(intent: Intent): Promise<Catalog> {
    const { catalog } = this;
    return this.isLive && catalog.isUnchanged && catalog.resources.isComplete ? catalog : this.load(intent);
  }

  /** For when nobody waits for the result. A failure stays on the session or the catalog, and shows on the server's row. */
  async loadQuietly(intent: Intent): Promise<void> {
    await Promise.allSettled([this.load(intent)]);
  }

  /** For looking a URI or a template up: any version of the lists will do, and a failure to list stops nothing. */
  async known(uri: string, intent: Intent): Promise<Catalog> {
    await this.session.connect(intent);
    const isListed = (): boolean =>
      (this.catalog.resources.find(uri) ?? this.catalog.templates.find(uri)) !== undefined;
    if (this.catalog.isLoaded || isListed()) return this.catalog;
    // The rest of a long list goes on without the caller.
    const listed = deferred();
    const listener = this.catalog.onDidChange(() => isListed() && listed.resolve());
    await Promise.race([listed.promise, this.loadQuietly(intent)]);
    listener.dispose();
    return this.catalog;
  }

  /** What the list says of a URI. A restarted server may say otherwise, so its new list gets a moment to arrive. */
  async entryOf(uri: string): Promise<ResourceEntry | undefined> {
    if (this.#relisting) await Promise.race([this.#relisting, sleep(RELIST_PATIENCE_MS, undefined, { ref: false })]);
    this.#relisting = undefined;
    return this.catalog.resources.find(uri);
  }

  #startWatching(): Watch {
    const reload = throttle(RELOAD_REST_MS, async () => {
      if (this.session.connection && this.#watch) await this.loadQuietly({ interactive: false });
    });
    const onChange = (change = ANY_CHANGE): void => {
      if (change.isListChanged) this.catalog.markStale();
      this.#announced.fire(change);
      if (change.isListChanged) reload();
    };
    return new Watch(this.session, {
      subscribe: (connection) => connection.watchLists(onChange),
      keepsAlive: false,
      onLiveness: () => {
        // A subscription that begins after the lists were asked for leaves a gap.
        if (this.#watch?.liveness === 'live' && this.#listedOn === this.session.connection) onChange();
      },
    });
  }

  #clear(): void {
    this.#watch?.dispose();
    this.#watch = undefined;
    this.#listedOn = undefined;
    this.catalog.clear();
  }
}
