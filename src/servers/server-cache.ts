import { Catalog, type ListChanges } from './catalog/catalog';
import { type Disposable, Emitter } from '../base/emitter';
import { BodyCache, type BodyPool } from './reading/body-cache';

/**
 * All that was read from one server under one definition and one set of credentials. When either changes, the server
 * gets a new cache, so nothing in here has to notice. What shows content elsewhere ties its life to this with `own`.
 */
export class ServerCache {
  readonly catalog = new Catalog();
  readonly bodies: BodyCache;
  /** Checked icons as `data:` URIs, by their source. Undefined while one loads, and where it is unfit. */
  readonly icons = new Map<string, string | undefined>();
  /** Of the last restart after an edit, until the server is disconnected. */
  listChanges: ListChanges | undefined;
  readonly #discarded = new Emitter();
  isDiscarded = false;

  constructor(pool: BodyPool) {
    this.bodies = new BodyCache(pool);
  }

  /** Calls `drop` when this cache is discarded, unless the result is disposed first. */
  own(drop: () => void): Disposable {
    if (this.isDiscarded) drop();
    return this.#discarded.event(drop);
  }

  discard(): void {
    this.isDiscarded = true;
    this.catalog.clear();
    this.bodies.clear();
    this.#discarded.fire();
  }
}
