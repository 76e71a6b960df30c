import { withSharedSecrets } from '../../delivery/redaction';
import type { Disposable } from '../../base/emitter';
import { cancelled, Failure, toFailure } from '../../base/failure';
import { labelOf } from '../../base/resource';
import type { Span } from '../../base/span';
import { formatBytes } from '../../base/wording';
import type { IndexedText } from './passage-index';
import { keyOfSearchable, type Searchable } from '../scope';
import { type ResourceTexts, textsOf } from '../scope-walk';
import { maskUri } from '../../secrets/mask';
import type { ServerCache } from '../../servers/server-cache';
import type { IndexClient } from './index-client';
import type { Gatherer } from '../../delivery/gather';
import type { RunJob } from '../../base/jobs';
import type { ResourceEvent } from '../../servers/reading/reader';

/** Most servers give no `ttlMs`, or 0. A small one is then read for each question, but a large one would keep each waiting. */
const WITHOUT_TTL = { largeFrom: 26, keptMs: 5 * 60_000 };
const LONGEST_NAME = 300;

/** Who asks. An agent's questions run over other texts, which hold nothing that an agent may not read. */
export type Asker = 'user' | 'agent';

/** What is known of one resource. The index has its text under this id. */
interface Holding {
  readonly id: number;
  readonly resource: Searchable;
  readonly asker: Asker;
  readAt: number;
  freshUntil: number;
  /** As the server last gave it. */
  ttlMs?: number | undefined;
  isIndexed: boolean;
  /** How many are under way. */
  updates: number;
  /** The update with what another part of the extension has read. */
  catchingUp?: Promise<unknown> | undefined;
  /** How often the server has said, or it has to be assumed, that the resource changed. */
  changes: number;
  /** Why none of it can be searched, or else why some of its items cannot. */
  outcome: Failure | readonly Failure[];
}

interface ServerHoldings {
  /** A resource has one for each asker and each choice of its sections. */
  readonly byUri: Map<string, Holding[]>;
  readonly listeners: readonly Disposable[];
}

type Read = () => Promise<ResourceTexts>;

export interface Indexed {
  readonly id: number;
  readonly readAt: number;
  readonly failures: readonly Failure[];
}

/** Of the same length, so that lines and offsets are those of the real text. */
function blanked(text: string, spans: readonly Span[]): string {
  let result = '';
  for (const { start, end } of spans) {
    result += text.slice(result.length, start) + text.slice(start, end).replace(/[^\r\n]/g, ' ');
  }
  return result + text.slice(result.length);
}

/** A name is only ranked by, and never shown. So only an agent, which could confirm a guess, goes without its secrets. */
function nameOf({ server, uri }: Searchable, asker: Asker): string {
  const entry = server.lists.catalog.resources.find(uri);
  const name = `${entry ? labelOf(entry) : ''} ${maskUri(uri).replace(/^[^/]*\/\/|\.\w+$/g, '')}`;
  return (asker === 'agent' ? server.session.mask(name) : name).slice(0, LONGEST_NAME);
}

function userTexts({ texts }: ResourceTexts): IndexedText[] {
  return texts.map(({ item, form, spans }) => ({
    item,
    spans,
    text: form.text,
    format: form.format,
  }));
}

function allOf({ byUri }: ServerHoldings): Holding[] {
  return [...byUri.values()].flat();
}

function expire(holding: Holding): void {
  holding.changes++;
  holding.freshUntil = 0;
}

interface Parts {
  readonly index: IndexClient;
  readonly gatherer: Gatherer;
  readonly runJob: RunJob;
  /** Whether a search that is open needs this id. */
  readonly isInUse: (id: number) => boolean;
  readonly onError: (error: unknown) => void;
}

/** Keeps the index true to the servers: it follows every read, announced changes, `ttlMs` and credentials. */
export class Indexer {
  readonly #byCache = new Map<ServerCache, ServerHoldings>();
  #lastId = 0;
  #evictions = 0;

