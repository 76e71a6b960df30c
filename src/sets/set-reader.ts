import * as z from 'zod';
import { countTokens, type Excerpt, sectionsOf } from '../delivery/excerpt';
import { isSectionName } from '../content/selection';
import type { GuardedLauncher } from '../config/starting/launcher';
import type { Settings } from '../config/settings';
import { isBlocked, keptFromModels } from '../servers/access';
import { LineFinder } from '../content/lines';
import { titleOf } from '../content/naming';
import { Emitter } from '../base/emitter';
import { cancelled, Failure } from '../base/failure';
import type { Section } from '../base/jobs';
import { digestOf } from '../base/json-digest';
import { isUnder } from '../base/resource';
import { mapInSlices } from '../base/slices';
import { someOf } from '../base/wording';
import type { Catalog } from '../servers/catalog/catalog';
import type { Server } from '../servers/server';
import { type FolderChange, FolderChanges } from './folder-changes';
import type { SetItem } from './set-file';
import type { AttachedItem } from '../delivery/attachment-record';
import type { Bookmarks } from '../servers/bookmarks';
import { StoredList } from '../base/store';
import { distinctTargets, joinedRequests, keyOfTarget, requestOrLeftOut } from '../delivery/request';
import type { LeftOut, ResourceRequest } from '../delivery/request';
import type { Progress } from '../delivery/destination';
import { MOST_RESOURCES, type ReadingParts } from '../delivery/gather';
import type { AttachmentHistory } from '../delivery/history';
import type { Platform } from '../servers/platform';
import { type Target, targetOfStored } from '../servers/target';
import { contentOfSet, type ContextSet, type SetLibrary } from './set-library';

const MOST_SIZES = 500;
const size = z.object({ key: z.string(), content: z.string(), tokens: z.number() });

/** How a front end lets the user see a set being read. */
export interface SetUser {
  /** Shows each server and URI of a set that is not approved as it stands. `servers` describes those of its servers that need an approval too. */
  approve(set: ContextSet, servers: string | undefined): Promise<boolean>;
  readonly progress: Progress;
  /** Then a blocked server is not even started. */
  readonly isForModel: boolean;
}

interface Parts extends ReadingParts {
  readonly library: SetLibrary;
  readonly launcher: GuardedLauncher;
  readonly settings: Settings;
  readonly bookmarks: Bookmarks;
  readonly history: AttachmentHistory;
}

/** What each item of a set stands for. */
type Expansion = Map<SetItem, ResourceRequest>;

const isFolder = ({ member }: SetItem): boolean => member?.prefix !== undefined;

export function titleOfItem({ member, line }: SetItem): string {
  if (!member) return `The item on line ${line + 1}`;
  if (member.prefix !== undefined) return `${member.prefix}…`;
  const title = titleOf(member.uri, undefined);
  return member.section === undefined ? title : `${title} § ${member.section}`;
}

/** What is wrong with an item that can be told without asking a server. */
export function problemOfItem(set: ContextSet, { member, problem }: SetItem): string | undefined {
  if (!member) return problem;
  return set.servers.get(member.server) ? undefined : `No MCP server "${member.server}" is configured.`;
}

function contentOfItem({ servers }: ContextSet, item: SetItem): string {
  return contentOfSet({ servers, items: [item] });
}

function keyOfFolder({ key }: ContextSet, { member }: SetItem): string {
  return digestOf([key, member?.server, member?.prefix]).slice(0, 24);
}

export function refuseUnreadable({ name, problem, items }: ContextSet): void {
  if (problem) throw new Failure('unavailable', `The set "${name}" is broken. ${problem}`);
  if (items.length === 0) throw new Failure('not-found', `The set "${name}" has no items yet.`);
}

/** A section of a resource that is also named whole goes out only as a part of that, which gets its note. */
async function withoutCovered(targets: readonly Target[]): Promise<readonly Target[]> {
  if (!targets.some(({ selection }) => selection)) return targets;
  const keys = new Set(await mapInSlices(targets, keyOfTarget));
  const asWhole = (target: Target): Target => ({ ...target, selection: undefined });
  const covered = targets.filter((target) => target.selection && keys.has(keyOfTarget(asWhole(target))));
  return distinctTargets([targets.filter((target) => !covered.includes(target)), covered.map(asWhole)]);
}

