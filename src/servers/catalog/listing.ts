import { setImmediate } from 'node:timers/promises';
import { eachInSlices } from '../../base/slices';
import type { Page } from '../../base/connection';
import { type Failure, isFailure, toFailure } from '../../base/failure';
import type { Finding, FindingCode } from '../../base/finding';
import { LIMITS } from '../../base/limits';
import { type Addressed, addressOf, type TemplateEntry } from '../../base/resource';
import { counted, formatNumber } from '../../base/wording';

const WALKS = 3;

export type FetchPage<Entry> = (cursor: string | undefined) => Promise<Page<Entry>>;

/** One walk through the pages of a list. `entries` only ever grows, so a reader can go on where it stopped. */
export class Listing<Entry extends Addressed> {
  readonly entries: Entry[] = [];
  readonly #byKey = new Map<string, Entry>();
  /** Templates that the server put among its resources. */
  readonly templates: TemplateEntry[] = [];
  readonly #rejected = new Set<string>();
  #unnamedRejects = 0;
  #size = 0;
  #stop: Finding | undefined;
  /** Set when not even the first page came. */
  failure: Failure | undefined;
  freshUntil = Infinity;

  get isComplete(): boolean {
    return !this.#stop;
  }

  get findings(): Finding[] {
    const messages = [...this.#rejected];
    if (this.#unnamedRejects > 0) {
      messages.push(`${counted(this.#unnamedRejects, 'more broken entry', 'more broken entries')} left out.`);
    }
    const findings = messages.map((message): Finding => ({ code: 'invalid-entry', message }));
    return this.#stop ? [this.#stop, ...findings] : findings;
  }

  find(key: string): Entry | undefined {
    return this.#byKey.get(key);
  }

  async addPage(page: Page<Entry>): Promise<void> {
    this.freshUntil = Math.min(this.freshUntil, Date.now() + (page.ttlMs ?? 0));
    this.#unnamedRejects += page.unnamedRejects;
    for (const sentence of page.rejected) {
      if (this.#rejected.size < LIMITS.namedRejects) this.#rejected.add(sentence);
      else if (!this.#rejected.has(sentence)) this.#unnamedRejects++;
    }
    for (const template of page.templates ?? []) this.templates.push(template);
    await this.add(page.entries);
    this.#size += page.size;
    if (page.nextCursor === undefined) return;
    if (this.#size > LIMITS.bytesPerList) {
      this.stop('partial-list', `it is larger than ${LIMITS.bytesPerList / 2 ** 20} MB.`);
    }
    if (this.entries.length + this.templates.length + this.#unnamedRejects > LIMITS.entriesPerList) this.#stopAsFull();
  }

  /** Of entries with one address, the first stays. */
  async add(entries: readonly Entry[]): Promise<void> {
    await eachInSlices(entries, (entry) => {
      const key = addressOf(entry);
      if (this.entries.length === LIMITS.entriesPerList) this.#stopAsFull();
      else if (!this.#byKey.has(key)) {
        this.#byKey.set(key, entry);
        this.entries.push(entry);
      }
    });
  }

  stop(code: FindingCode, reason: string): void {
    this.#stop ??= { code, message: `The list is partial: ${reason}` };
  }

  #stopAsFull(): void {
    if (this.isComplete) this.stop('partial-list', `it has more than ${formatNumber(LIMITS.entriesPerList)} entries.`);
  }
}

async function walkOnce<Entry extends Addressed>(
  listing: Listing<Entry>,
  fetchPage: FetchPage<Entry>,
  onPage: () => void,
): Promise<void> {
  const seen = new Set<string>();
  let cursor: string | undefined;
  let ahead: Promise<Page<Entry>> | undefined;
  for (let pages = 1; listing.isComplete; pages++) {
    const before = listing.entries.length;
    let page: Page<Entry>;
    try {
      page = await (ahead ?? fetchPage(cursor));
    } catch (error) {
      // An empty cursor is a cursor, but many servers mean "the end" by it: they refuse it, or repeat themselves.
      if (cursor === '' && isFailure(error, 'stale-cursor')) return;
      throw error;
    }
    const next = page.nextCursor;
    ahead = next && !seen.has(next) && pages < LIMITS.pagesPerList ? fetchPage(next) : undefined;
    // Nobody awaits it when the list stops at its limit.
    ahead?.catch(() => undefined);
    // The request leaves now, so that the server works on it while this page is taken in.
    if (ahead) await setImmediate();
    await listing.addPage(page);
    onPage();
    if (next === undefined || (next === '' && seen.has('') && listing.entries.length === before)) return;
    if (next !== '' && seen.has(next)) listing.stop('cursor-loop', 'the server sent a cursor that it had sent before.');
    if (pages === LIMITS.pagesPerList) listing.stop('partial-list', `it has more than ${formatNumber(pages)} pages.`);
    seen.add(next);
    cursor = next;
  }
}

/** Follows every page, from the start again after a stale cursor. Rejects only when cancelled. */
export async function walkPages<Entry extends Addressed>(
  fetchPage: FetchPage<Entry>,
  onPage?: (listing: Listing<Entry>) => void,
): Promise<Listing<Entry>> {
  for (let walk = 1; ; walk++) {
    const listing = new Listing<Entry>();
    try {
      await walkOnce(listing, fetchPage, () => onPage?.(listing));
    } catch (error) {
      const failure = toFailure(error);
      if (failure.kind === 'cancelled') throw failure;
      if (failure.kind === 'stale-cursor' && walk < WALKS) continue;
      if (listing.entries.length === 0) listing.failure = failure;
      listing.freshUntil = 0;
      listing.stop('partial-list', failure.message);
    }
    return listing;
  }
}
