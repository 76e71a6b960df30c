import * as z from 'zod';
import { countTokens, type Excerpt, sectionsOf } from '../delivery/excerpt';
import { isSectionName, sectionNamesIn } from '../content/selection';
import { inSlices } from '../base/slices';
import type { GuardedLauncher } from '../config/starting/launcher';
import type { Settings } from '../config/settings';
import { isBlocked, keptFromModels } from '../servers/access';
import { LineFinder } from '../content/lines';
import { titleOf } from '../content/naming';
import { Emitter } from '../base/emitter';
import { cancelled, Failure, toFailure } from '../base/failure';
import type { RunJob, Section } from '../base/jobs';
import { digestOf } from '../base/json-digest';
import { isUnder, refKey } from '../base/resource';
import { someOf } from '../base/wording';
import type { Registry } from '../servers/registry';
import type { Server } from '../servers/server';
import { type FolderChange, FolderChanges } from './folder-changes';
import type { SetItem } from './set-file';
import type { AttachedItem, Attachment } from '../delivery/attachment-record';
import type { Bookmarks } from '../servers/bookmarks';
import { StoredList } from '../base/store';
import type { UriSecrets } from '../servers/stored-ref';
import type { LeftOut, ResourceRequest } from '../delivery/request';
import type { Progress } from '../delivery/destination';
import { type Gatherer, MOST_RESOURCES } from '../delivery/gather';
import type { AttachmentHistory } from '../delivery/history';
import type { Platform } from '../servers/platform';
import { refOf, type Target, targetOfStored } from '../servers/target';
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

interface Parts {
  readonly library: SetLibrary;
  readonly launcher: GuardedLauncher;
  readonly settings: Settings;
  readonly registry: Registry;
  readonly bookmarks: Bookmarks;
  readonly uriSecrets: UriSecrets;
  readonly gatherer: Gatherer;
  readonly runJob: RunJob;
  readonly history: AttachmentHistory;
}

/** An item of a set, or a pin: what to call it when it is missing, and how to find its resources. */
interface Member {
  readonly title: string;
  readonly targets: (signal: AbortSignal) => Promise<Target[]>;
}

interface Expansion {
  readonly targets: Target[];
  readonly leftOut: LeftOut[];
  /** The position of the member from which a target or a failure came. */
  readonly positions: Map<Target | LeftOut, number>;
}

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

