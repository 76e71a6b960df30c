import { LRUCache } from 'lru-cache';
import type { ValidatedContent } from '../../content/validated-content';
import { Emitter } from '../../base/emitter';

const MB = 1 << 20;
const FRESH = { bytes: 64 * MB, longestMs: 24 * 3600_000 };
const VERSIONS = { bytes: 32 * MB, bytesPerResource: 16 * MB, most: 10 };
const ITEM_OVERHEAD = 512;

/** All that a server can make large counts: the body, and the URIs at two bytes a character. */
function weightOf({ items, ref }: ValidatedContent): number {
  let weight = ITEM_OVERHEAD + 2 * ref.uri.length;
  for (const item of items) {
    const copies = item.kind === 'text' && item.bytes ? 2 : 1;
    weight += ITEM_OVERHEAD + 2 * item.uri.length + copies * item.size;
  }
  return weight;
}

/** The memory that the bodies of all servers share, bounded in bytes. */
export class BodyPool {
  readonly fresh = new LRUCache<string, ValidatedContent>({
    maxSize: FRESH.bytes,
    sizeCalculation: weightOf,
    ttl: FRESH.longestMs,
    ttlAutopurge: true,
    ttlResolution: 0,
  });
  /** The newest first. */
  readonly versions = new LRUCache<string, readonly ValidatedContent[]>({
    maxSize: VERSIONS.bytes,
    sizeCalculation: (versions) => versions.reduce((sum, version) => sum + weightOf(version), 1),
  });
  #owners = 0;

  newPrefix(): string {
    return `${++this.#owners}\n`;
  }
}

/** One server's part of the pool: bodies that are still fresh, and earlier versions. No other cache can reach them. */
export class BodyCache {
  readonly #expired = new Emitter<(uri: string) => boolean>();
  /** What was read from the URIs that pass this test may have changed. */
  readonly onDidExpire = this.#expired.event;
  readonly #prefix: string;

  constructor(private readonly pool: BodyPool) {
    this.#prefix = pool.newPrefix();
  }

  fresh(uri: string): ValidatedContent | undefined {
    return this.pool.fresh.get(this.#prefix + uri);
  }

  /** How long its body stays fresh. Zero where there is none. */
  remainingMs(uri: string): number {
    return Math.max(0, this.pool.fresh.getRemainingTTL(this.#prefix + uri));
  }

  /** The different versions that were read, the newest first. */
  versionsOf(uri: string): readonly ValidatedContent[] {
    return this.pool.versions.get(this.#prefix + uri) ?? [];
  }

  /** The different versions that were read before this one, the newest first. */
  before(content: ValidatedContent): readonly ValidatedContent[] {
    const earlier = this.versionsOf(content.ref.uri).filter(({ origin }) => origin.readAt <= content.origin.readAt);
    return earlier[0]?.isSameAs(content) ? earlier.slice(1) : earlier;
  }

  /** A result that depends on the user's answers to the server's questions is not cached. */
  remember(content: ValidatedContent, ttlMs: number): void {
    const key = this.#prefix + content.ref.uri;
    this.pool.fresh.delete(key);
    // To the pool, a time of zero means for ever.
    if (content.origin.way !== 'read' || ttlMs < 1) return;
    this.pool.fresh.set(key, content, { ttl: Math.floor(Math.min(ttlMs, FRESH.longestMs)) });
  }

  /** For later comparisons. A result that depends on the user's answers is no version of the resource. */
  keepVersion(content: ValidatedContent): void {
    if (content.origin.way !== 'read') return;
    const versions = this.versionsOf(content.ref.uri);
    // The match of a search can be opened long after it was read.
    const newer = versions.filter(({ origin }) => origin.readAt > content.origin.readAt);
    const older = versions.slice(newer.length);
    if (older[0]?.isSameAs(content)) return;
    if (newer.at(-1)?.isSameAs(content)) newer.pop();
    const kept: ValidatedContent[] = [];
    let bytes = 0;
    for (const version of [...newer, content, ...older].slice(0, VERSIONS.most)) {
      bytes += weightOf(version);
      if (bytes <= VERSIONS.bytesPerResource) kept.push(version);
    }
    this.pool.versions.set(this.#prefix + content.ref.uri, kept);
  }

  /** Replaces each kept version of a resource. Fresh bodies go, since those of its folders may hold it too. */
  async revise(uri: string, change: (version: ValidatedContent) => Promise<ValidatedContent>): Promise<void> {
    this.expire(() => true);
    const versions = this.versionsOf(uri);
    const revised = await Promise.all(versions.map(change));
    if (versions === this.versionsOf(uri)) this.pool.versions.set(this.#prefix + uri, revised);
  }

  /** Drops fresh bodies, and leaves the earlier versions. */
  expire(isAffected: (uri: string) => boolean): void {
    for (const [key, { ref }] of [...this.pool.fresh.entries()]) {
      if (key.startsWith(this.#prefix) && isAffected(ref.uri)) this.pool.fresh.delete(key);
    }
    this.#expired.fire(isAffected);
  }

  clear(): void {
    this.expire(() => true);
    for (const key of [...this.pool.versions.keys()]) if (key.startsWith(this.#prefix)) this.pool.versions.delete(key);
  }
}