  constructor(private readonly parts: Parts) {
    parts.index.onDidEmpty(() => {
      for (const cache of this.#byCache.keys()) this.#forget(cache);
    });
  }

  get isEmpty(): boolean {
    return this.#byCache.size === 0;
  }

  /** Reads the resource unless what the index has of it is fresh. */
  async ensure(resource: Searchable, asker: Asker, read: Read, signal: AbortSignal): Promise<Indexed> {
    const holding = this.#holdingOf(resource, asker);
    if (holding.catchingUp) await holding.catchingUp;
    const { id, readAt, freshUntil, outcome } = holding;
    if (Date.now() >= freshUntil) return this.#update(holding, read, signal);
    if (outcome instanceof Error) throw outcome;
    return { id, readAt, failures: outcome };
  }

  update(resource: Searchable, asker: Asker, read: Read, signal: AbortSignal): Promise<Indexed> {
    return this.#update(this.#holdingOf(resource, asker), read, signal);
  }

  /** What a server gave with `ttlMs: 0` is read again by the next search for it. */
  expireUncacheable(): void {
    for (const holding of this.#holdings()) if (holding.ttlMs === 0 && holding.asker === 'user') expire(holding);
  }

  async #update(holding: Holding, read: Read, signal: AbortSignal): Promise<Indexed> {
    const { id, changes, resource, asker } = holding;
    const { cache } = resource.server;
    const settle = (outcome: Holding['outcome']): void => {
      const isLarge = cache.catalog.resources.entries.length >= WITHOUT_TTL.largeFrom;
      const assumed = isLarge && !holding.ttlMs ? WITHOUT_TTL.keptMs : 0;
      const lifetime = cache.bodies.remainingMs(resource.uri) || assumed;
      holding.outcome = outcome;
      holding.freshUntil = holding.changes === changes ? Date.now() + lifetime : 0;
    };
    holding.updates++;
    try {
      const result = await read();
      const texts = asker === 'agent' ? await this.#agentTexts(resource, result, signal) : userTexts(result);
      if (!this.#byCache.get(cache)?.byUri.get(resource.uri)?.includes(holding)) throw cancelled();
      // On its way in, it must not be taken for unused.
      holding.isIndexed = false;
      await this.#put(id, nameOf(resource, asker), texts);
      holding.isIndexed = true;
      holding.readAt = result.content.origin.readAt;
      settle(result.failures);
      return { id, readAt: holding.readAt, failures: result.failures };
    } catch (error) {
      const failure = toFailure(error);
      if (failure.kind !== 'cancelled' && failure.kind !== 'unavailable') settle(failure);
      throw failure;
    } finally {
      holding.updates--;
    }
  }

  /** Takes in what a preview, an attachment or another search has read. */
  #catchUp(holding: Holding, event: ResourceEvent): void {
    if (event.type === 'read') holding.ttlMs = event.ttlMs;
    // That is the index's own read.
    if (holding.updates > 0 && !holding.catchingUp) return;
    // What is stale will be read anyway, and an open search may be taking ranges from the text that it has.
    const mayReplace = Date.now() < holding.freshUntil && !holding.catchingUp && !this.parts.isInUse(holding.id);
    if (event.type !== 'read' || !mayReplace) {
      expire(holding);
      return;
    }
    const { signal } = new AbortController();
    const read = (): Promise<ResourceTexts> => textsOf(holding.resource, event.content, this.parts.runJob, signal);
    holding.catchingUp = this.#update(holding, read, signal)
      .catch(() => expire(holding))
      .finally(() => (holding.catchingUp = undefined));
  }

  /**
   * Secrets and withheld items are left out before anything is ranked. Were they only taken out of the results, the
   * order of those would still confirm a guess.
   */
  async #agentTexts(
    { server, uri }: Searchable,
    { content, texts }: ResourceTexts,
    signal: AbortSignal,
  ): Promise<IndexedText[]> {
    const plain = await this.parts.gatherer.excerptsOf(
      { server, uri, content, mayRunLookup: false },
      { mayAsk: false, signal },
    );
    const excerpts = await withSharedSecrets(plain, server.session.secrets, signal);
    return texts.flatMap(({ item, spans, form }) => {
      const prepared = excerpts[item]?.item;
      if (prepared?.form.type !== 'text' || prepared.doubts.length > 0) return [];
      return { item, spans, text: blanked(prepared.text, prepared.secrets), format: form.format };
    });
  }

  async #put(id: number, name: string, texts: readonly IndexedText[]): Promise<void> {
    const evictions = this.#evictions;
    if (await this.parts.index.call('put', id, { name, texts })) return;
    this.#evictUnused();
    // Another text that was refused just before may have made the room.
    if (this.#evictions > evictions && (await this.parts.index.call('put', id, { name, texts }))) return;
    const limit = formatBytes(this.parts.index.mostBytes);
    throw new Failure('too-large', `The index has no room for it in its ${limit}. Search a folder or a set.`);
  }

  #evictUnused(): void {
    const unused = this.#holdings().filter(({ id, isIndexed }) => isIndexed && !this.parts.isInUse(id));
    for (const holding of unused) Object.assign(holding, { isIndexed: false, freshUntil: 0 });
    this.#remove(unused);
    this.#evictions += unused.length;
  }

  #holdings(): Holding[] {
    return [...this.#byCache.values()].flatMap(allOf);
  }

  #holdingOf(resource: Searchable, asker: Asker): Holding {
    const { byUri } = this.#byCache.get(resource.server.cache) ?? this.#follow(resource);
    const known = byUri.get(resource.uri) ?? [];
    const key = keyOfSearchable(resource);
    const same = known.find((each) => each.asker === asker && keyOfSearchable(each.resource) === key);
    if (same) return same;
    const id = ++this.#lastId;
    const holding = {
      id,
      resource,
      asker,
      readAt: 0,
      freshUntil: 0,
      isIndexed: false,
      updates: 0,
      changes: 0,
      outcome: [],
    };
    byUri.set(resource.uri, [...known, holding]);
    return holding;
  }

  #follow({ server: { cache, session, reader } }: Searchable): ServerHoldings {
    const byUri = new Map<string, Holding[]>();
    const drop = (): void => {
      this.#forget(cache);
      this.#remove(allOf(holdings));
    };
    const listeners = [
      cache.own(drop),
      cache.bodies.onDidExpire((isAffected) => {
        for (const [uri, ofUri] of byUri) if (isAffected(uri)) ofUri.forEach(expire);
      }),
      reader.onResourceEvent((event) => {
        for (const holding of byUri.get(event.ref.uri) ?? []) this.#catchUp(holding, event);
      }),
      session.onDidChange(() => session.state === 'stopped' && drop()),
    ];
    const holdings = { byUri, listeners };
    this.#byCache.set(cache, holdings);
    return holdings;
  }

  #forget(cache: ServerCache): void {
    for (const listener of this.#byCache.get(cache)?.listeners ?? []) listener.dispose();
    this.#byCache.delete(cache);
  }

  #remove(holdings: readonly Holding[]): void {
    const ids = holdings.map(({ id }) => id);
    if (this.isEmpty) this.parts.index.dispose();
    else if (ids.length > 0) this.parts.index.call('remove', ids).catch(this.parts.onError);
  }
}