/** One that is missing is named, and does not cost the others. What two members name is there once. */
async function expand(members: readonly Member[], signal: AbortSignal): Promise<Expansion> {
  const found = new Map<string, Target>();
  const leftOut: LeftOut[] = [];
  const positions: Expansion['positions'] = new Map();
  const add = (target: Target | undefined, position: number): void => {
    if (!target) return;
    const key = `${refKey(refOf(target))}\n${sectionNamesIn(target.selection)?.join() ?? ''}`;
    const first = found.get(key);
    const note = [...new Set([first?.note, target.note])].filter(Boolean).join(' ') || undefined;
    if (!first) found.set(key, target);
    else if (note !== first.note) found.set(key, { ...first, note });
    positions.set(target, position);
    positions.set(found.get(key) ?? target, positions.get(first ?? target) ?? position);
  };
  for (const [position, member] of members.entries()) {
    try {
      const targets = await member.targets(signal);
      await inSlices(0, targets.length, (index) => add(targets[index], position), signal);
    } catch (error) {
      const failure = toFailure(error);
      if (failure.kind === 'cancelled') throw failure;
      const missing = { title: member.title, failure };
      leftOut.push(missing);
      positions.set(missing, position);
    }
  }
  const isCovered = (target: Target): boolean => !!target.selection && found.has(`${refKey(refOf(target))}\n`);
  return { targets: [...found.values()].filter((target) => !isCovered(target)), leftOut, positions };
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
    const { library, launcher } = this.parts;
    refuseUnreadable(set);
    const content = contentOfSet(set);
    if (!(await library.isApproved(set))) {
      const servers = await launcher.pendingApproval(
        [...set.servers.values()].flatMap((each) => each?.session.server ?? []),
      );
      if (!(await user.approve(set, servers?.detail))) throw cancelled('The set was not approved.');
      await library.approve(set, content);
      await servers?.give();
      if (contentOfSet(set) !== content) return this.requestFor(set, user, items);
    }
    const listings = new Map<Server, Promise<unknown>>();
    const folders: string[] = [];
    const members = (items ?? set.items).map((item) => ({
      title: titleOfItem(item),
      targets: async (signal: AbortSignal) => {
        const targets = await this.#targetsOf(set, item, { listings, signal, isForModel: user.isForModel });
        if (item.member?.prefix !== undefined && targets.length <= MOST_RESOURCES) {
          folders.push(keyOfFolder(set, item));
          this.#folders.noteRead(keyOfFolder(set, item), targets);
        }
        return targets;
      },
    }));
    const expansion = await user.progress('Listing', (signal) => expand(members, signal));
    const request = { targets: expansion.targets, leftOut: expansion.leftOut, refresh: true };
    if (items) return request;
    const onRead = (excerpts: readonly Excerpt[], leftOut: readonly LeftOut[]): void =>
      void this.#noteReading(set, expansion, excerpts, leftOut).catch(this.platform.log.error);
    return { ...request, group: { key: set.key, name: set.name, onRead, onSent: () => this.#noteSent(folders) } };
  }

  /** The pins are the user's own set: it has no name and needs no approval. */
  async requestForPins(progress: Progress): Promise<ResourceRequest> {
    const members = this.parts.bookmarks.pins.items.map(({ title, ref }) => ({
      title,
      targets: async () => [await targetOfStored(this.parts, ref, { mayRunLookup: true })],
    }));
    if (members.length === 0) throw new Failure('not-found', 'Nothing is pinned.');
    const { targets, leftOut } = await progress('Listing', (signal) => expand(members, signal));
    return { targets, leftOut, refresh: true };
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
    return (await sectionsOf(first.item, runJob, signal)).map((section) => ({
      ...section,
      line: lines.lineAt(section.start),
    }));
  }

  /** Of the last time that the set was read as it stands now. */
  tokensOf(set: ContextSet): number | undefined {
    const known = this.#sizes.items.find(({ key }) => key === set.key);
    return known?.content === contentOfSet(set) ? known.tokens : undefined;
  }

  whyMissing(set: ContextSet, item: SetItem): string | undefined {
    return problemOfItem(set, item) ?? this.#missing.get(set.key)?.get(contentOfItem(set, item));
  }

  lastAttached(set: ContextSet): Attachment | undefined {
    return this.parts.history.lastOf(set.key);
  }

  /** What was last attached for this item, and has changed since. */
  changedSince(set: ContextSet, item: SetItem): AttachedItem[] {
    const attached = this.lastAttached(set)?.items ?? [];
    return attached.filter((each) => each.source !== 'same' && covers(set, item, each));
  }

  /** What a folder had gained and lost when the set was last read, since it was last attached. */
  folderChange(set: ContextSet, item: SetItem): FolderChange {
    return item.member?.prefix === undefined ? { gained: [], lost: [] } : this.#folders.of(keyOfFolder(set, item));
  }

  async #noteSent(folders: readonly string[]): Promise<string[]> {
    const changes = folders.map((folder) => this.#folders.of(folder));
    const [gained, lost] = [changes.flatMap((each) => each.gained), changes.flatMap((each) => each.lost)];
    if (folders.length > 0) await this.#folders.noteAttached(folders);
    this.#changed.fire();
    return [
      ...(gained.length > 0 ? [`New in its folders: ${someOf(gained)}.`] : []),
      ...(lost.length > 0 ? [`Gone from its folders: ${someOf(lost)}.`] : []),
    ];
  }

  async #targetsOf(
    set: ContextSet,
    item: SetItem,
    {
      listings,
      signal,
      isForModel,
    }: { listings: Map<Server, Promise<unknown>>; signal: AbortSignal; isForModel: boolean },
  ): Promise<Target[]> {
    const { member } = item;
    const server = member && set.servers.get(member.server);
    if (!member || !server) throw new Failure('not-found', problemOfItem(set, item) ?? '');
    if (isForModel && isBlocked(server.session.server, this.parts.settings.blockedServers))
      throw keptFromModels(server.name);
    if (member.prefix === undefined) {
      return [
        {
          server,
          uri: member.uri,
          selection: member.section === undefined ? undefined : { type: 'sections', names: [member.section] },
          mayRunLookup: true,
          note: member.note,
        },
      ];
    }
    const listing = listings.get(server) ?? server.lists.load({ interactive: true, refresh: true, signal });
    listings.set(server, listing);
    await listing;
    const { resources } = server.lists.catalog;
    if (!resources.isComplete) {
      throw new Failure('upstream', `The list of ${server.name} is partial, so some resources could be missing.`);
    }
    const entries = resources.entries.filter((entry) => isUnder(entry, member.prefix));
    if (entries.length === 0) throw new Failure('not-found', `${server.name} lists nothing that starts with this.`);
    return entries.map(({ uri }) => ({ server, uri, mayRunLookup: false, note: member.note }));
  }

  async #noteReading(
    set: ContextSet,
    { positions }: Expansion,
    excerpts: readonly Excerpt[],
    leftOut: readonly LeftOut[],
  ): Promise<void> {
    const content = contentOfSet(set);
    const missing = new Map<string, string>();
    for (const each of leftOut) {
      const item = set.items[positions.get(each.target ?? each) ?? -1];
      if (item) missing.set(contentOfItem(set, item), each.failure.message);
    }
    this.#missing.set(set.key, missing);
    this.#read.fire();
    const known = { key: set.key, content, tokens: await countTokens(excerpts) };
    await this.#sizes.update((sizes) => [known, ...sizes.filter(({ key }) => key !== set.key)].slice(0, MOST_SIZES));
  }
}
