import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import type { Disposable } from '../../base/emitter';
import { cancelled, Failure, isFailure, toFailure } from '../../base/failure';
import type { RunJob } from '../../base/jobs';
import { SharedWork } from '../../base/shared-work';
import { formatBytes } from '../../base/wording';
import type { ValidatedContent } from '../../content/validated-content';
import type { Gatherer } from '../../delivery/gather';
import { urisIn } from '../../servers/reading/body-cache';
import type { ResourceEvent } from '../../servers/reading/reader';
import type { ServerCache } from '../../servers/server-cache';
import { keyOfSearchable, type Searchable } from '../scope';
import type { IndexClient } from './index-client';
import type { IndexedResource } from './passage-index';
import { type Asker, nameOf, readToSearch, textsForAgents, textsOf, versionOf, weightOf } from './resource-texts';

export const READS_AT_ONCE = 4;
/** Reading runs ahead of indexing by this much, so that the server and the threads all have work. */
const BACKLOG_BYTES = 4 << 20;
/** What took this long to read is kept, since a search cannot read it once more to quote from it. */
const SLOW = { fromMs: 1000, keptBytes: 32 << 20 };

/** What is known of one resource. The index has its text under this id. */
export interface Entry {
  readonly id: number;
  readonly resource: Searchable;
  readonly asker: Asker;
  readonly source: Source;
  /** Of the content whose text the index has. */
  version?: string | undefined;
  /** When that content was last seen, by the calendar. */
  readAt: number;
  /** When the last attempt ended, by `performance.now()`. */
  triedAt: number;
  /** How often it is known to have changed, and how often it had when the last attempt began. */
  changes: number;
  changesSeen: number;
  /** Until when the last read holds, by `performance.now()`. Without a lifetime, that is before `triedAt`. */
  freshUntil: number;
  /** It has used up the patience of a search. */
  isLate: boolean;
  /** Why the last attempt gave no text at all. */
  failure?: Failure | undefined;
  /** Why some of its items are not in the index. */
  failedItems: readonly Failure[];
  /** The reads of the index's own that are under way. */
  readers: number;
  update?: SharedWork<void> | undefined;
}

/** The entries of one server under one set of credentials, and its slots for reading. */
export class Source {
  /** A resource has one for each asker and each choice of its sections. */
  readonly byUri = new Map<string, Entry[]>();
  readonly slots = pLimit(READS_AT_ONCE);
  listeners: readonly Disposable[] = [];
  backlogBytes = 0;
  /** When a read last succeeded, by `performance.now()`. */
  answeredAt = -Infinity;
  isDropped = false;

  constructor(readonly cache: ServerCache) {}

  get entries(): Entry[] {
    return [...this.byUri.values()].flat();
  }
}

export class IndexIsFull extends Failure {}

export function isSearchable({ version, failure }: Entry): boolean {
  return version !== undefined && !failure;
}

/** It was never read, or has changed since. */
export function isOutdated({ changes, changesSeen }: Entry): boolean {
  return changesSeen < changes;
}

export function isFresh(entry: Entry, now: number): boolean {
  return !isOutdated(entry) && now < entry.freshUntil;
}

interface Parts {
  readonly index: IndexClient;
  readonly gatherer: Gatherer;
  readonly runJob: RunJob;
  /** The entries that an open search needs. */
  readonly inUse: () => ReadonlySet<Entry>;
  readonly onError: (error: unknown) => void;
}

