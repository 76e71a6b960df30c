import { Failure, toFailure } from '../../base/failure';
import { groupedBy } from '../../base/groups';
import { ifDoneWithin } from '../../base/signals';
import { giveWay, mapInSlices } from '../../base/slices';
import { counted, formatNumber } from '../../base/wording';
import type { Server } from '../../servers/server';
import { type NotSearched, type Scope, type Searchable, titleOfSearchable } from '../scope';
import { type Entry, type Indexer, IndexIsFull, isFresh, isOutdated, isSearchable } from './indexer';
import type { Asker } from './resource-texts';

/** Text without a lifetime may be old at any moment. A few are read for each search, and many at this age. */
const WITHOUT_LIFETIME = { few: 25, rereadAfterMs: 5 * 60_000 };
/** The resources of one server that are being read, or wait to be indexed. */
const MOST_UNDER_WAY = 20;
/** After so many reads that found the index full or the server gone, the rest are left for the next search. */
const MOST_FUTILE = 50;
/** How long a search waits for what it can do without, and for a sign of life from a server that was late before. */
export const GRACE_MS = 1500;
const POLL_MS = 100;
/** What nobody waits for is read for no longer than this. The next search goes on from there. */
const UNATTENDED_MS = 10 * 60_000;

/** `changed`: what is unread, or known or likely to have changed. `unsure`: also all that is not known to be fresh. */
export type Wanted = 'changed' | 'unsure';

/** One server's part of a scope. */
export interface Share {
  readonly server: Server;
  readonly resources: readonly Searchable[];
  /** One for each resource, once the server is connected. */
  entries: readonly Entry[];
  /** Those that are to be read and have not been. */
  readonly pending: Set<Entry>;
  /** Why the server cannot be reached, or the rest is not read. */
  failure?: Failure | undefined;
}

/** Whether another attempt may end otherwise, though the resource stays as it is. */
export function mayPass(failure: Failure): boolean {
  return ['timeout', 'unavailable', 'upstream'].includes(failure.kind);
}

export function oldestReadOf(entries: readonly Entry[]): number {
  return entries.reduce((oldest, { readAt }) => Math.min(oldest, readAt), Infinity);
}

/** Brings the resources of one search into the index, each server at its own pace, and keeps account of the rest. */
export class ScopeReading {
  readonly shares: Share[] = [];
  readonly startedAt = performance.now();
  readonly #outOfReach: NotSearched[] = [];
  readonly #runs = new Set<Promise<void>>();

  constructor(
    private readonly indexer: Indexer,
    private readonly asker: Asker,
  ) {}

  /** Gives the new shares. */
  add({ resources, notSearched }: Scope): Share[] {
    const added = [...groupedBy(resources, ({ server }) => server)].map(([server, own]) => ({
      server,
      resources: own,
      entries: [],
      pending: new Set<Entry>(),
    }));
    this.shares.push(...added);
    this.#outOfReach.push(...notSearched);
    return added;
  }

  /** Those whose text is in the index. */
  get searched(): Entry[] {
    return ([] as Entry[]).concat(...this.shares.map(({ entries }) => entries.filter(isSearchable)));
  }

  /** How many resources are still to be read. */
  get remaining(): number {
    const ofShare = ({ resources, entries, pending }: Share): number =>
      resources.length - entries.length + pending.size;
    return this.shares.reduce((sum, share) => sum + (share.failure ? 0 : ofShare(share)), 0);
  }

  /** `Searched 40 of 247 resources` */
  get summary(): string {
    const { length } = this.searched;
    const total = this.shares.reduce((sum, { resources }) => sum + resources.length, 0);
    return `Searched ${length === total ? '' : `${formatNumber(length)} of `}${counted(total, 'resource')}`;
  }

  /** When the oldest text was read that may have changed since. */
  get keptSince(): number | undefined {
    const kept = this.shares.flatMap(({ entries }) => this.keptOf(entries));
    return kept.length > 0 ? oldestReadOf(kept) : undefined;
  }

