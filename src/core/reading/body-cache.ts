import { LRUCache } from 'lru-cache';
import type { ValidatedContent } from '../content/validated-content';
import { Emitter } from '../model/emitter';
import { refKey, type ResourceRef } from '../model/resource';

const MB = 1 << 20;
const CACHE = { bytes: 64 * MB, longestMs: 24 * 3600_000 };
const HISTORY = { bytes: 32 * MB, bytesPerResource: 16 * MB, versions: 10 };
const ITEM_OVERHEAD = 512;

function weightOf(content: ValidatedContent): number {
  const held = content.items.reduce((sum, item) => sum + (item.kind === 'text' && item.bytes ? 2 : 1) * item.size, 0);
  return held + (content.items.length + 1) * ITEM_OVERHEAD;
}

/** The bodies that are kept, for all servers together: in memory only, and bounded in bytes. */
export class BodyCache {
  readonly #read = new Emitter<ValidatedContent>();
  readonly #announced = new Emitter<ResourceRef>();
  readonly onDidRead = this.#read.event;
  /** A server said that this resource changed. */
  readonly onDidAnnounce = this.#announced.event;
  readonly #fresh = new LRUCache<string, ValidatedContent>({
    maxSize: CACHE.bytes,
    sizeCalculation: weightOf,
    ttl: CACHE.longestMs,
    ttlAutopurge: true,
    ttlResolution: 0,
  });
  /** The newest first. */
  readonly #versions = new LRUCache<string, readonly ValidatedContent[]>({
    maxSize: HISTORY.bytes,
    sizeCalculation: (versions) => versions.reduce((sum, version) => sum + weightOf(version), 1),
  });

  fresh(ref: ResourceRef): ValidatedContent | undefined {
    return this.#fresh.get(refKey(ref));
  }

  /** The different versions that were read before this one, the newest first. */
  before(content: ValidatedContent): readonly ValidatedContent[] {
    const versions = this.#versions.get(refKey(content.ref)) ?? [];
    const earlier = versions.filter(({ origin }) => origin.readAt <= content.origin.readAt);
    return earlier[0]?.isSameAs(content) ? earlier.slice(1) : earlier;
  }

  /** A result that answers shaped is for the one who answered, once. */
  remember(content: ValidatedContent, ttlMs: number): void {
    const key = refKey(content.ref);
    this.#fresh.delete(key);
    if (content.origin.way !== 'read') return;
    // To the cache, a time of zero means for ever.
    if (ttlMs >= 1) this.#fresh.set(key, content, { ttl: Math.floor(Math.min(ttlMs, CACHE.longestMs)) });
    const versions = this.#versions.get(key) ?? [];
    if (!versions[0]?.isSameAs(content)) {
      let room = HISTORY.bytesPerResource;
      const fits = (version: ValidatedContent): boolean => (room -= weightOf(version)) >= 0;
      this.#versions.set(key, [content, ...versions].slice(0, HISTORY.versions).filter(fits));
    }
    this.#read.fire(content);
  }

  announce(ref: ResourceRef): void {
    this.#announced.fire(ref);
  }

  /** Drops cached bodies, and leaves the earlier versions. */
  expire(isAffected: (ref: ResourceRef) => boolean): void {
    for (const [key, { ref }] of [...this.#fresh.entries()]) if (isAffected(ref)) this.#fresh.delete(key);
  }

  forget(server: string): void {
    this.expire((ref) => ref.server === server);
    const prefix = refKey({ server, uri: '' });
    for (const key of [...this.#versions.keys()]) if (key.startsWith(prefix)) this.#versions.delete(key);
  }
}
