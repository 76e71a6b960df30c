import { withSharedSecrets } from '../../delivery/redaction';
import type { Disposable } from '../../base/emitter';
import { cancelled, Failure, toFailure } from '../../base/failure';
import { labelOf } from '../../base/resource';
import type { Span } from '../../base/span';
import { formatBytes } from '../../base/wording';
import type { IndexedText } from './passage-index';
import { keyOfPlace, type Searchable } from '../scope';
import type { PlaceRead } from '../scope-walk';
import { maskUri } from '../../secrets/mask';
import type { ServerCache } from '../../servers/server-cache';
import type { IndexClient } from './index-client';
import type { Gatherer } from '../../delivery/gather';

/** Most servers give no `ttlMs`. A small one is then read for each question, but a large one would keep each waiting. */
const WITHOUT_TTL = { largeFrom: 26, keptMs: 5 * 60_000 };
const LONGEST_NAME = 300;

/** Who asks. An agent's questions run over other texts, which hold nothing that an agent may not read. */
export type Asker = 'user' | 'agent';

/** What is known of one place. The index has its text under this id. */
interface Holding {
  readonly id: number;
  readonly uri: string;
  freshUntil: number;
  isIndexed: boolean;
  /** How often the server has said, or it has to be assumed, that the resource changed. */
  changes: number;
  /** Why none of it can be searched, or else why some of its items cannot. */
  outcome: Failure | readonly Failure[];
}

interface ServerEntries {
  readonly byPlace: Readonly<Record<Asker, Map<string, Holding>>>;
  readonly listeners: readonly Disposable[];
}

export interface Indexed {
  readonly id: number;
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

function userTexts({ texts }: PlaceRead): IndexedText[] {
  return texts.map(({ item, form, spans }) => ({
    item,
    spans,
    text: form.text,
    isMarkdown: form.format === 'markdown',
  }));
}

function allOf({ user, agent }: ServerEntries['byPlace']): Holding[] {
  return [...user.values(), ...agent.values()];
}

/** Keeps the index true to the servers: it follows announced changes, `ttlMs` and credentials. */
export class Indexer {
  readonly #byCache = new Map<ServerCache, ServerEntries>();
  #lastId = 0;
  #evictions = 0;