/** Whether something that was attached came from this item of the set. */
export function covers({ servers }: ContextSet, { member }: SetItem, item: AttachedItem): boolean {
  if (!member || item.ref.server !== servers.get(member.server)?.key) return false;
  const { uri, section, prefix } = member;
  if (prefix !== undefined) return item.ref.uri.startsWith(prefix);
  const [attached] = item.part.type === 'sections' ? item.part.names : [];
  if (item.ref.uri !== uri) return false;
  return section === undefined || attached === undefined ? section === attached : isSectionName(section, attached);
}

/** Turns a set, or the pins, into a request that reads each resource afresh, and remembers what the reading showed. */
export class SetReader {
  readonly #changed = new Emitter();
  readonly #read = new Emitter();
  /** Anything that a set's row shows may have changed. */
  readonly onDidChange = this.#changed.event;
  readonly onDidRead = this.#read.event;
  readonly #sizes: StoredList<z.output<typeof size>>;
  /** By a set's key and an item's content, why that was missing when the set was last read. */
  readonly #missing = new Map<string, Map<string, string>>();
  readonly #folders: FolderChanges;

  constructor(
    private readonly platform: Pick<Platform, 'store' | 'log'>,
    private readonly parts: Parts,
  ) {
    this.#sizes = new StoredList(platform.store, 'setSizes', size);
    this.#folders = new FolderChanges(platform.store);
    for (const list of [this.#sizes, parts.history.list]) list.onDidChange(() => this.#changed.fire());
  }

  /** Nothing is started or read before the set is approved. With `items`, only those, and not as the set. */
  async requestFor(set: ContextSet, user: SetUser, items?: readonly SetItem[]): Promise<ResourceRequest> {
    refuseUnreadable(set);
    await this.#requireApproval(set, user);
    const found = await user.progress('Listing', (signal) => this.#expand(set, items ?? set.items, user, signal));
    const { targets, leftOut } = await joinedRequests([...found.values()]);
    const request = { targets: await withoutCovered(targets), leftOut, refresh: true };
    const folders = this.#noteFolders(set, found);
    if (items) return request;
    const onRead = (excerpts: readonly Excerpt[], missing: readonly LeftOut[]): void =>
      void this.#noteReading(set, found, excerpts, missing).catch(this.platform.log.error);
    return { ...request, group: { key: set.key, name: set.name, onRead, onSent: () => this.#noteSent(folders) } };
  }

  /** The pins are the user's own set: it has no name and needs no approval. */
  async requestForPins(): Promise<ResourceRequest> {
    const requests = this.parts.bookmarks.pins.items.map(({ title, ref }) =>
      requestOrLeftOut(title, async () => [await targetOfStored(this.parts, ref, { mayRunLookup: true })]),
    );
    if (requests.length === 0) throw new Failure('not-found', 'Nothing is pinned.');
    return { ...(await joinedRequests(await Promise.all(requests))), refresh: true };
  }

  /** Reads a set and sends it nowhere, to learn its size and what has changed or is missing. */
  async check(set: ContextSet, user: SetUser): Promise<void> {
    const { targets, leftOut = [], group } = await this.requestFor(set, user);
    const read = await user.progress('Reading', (signal, report) =>
      this.parts.gatherer.gather(targets, { refresh: true, mayAsk: false, signal, report }),
    );
    group?.onRead(read.excerpts, [...leftOut, ...read.leftOut]);
  }

  /** The sections that an item could name, each with its one-based line. */
  async outlineOf(target: Target, signal: AbortSignal): Promise<(Section & { readonly line: number })[]> {
    const { gatherer, runJob } = this.parts;
    const [first] = await gatherer.excerptsOf({ ...target, item: 0, selection: undefined }, { mayAsk: true, signal });
    if (!first) return [];
    const lines = new LineFinder(first.item);
    const sections = await sectionsOf(first.item, runJob, signal);
    return sections.map((section) => ({ ...section, line: lines.lineAt(section.start) }));
  }

  /** Of the last time that the set was read as it stands now. */
  tokensOf(set: ContextSet): number | undefined {
    const known = this.#sizes.items.find(({ key }) => key === set.key);
    return known?.content === contentOfSet(set) ? known.tokens : undefined;
  }

  whyMissing(set: ContextSet, item: SetItem): string | undefined {
    return problemOfItem(set, item) ?? this.#missing.get(set.key)?.get(contentOfItem(set, item));
  }

  /** What was last attached for this item, and has changed since. */
  changedSince(set: ContextSet, item: SetItem): AttachedItem[] {
    const attached = this.parts.history.lastOf(set.key)?.items ?? [];
    return attached.filter((each) => each.source !== 'same' && covers(set, item, each));
  }

  /** What the folders among these items had gained and lost when the set was last read, since it was last attached. */
  folderChange(set: ContextSet, items: readonly SetItem[]): FolderChange {
    return this.#folders.of(items.filter(isFolder).map((item) => keyOfFolder(set, item)));
  }

  /** A server's definition may change while the dialog is open, and then the user is asked again. */
  async #requireApproval(set: ContextSet, user: SetUser): Promise<void> {
    const { library, launcher } = this.parts;
    while (!(await library.isApproved(set))) {
      const content = contentOfSet(set);
      const named = [...set.servers.values()].flatMap((each) => each?.session.server ?? []);
      const servers = await launcher.pendingApproval(named);
      if (!(await user.approve(set, servers?.detail))) throw cancelled('The set was not approved.');
      await library.approve(set, content);
      await servers?.give();
      if (contentOfSet(set) === content) return;
    }
  }

  /** An item that is missing is named, and does not cost the others. A server is listed once for all of its folders. */
  async #expand(set: ContextSet, items: readonly SetItem[], user: SetUser, signal: AbortSignal): Promise<Expansion> {
    const listings = new Map<Server, Promise<Catalog>>();
    const targetsOf = async (item: SetItem): Promise<Target[]> => {
      const { member } = item;
      const server = member && set.servers.get(member.server);
      if (!member || !server) throw new Failure('not-found', problemOfItem(set, item) ?? '');
      if (user.isForModel && isBlocked(server.session.server, this.parts.settings.blockedServers))
        throw keptFromModels(server.name);
      const { uri, section, prefix, note } = member;
      if (prefix === undefined) {
        const selection = section === undefined ? undefined : ({ type: 'sections', names: [section] } as const);
        return [{ server, uri, selection, mayRunLookup: true, note }];
      }
      const listing = listings.get(server) ?? server.lists.load({ interactive: true, refresh: true, signal });
      listings.set(server, listing);
      const { resources } = await listing;
      if (!resources.isComplete) {
        throw new Failure('upstream', `The list of ${server.name} is partial, so some resources could be missing.`);
      }
      const entries = resources.entries.filter((entry) => isUnder(entry, prefix));
      if (entries.length === 0) throw new Failure('not-found', `${server.name} lists nothing that starts with this.`);
      return entries.map((entry) => ({ server, uri: entry.uri, mayRunLookup: false, note }));
    };
    const found: Expansion = new Map();
    for (const item of items) found.set(item, await requestOrLeftOut(titleOfItem(item), () => targetsOf(item)));
    return found;
  }

  /** Gives the keys of the folders that were listed. */
  #noteFolders(set: ContextSet, found: Expansion): string[] {
    return [...found].flatMap(([item, { targets }]) => {
      if (!isFolder(item) || targets.length === 0 || targets.length > MOST_RESOURCES) return [];
      this.#folders.noteRead(keyOfFolder(set, item), targets);
      return keyOfFolder(set, item);
    });
  }

  async #noteSent(folders: readonly string[]): Promise<string[]> {
    const { gained, lost } = this.#folders.of(folders);
    if (folders.length > 0) await this.#folders.noteAttached(folders);
    this.#changed.fire();
    return [
      ...(gained.length > 0 ? [`New in its folders: ${someOf(gained)}.`] : []),
      ...(lost.length > 0 ? [`Gone from its folders: ${someOf(lost)}.`] : []),
    ];
  }

  async #noteReading(
    set: ContextSet,
    found: Expansion,
    excerpts: readonly Excerpt[],
    leftOut: readonly LeftOut[],
  ): Promise<void> {
    const content = contentOfSet(set);
    const missing = new Map<string, string>();
    const unread = new Map(leftOut.map((each) => [each.target && keyOfTarget(each.target), each]));
    for (const [item, request] of found) {
      const reason = request.leftOut?.[0] ?? request.targets.map((each) => unread.get(keyOfTarget(each))).find(Boolean);
      if (reason) missing.set(contentOfItem(set, item), reason.failure.message);
    }
    this.#missing.set(set.key, missing);
    this.#read.fire();
    const known = { key: set.key, content, tokens: await countTokens(excerpts) };
    await this.#sizes.update((sizes) => [known, ...sizes.filter(({ key }) => key !== set.key)].slice(0, MOST_SIZES));
  }
}