  get notSearched(): NotSearched[] {
    const stopped = new Failure('cancelled', 'The reading was stopped.');
    const ofShare = (share: Share): NotSearched[] => {
      const unread = this.unreadOf(share);
      const title = `${counted(unread, 'resource')} of ${share.server.name}`;
      const failed = this.failedOf(share);
      return unread > 0 ? [{ title, failure: share.failure ?? stopped }, ...failed] : failed;
    };
    return [...this.#outOfReach, ...this.shares.flatMap(ofShare)];
  }

  /** How many have given neither a text nor a failure. */
  unreadOf({ resources, entries }: Share): number {
    return resources.length - entries.filter(({ version, failure }) => version ?? failure).length;
  }

  /** Those that are searched in a text from before this search, which may have changed since. */
  keptOf(entries: readonly Entry[]): Entry[] {
    return entries.filter(
      (entry) =>
        !isFresh(entry, this.startedAt) && isSearchable(entry) && entry.readAt > 0 && entry.triedAt < this.startedAt,
    );
  }

  failedOf({ entries }: Share): NotSearched[] {
    return entries
      .filter(({ failure, failedItems }) => failure ?? failedItems[0])
      .flatMap(({ resource, failure: whole, failedItems }) =>
        (whole ? [whole] : failedItems).map((failure) => ({
          // A repository has thousands of pictures, whose titles an agent's search never asks for.
          get title() {
            return (whole ? '' : 'A part of ') + titleOfSearchable(resource);
          },
          failure,
        })),
      );
  }

  /** The signal only ends it: what was read stays searchable, and the next call goes on with the rest. */
  async read(wanted: Wanted, signal: AbortSignal, onProgress?: () => void, shares = this.shares): Promise<void> {
    await Promise.all(shares.map((share) => this.#readShare(share, wanted, signal, onProgress)));
  }

  /** As `read`, but it goes on when the search has answered. */
  start(wanted: Wanted, shares = this.shares): void {
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), UNATTENDED_MS).unref();
    const run = this.read(wanted, controller.signal, undefined, shares).finally(() => {
      clearTimeout(timer);
      this.#runs.delete(run);
    });
    this.#runs.add(run);
  }

  /** Resolves when all that was started has ended. */
  async ended(): Promise<void> {
    await Promise.all(this.#runs);
  }

  /**
   * Waits for what was started: until `deadline` for the entries that are `needed`, and a moment for the others. What
   * misses the deadline is late, and from then on is waited for only while its server keeps answering.
   */
  async wait(needed: (entry: Entry) => boolean, deadline: number, signal: AbortSignal): Promise<void> {
    const graceEnd = performance.now() + GRACE_MS;
    const isWorthIt = (entry: Entry): boolean =>
      needed(entry) && (!entry.isLate || performance.now() < entry.source.answeredAt + GRACE_MS);
    const waitsFor = ({ resources, entries, pending, failure }: Share): boolean =>
      !failure && (entries.length < resources.length || [...pending].some(isWorthIt));
    const ended = this.ended();
    while (this.#runs.size > 0 && (performance.now() < graceEnd || this.shares.some(waitsFor))) {
      if (performance.now() >= deadline) {
        for (const { pending } of this.shares) for (const entry of pending) entry.isLate = true;
        return;
      }
      await ifDoneWithin(ended, POLL_MS, signal);
    }
  }

  #isDue(entry: Entry, since: number): boolean {
    const { triedAt, failure, freshUntil } = entry;
    if (isOutdated(entry)) return true;
    if (triedAt >= this.startedAt) return false;
    if (failure && (mayPass(failure) || failure.needs || failure instanceof IndexIsFull)) return true;
    return !isFresh(entry, this.startedAt) && (freshUntil > triedAt || triedAt < since);
  }

  async #readShare(share: Share, wanted: Wanted, signal: AbortSignal, onProgress?: () => void): Promise<void> {
    const { server, resources, pending } = share;
    share.failure = undefined;
    try {
      // Connecting may bring new credentials, and with them other entries.
      await server.session.connect({ interactive: true, signal });
      share.entries = await mapInSlices(resources, (resource) => this.indexer.entryOf(resource, this.asker));
    } catch (error) {
      const failure = toFailure(error);
      if (failure.kind !== 'cancelled') share.failure = failure;
      return;
    }
    const isEager = wanted === 'unsure' || resources.length <= WITHOUT_LIFETIME.few;
    const since = this.startedAt - (isEager ? 0 : WITHOUT_LIFETIME.rereadAfterMs);
    const due = share.entries.filter((entry) => this.#isDue(entry, since));
    for (const entry of due) pending.add(entry);
    // What is unread matters most, and what was late must not take the slots before the rest.
    const urgencyOf = (entry: Entry): number => Number(isOutdated(entry)) - 2 * Number(entry.isLate);
    const queue = due.sort((a, b) => urgencyOf(b) - urgencyOf(a)).values();
    let futile = 0;
    const readInTurn = async (): Promise<void> => {
      for (const entry of queue) {
        if (share.failure) return;
        if (this.#isDue(entry, since)) await this.indexer.update(entry, signal);
        pending.delete(entry);
        const isFutile = entry.failure instanceof IndexIsFull || (entry.failure && !server.session.connection);
        if (isFutile && ++futile === MOST_FUTILE) share.failure = entry.failure;
        onProgress?.();
        await giveWay();
      }
    };
    // One rejects when the user has cancelled, declined an approval or disconnected the server.
    await Promise.allSettled(Array.from({ length: Math.min(due.length, MOST_UNDER_WAY) }, readInTurn));
  }
}