  /** `isInUse` tells whether a search that is open needs this id. */
  constructor(
    private readonly index: IndexClient,
    private readonly gatherer: Gatherer,
    private readonly isInUse: (id: number) => boolean,
    private readonly onError: (error: unknown) => void,
  ) {
    index.onDidEmpty(() => {
      for (const cache of this.#byCache.keys()) this.#forget(cache);
    });
  }

  get isEmpty(): boolean {
    return this.#byCache.size === 0;
  }

  /** Reads the place unless what the index has of it is fresh. */
  async ensure(place: Searchable, asker: Asker, read: () => Promise<PlaceRead>, signal: AbortSignal): Promise<Indexed> {
    const { id, freshUntil, outcome } = this.#entryOf(place, asker);
    if (Date.now() >= freshUntil) return this.update(place, asker, read, signal);
    if (outcome instanceof Error) throw outcome;
    return { id, failures: outcome };
  }

  async update(place: Searchable, asker: Asker, read: () => Promise<PlaceRead>, signal: AbortSignal): Promise<Indexed> {
    const { server, uri } = place;
    const { cache } = server;
    const entry = this.#entryOf(place, asker);
    const { id, changes } = entry;
    const settle = (outcome: Holding['outcome']): void => {
      const isLarge = cache.catalog.resources.entries.length >= WITHOUT_TTL.largeFrom;
      const lifetime = cache.bodies.remainingMs(uri) || (isLarge ? WITHOUT_TTL.keptMs : 0);
      entry.outcome = outcome;
      entry.freshUntil = entry.changes === changes ? Date.now() + lifetime : 0;
    };
    try {
      const result = await read();
      const texts = asker === 'agent' ? await this.#agentTexts(place, result, signal) : userTexts(result);
      if (this.#byCache.get(cache)?.byPlace[asker].get(keyOfPlace(place)) !== entry) throw cancelled();
      // On its way in, it must not be taken for unused.
      entry.isIndexed = false;
      await this.#put(id, nameOf(place, asker), texts);
      entry.isIndexed = true;
      settle(result.failures);
      return { id, failures: result.failures };
    } catch (error) {
      const failure = toFailure(error);
      if (failure.kind !== 'cancelled' && failure.kind !== 'unavailable') settle(failure);
      throw failure;
    }
  }

  /**
   * Secrets and withheld items are left out before anything is ranked. Were they only taken out of the results, the
   * order of those would still confirm a guess.
   */
  async #agentTexts(
    { server, uri }: Searchable,
    { content, texts }: PlaceRead,
    signal: AbortSignal,
  ): Promise<IndexedText[]> {
    const plain = await this.gatherer.excerptsOf({ server, uri, content }, { mayAsk: false, signal });
    const excerpts = await withSharedSecrets(plain, server.session.secrets, signal);
    return texts.flatMap(({ item, spans }) => {
      const prepared = excerpts[item]?.item;
      if (prepared?.form.type !== 'text' || prepared.doubts.length > 0) return [];
      return { item, spans, text: blanked(prepared.text, prepared.secrets), isMarkdown: prepared.form.isMarkdown };
    });
  }

  async #put(id: number, name: string, texts: readonly IndexedText[]): Promise<void> {
    const evictions = this.#evictions;
    if (await this.index.call('put', id, { name, texts })) return;
    this.#evictUnused();
    // Another text that was refused just before may have made the room.
    if (this.#evictions > evictions && (await this.index.call('put', id, { name, texts }))) return;
    const limit = formatBytes(this.index.mostBytes);
    throw new Failure('too-large', `The index has no room for it in its ${limit}. Search a folder or a set.`);
  }

  #evictUnused(): void {
    const entries = [...this.#byCache.values()].flatMap(({ byPlace }) => allOf(byPlace));
    const unused = entries.filter(({ id, isIndexed }) => isIndexed && !this.isInUse(id));
    for (const entry of unused) Object.assign(entry, { isIndexed: false, freshUntil: 0 });
    this.#remove(unused);
    this.#evictions += unused.length;
  }

  #entryOf(place: Searchable, asker: Asker): Holding {
    const { byPlace } = this.#byCache.get(place.server.cache) ?? this.#follow(place);
    const key = keyOfPlace(place);
    const entry = byPlace[asker].get(key) ?? {
      id: ++this.#lastId,
      uri: place.uri,
      freshUntil: 0,
      isIndexed: false,
      changes: 0,
      outcome: [],
    };
    byPlace[asker].set(key, entry);
    return entry;
  }

  #follow({ server: { cache, session } }: Searchable): ServerEntries {
    const byPlace = { user: new Map<string, Holding>(), agent: new Map<string, Holding>() };
    const drop = (): void => {
      this.#forget(cache);
      this.#remove(allOf(byPlace));
    };
    const expire = (isAffected: (uri: string) => boolean): void => {
      for (const entry of allOf(byPlace)) {
        if (!isAffected(entry.uri)) continue;
        entry.changes++;
        entry.freshUntil = 0;
      }
    };
    const listeners = [
      cache.own(drop),
      cache.bodies.onDidExpire(expire),
      session.onDidChange(() => session.state === 'stopped' && drop()),
    ];
    this.#byCache.set(cache, { byPlace, listeners });
    return { byPlace, listeners };
  }

  #forget(cache: ServerCache): void {
    for (const listener of this.#byCache.get(cache)?.listeners ?? []) listener.dispose();
    this.#byCache.delete(cache);
  }

  #remove(entries: readonly Holding[]): void {
    const ids = entries.map(({ id }) => id);
    if (this.isEmpty) this.index.dispose();
    else if (ids.length > 0) this.index.call('remove', ids).catch(this.onError);
  }
}