/** Fills the index, and knows which of its texts have changed. A text is indexed again only when its hash is new. */
export class Indexer {
  readonly #sources = new Map<ServerCache, Source>();
  readonly #slow = new LRUCache<Entry, ValidatedContent>({
    maxSize: SLOW.keptBytes,
    sizeCalculation: ({ size }) => 2 * size + 1,
  });
  #lastId = 0;
  #evictions = 0;

  constructor(private readonly parts: Parts) {
    parts.index.onDidEmpty(() => {
      for (const source of this.#sources.values()) this.#forget(source);
    });
  }

  get isEmpty(): boolean {
    return this.#sources.size === 0;
  }

  entryOf(resource: Searchable, asker: Asker): Entry {
    const source = this.#sources.get(resource.server.cache) ?? this.#follow(resource);
    const known = source.byUri.get(resource.uri) ?? [];
    const key = keyOfSearchable(resource);
    // A passage goes out with the note of its entry's resource.
    const isSame = (other: Searchable): boolean => keyOfSearchable(other) === key && other.note === resource.note;
    const same = known.find((each) => each.asker === asker && isSame(each.resource));
    if (same) return same;
    const unread = { readAt: 0, triedAt: -Infinity, changes: 1, changesSeen: 0, freshUntil: -Infinity, isLate: false };
    const entry = { id: ++this.#lastId, resource, asker, source, ...unread, failedItems: [], readers: 0 };
    source.byUri.set(resource.uri, [...known, entry]);
    return entry;
  }

  /** Reads it in its server's turn, or joins that read. A failure stays on the entry, and only a cancellation rejects. */
  update(entry: Entry, signal: AbortSignal): Promise<void> {
    if (!entry.update || entry.update.isCancelled) {
      const update: SharedWork<void> = new SharedWork(async (cancel) => {
        try {
          await this.#updateInTurn(entry, cancel);
        } catch (error) {
          if (cancel.aborted || isFailure(error, 'cancelled')) throw cancelled();
        } finally {
          if (entry.update === update) entry.update = undefined;
        }
      });
      entry.update = update;
    }
    return entry.update.join(signal);
  }

  /** The resource as it is now, which the index then has too. It waits for no slot. */
  reread(entry: Entry, signal: AbortSignal): Promise<ValidatedContent> {
    return this.#read(entry, signal, false);
  }

  /** The last content of a resource that is slow to read. */
  kept(entry: Entry): ValidatedContent | undefined {
    return this.#slow.get(entry);
  }

  /** The slot is free again when the content has come, unless too much is waiting to be indexed. */
  async #updateInTurn(entry: Entry, signal: AbortSignal): Promise<void> {
    const { source } = entry;
    const freeSlot = await new Promise<() => void>((onTurn) => void source.slots(() => new Promise<void>(onTurn)));
    let bytes = 0;
    try {
      await this.#read(entry, signal, true, (length) => {
        bytes = length;
        source.backlogBytes += bytes;
        if (source.backlogBytes <= BACKLOG_BYTES) freeSlot();
      });
    } finally {
      source.backlogBytes -= bytes;
      freeSlot();
    }
  }

  /** `onRead` hears how much text now waits to be indexed. */
  async #read(
    entry: Entry,
    signal: AbortSignal,
    isUnseen: boolean,
    onRead?: (length: number) => void,
  ): Promise<ValidatedContent> {
    const { resource, asker, source } = entry;
    const { gatherer, runJob } = this.parts;
    if (signal.aborted || source.isDropped) throw cancelled();
    const startedAt = performance.now();
    const changesSeen = entry.changes;
    const settle = (failure: Failure | undefined): void => {
      const freshUntil = source.cache.bodies.freshUntil(resource.uri);
      Object.assign(entry, { failure, changesSeen, freshUntil, triedAt: performance.now() });
    };
    entry.readers++;
    try {
      const content = await readToSearch(resource, signal, isUnseen);
      source.answeredAt = performance.now();
      const isSlow = source.answeredAt - startedAt >= SLOW.fromMs;
      entry.isLate &&= isSlow;
      const version = await versionOf(content);
      if (version !== entry.version) {
        const all = await textsOf(resource, content, runJob, signal);
        onRead?.(all.texts.reduce((sum, { text }) => sum + text.length, content.size));
        const open = asker === 'agent' ? await textsForAgents(resource, content, all, { gatherer, signal }) : all;
        await this.#put(entry, {
          version,
          name: nameOf(resource, asker),
          weight: weightOf(resource),
          texts: open.texts,
        });
        entry.failedItems = open.failures;
      }
      this.#slow.set(entry, isSlow ? content : undefined);
      entry.readAt = content.origin.readAt;
      settle(undefined);
      return content;
    } catch (error) {
      const failure = toFailure(error);
      if (failure.kind !== 'cancelled') settle(failure);
      entry.isLate ||= failure.kind === 'timeout';
      throw failure;
    } finally {
      entry.readers--;
    }
  }

  async #put(entry: Entry, resource: IndexedResource): Promise<void> {
    const { index } = this.parts;
    const put = (): Promise<boolean> => {
      if (entry.source.isDropped) throw cancelled();
      entry.version = resource.version;
      return index.call('put', entry.id, resource);
    };
    const evictions = this.#evictions;
    if (await put()) return;
    this.#evictUnused();
    // Another text that was refused just before may have made the room.
    if (this.#evictions > evictions && (await put())) return;
    entry.version = undefined;
    const room = formatBytes(index.mostBytes);
    throw new IndexIsFull('too-large', `The index has no room for it in its ${room}. Search a folder or a set.`);
  }

  #evictUnused(): void {
    const inUse = this.parts.inUse();
    const all = [...this.#sources.values()].flatMap(({ entries }) => entries);
    const unused = all.filter((entry) => entry.version !== undefined && !inUse.has(entry));
    this.#remove(unused);
    this.#evictions += unused.length;
  }

  /** Learns from what a preview, an attachment or another search has read. */
  async #hear(entry: Entry, event: ResourceEvent): Promise<void> {
    if (event.type !== 'announced' && entry.readers > 0) return;
    if (event.type !== 'read' || (await versionOf(event.content)) !== entry.version) entry.changes++;
    else entry.readAt = event.content.origin.readAt;
    entry.freshUntil = entry.source.cache.bodies.freshUntil(entry.resource.uri);
  }

  #follow({ server: { cache, session, reader } }: Searchable): Source {
    const source = new Source(cache);
    const drop = (): void => {
      this.#forget(source);
      if (this.isEmpty) this.parts.index.dispose();
    };
    source.listeners = [
      cache.own(drop),
      cache.bodies.onDidExpire((affected) => {
        for (const uri of urisIn(source.byUri, affected)) {
          for (const entry of source.byUri.get(uri) ?? []) entry.changes++;
        }
      }),
      reader.onResourceEvent((event) => {
        for (const entry of source.byUri.get(event.ref.uri) ?? []) void this.#hear(entry, event);
      }),
      session.onDidChange(() => session.state === 'stopped' && drop()),
    ];
    this.#sources.set(cache, source);
    return source;
  }

  #forget(source: Source): void {
    source.isDropped = true;
    for (const listener of source.listeners) listener.dispose();
    this.#sources.delete(source.cache);
    this.#remove(source.entries);
  }

  #remove(entries: readonly Entry[]): void {
    for (const entry of entries) {
      entry.version = undefined;
      entry.changes++;
      this.#slow.delete(entry);
    }
    const { index, onError } = this.parts;
    const ids = entries.map(({ id }) => id);
    if (index.isRunning && !this.isEmpty && ids.length > 0) index.call('remove', ids).catch(onError);
  }
}
