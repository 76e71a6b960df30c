import { LRUCache } from 'lru-cache';
import type { ValidatedContent } from '../../content/validated-content';
import { Emitter } from '../../base/emitter';

const MB = 1 << 20;
const FRESH = { bytes: 64 * MB, longestMs: 24 * 3600_000, stampedMs: 60_000 };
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

/** One resource by its URI, or all whose URIs pass a test. */
export type Affected = string | ((uri: string) => boolean);

export function affects(affected: Affected, uri: string): boolean {
  return typeof affected === 'string' ? affected === uri : affected(uri);
}

/** One URI costs no walk through the map, since a checkout announces thousands. */
export function urisIn(byUri: ReadonlyMap<string, unknown>, affected: Affected): string[] {
  return typeof affected === 'string' ? [affected] : [...byUri.keys()].filter(affected);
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
  readonly #expired = new Emitter<Affected>();
  /** What was read from these URIs may have changed. */
  readonly onDidExpire = this.#expired.event;
  readonly #prefix: string;
  readonly #freshUntil = new Map<string, number>();

  constructor(private readonly pool: BodyPool) {
    this.#prefix = pool.newPrefix();
  }

  fresh(uri: string): ValidatedContent | undefined {
    return performance.now() < this.freshUntil(uri) ? this.held(uri) : undefined;
  }

  /** The last body, if it is fresh or has a stamp. */
  held(uri: string): ValidatedContent | undefined {
    return this.pool.fresh.get(this.#prefix + uri);
  }

  /** The one rule of freshness: the last read holds for its lifetime, or until a change is announced. */
  freshUntil(uri: string): number {
    return this.#freshUntil.get(uri) ?? -Infinity;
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

  /**
   * The lifetime is the server's `ttlMs`, or a day where every change is announced. The body is kept only for a `ttlMs`
   * or a stamp, since a file is as quickly read again. A result that depends on the user's answers has no lifetime.
   */
  remember(content: ValidatedContent, ttlMs: number, isFollowed: boolean): void {
    const { uri } = content.ref;
    this.#drop(uri);
    const lifetime = Math.floor(Math.min(isFollowed ? Infinity : ttlMs, FRESH.longestMs));
    const { way, stamp } = content.origin;
    if (way !== 'read' || (lifetime < 1 && !stamp)) return;
    this.#freshUntil.set(uri, performance.now() + lifetime);
    if (ttlMs >= 1 || stamp) this.pool.fresh.set(this.#prefix + uri, content, { ttl: lifetime || FRESH.stampedMs });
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
  expire(affected: Affected): void {
    for (const uri of urisIn(this.#freshUntil, affected)) this.#drop(uri);
    this.#expired.fire(affected);
  }

  #drop(uri: string): void {
    this.#freshUntil.delete(uri);
    this.pool.fresh.delete(this.#prefix + uri);
  }

  clear(): void {
    this.expire(() => true);
    for (const key of [...this.pool.versions.keys()]) if (key.startsWith(this.#prefix)) this.pool.versions.delete(key);
  }
}
