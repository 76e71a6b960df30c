import { join } from 'node:path';
import pLimit from 'p-limit';
import * as z from 'zod';
import { originOf } from '../base/configured-server';
import { digestOf } from '../base/json-digest';
import { type Disposable, Emitter } from '../base/emitter';
import { Failure } from '../base/failure';
import type { Registry } from '../servers/registry';
import type { Server } from '../servers/server';
import { WORKSPACE, type WorkspaceFolder, workspaceFoldersOf } from '../servers/workspace/workspace';
import { withMembers, withoutItems, withoutSet, withSetRenamed } from './set-edits';
import {
  nameProblem,
  type ParsedSet,
  type ParsedSetFile,
  parseMember,
  SET_LIMITS,
  type SetItem,
  type SetMember,
} from './set-file';
import { StoredValue } from '../base/store';
import { FileWatcher } from '../base/disk';
import { editSetFile, readSetFile } from './set-files';
import type { Platform } from '../servers/platform';

export const SET_FILE = '.vscode/mcp-context.json';

export interface SetPlace {
  readonly path: string;
  /** Undefined for the file that comes with the sample server, which is trusted and cannot be edited. */
  readonly folder: WorkspaceFolder | undefined;
}

export interface ContextSet extends ParsedSet, SetPlace {
  /** The same for as long as its file and name are. */
  readonly key: string;
  /** The servers that its items' names stand for in this window. */
  readonly servers: ReadonlyMap<string, Server | undefined>;
}

export interface SetFile extends SetPlace, ParsedSetFile {
  readonly sets: readonly ContextSet[];
}

/** What the user adds, with the server itself in place of its name. */
export type NewMember = SetMember<Server>;

const addressOf = (member: SetMember): string => digestOf({ ...member, note: undefined });
const setIn = ({ sets }: ParsedSetFile, name: string): ParsedSet | undefined => sets.find((set) => set.name === name);

const approvalsSchema = z.object({ approved: z.record(z.string(), z.string()) });

/** The folder's own server before the user's, and one that can start before one that cannot. */
function serverNamed(name: string, { folder }: SetPlace, servers: readonly Server[]): Server | undefined {
  if (!folder) return servers.find(({ session }) => session.server.scope === 'sample');
  const rank = ({ name: own, session: { server } }: Server): number => {
    const isOfFolder =
      server.scope === 'workspace' && server.locations.some(({ file }) => file.startsWith(join(folder.path, '/')));
    const distance = server.scope === 'user' ? 1 : 2;
    return (own === name ? 0 : 8) + (server.unusable ? 4 : 0) + (isOfFolder ? 0 : distance);
  };
  return servers
    .filter((server) => server.name.toLowerCase() === name.toLowerCase())
    .sort((a, b) => rank(a) - rank(b))[0];
}

/** A set names a file by its path from its own folder. Where the workspace has several, a URI starts with the folder's name. */
function inFolder(item: SetItem, { folder }: SetPlace): SetItem {
  const { member } = item;
  if (member?.server !== WORKSPACE.name || !folder) return item;
  const { index, line } = item;
  return member.prefix === undefined
    ? { index, line, member: { ...member, uri: folder.prefix + member.uri } }
    : { index, line, member: { ...member, prefix: folder.prefix + member.prefix } };
}

/** Whether the set of that place can name it. */
export function canHold({ folder }: SetPlace, added: NewMember): boolean {
  const address = added.uri ?? added.prefix;
  return added.server.key !== WORKSPACE.key || (folder !== undefined && address.startsWith(folder.prefix));
}

/** As the file of that place would have it. */
function fieldsOf({ server, ...named }: NewMember, { folder }: SetPlace): object {
  if (server.key !== WORKSPACE.key) return { ...named, server: server.name };
  const path = (named.uri ?? named.prefix).slice(folder?.prefix.length);
  return { file: `./${path}`, section: named.section, note: named.note };
}

function resolved(set: ParsedSet, place: SetPlace, servers: readonly Server[]): ContextSet {
  const names = set.items.flatMap(({ member }) => member?.server ?? []);
  return {
    ...set,
    items: set.items.map((item) => inFolder(item, place)),
    path: place.path,
    folder: place.folder,
    key: digestOf([place.folder && place.path, set.name]).slice(0, 24),
    servers: new Map(names.map((name) => [name, serverNamed(name, place, servers)])),
  };
}

/** Changes with what a set would read: its items, and the definitions of the servers that they name. */
export function contentOfSet({ items, servers }: Pick<ContextSet, 'items' | 'servers'>): string {
  const definitionOf = (server: Server | undefined): string | undefined => server && originOf(server.session.server).id;
  return digestOf(items.map(({ member }) => member && [member, definitionOf(servers.get(member.server))]));
}

/** The context sets of the workspace: reads and watches their files, edits them, and knows which are approved. */
export class SetLibrary implements Disposable {
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  readonly #parsed = new Map<string, Promise<ParsedSetFile>>();
  readonly #approvals: StoredValue<z.output<typeof approvalsSchema>>;
  readonly #edits = pLimit(1);
  readonly #watcher = new FileWatcher((path) => this.#reread(path));
  readonly #listeners: Disposable[];

  constructor(
    private readonly platform: Pick<Platform, 'workspace' | 'setFolders' | 'onDidChange' | 'store' | 'paths'>,
    private readonly registry: Registry,
  ) {
    this.#approvals = new StoredValue(platform.store, {
      area: 'global',
      key: 'sets.approvals',
      schema: approvalsSchema,
    });
    let known = digestOf(platform.workspace());
    this.#listeners = [
      registry.onDidChange((server) => server ?? this.#changed.fire()),
      platform.onDidChange(() => {
        const current = digestOf(platform.workspace());
        if (current !== known) this.#changed.fire();
        known = current;
      }),
    ];
  }

  /** Where sets may be. An untrusted workspace has none. */
  get places(): SetPlace[] {
    return workspaceFoldersOf(this.platform).map((folder) => ({ folder, path: join(folder.path, SET_FILE) }));
  }

  async files(): Promise<SetFile[]> {
    const servers = await this.registry.sources();
    const { places } = this;
    this.#watcher.watchOnly(places.map(({ path }) => path));
    if (servers.some(({ session }) => session.server.scope === 'sample')) {
      places.push({ folder: undefined, path: join(this.platform.paths.bundles, '../media/sample-sets.json') });
    }
    return Promise.all(
      places.map(async (place) => {
        const parsing = this.#parsed.get(place.path) ?? readSetFile(place.path);
        this.#parsed.set(place.path, parsing);
        const { sets, problem } = await parsing;
        return { ...place, problem, sets: sets.map((set) => resolved(set, place, servers)) };
      }),
    );
  }

  async all(): Promise<ContextSet[]> {
    return (await this.files()).flatMap(({ sets }) => sets);
  }

  /** Several folders may each have a set of one name. Fails where none has, and says why. */
  async named(name: string): Promise<[ContextSet, ...ContextSet[]]> {
    // The watcher may not have seen an edit of a moment ago.
    this.#parsed.clear();
    const files = await this.files();
    const sets = files.flatMap((file) => file.sets);
    const exact = sets.filter((set) => set.name === name);
    const [first, ...rest] =
      exact.length > 0 ? exact : sets.filter((set) => set.name.toLowerCase() === name.toLowerCase());
    if (first) return [first, ...rest];
    const broken = files.find(({ problem }) => problem);
    let reason = `No set is named "${name}" in ${SET_FILE}.`;
    if (!this.platform.workspace().trusted) reason = 'An untrusted workspace has no sets. Trust it to use them.';
    else if (broken) reason = `${broken.path} cannot be read. ${broken.problem?.message ?? ''}`;
    throw new Failure('not-found', reason);
  }

  async isApproved(set: ContextSet): Promise<boolean> {
    return !set.folder || (await this.#approvals.read())?.approved[set.key] === contentOfSet(set);
  }

  /** `content` is what the user was shown. */
  async approve(set: ContextSet, content = contentOfSet(set)): Promise<void> {
    await this.#approvals.update((stored) => ({ approved: { ...stored?.approved, [set.key]: content } }));
  }

  forgetApprovals(): Promise<void> {
    return this.#approvals.clear();
  }

  /** Makes the set and its file where needed. Gives the number of members that were not in it yet. */
  async add(place: SetPlace, name: string, added: readonly NewMember[]): Promise<number> {
    const servers = await this.registry.sources();
    const members = new Map<string, SetMember>();
    for (const each of added) {
      if (!canHold(place, each))
        throw new Failure('denied', 'A set can hold only the files of its own workspace folder.');
      const member = parseMember(fieldsOf(each, place));
      if (typeof member === 'string') throw new Failure('denied', member);
      const address = member.uri ?? member.prefix;
      if (each.server.session.mask(address) !== address) {
        throw new Failure(
          'denied',
          'That URI holds a credential of its server, which does not belong in a shared file. Pin it instead.',
        );
      }
      if (serverNamed(member.server, place, servers) !== each.server) {
        const message = `In a set, "${member.server}" would mean another server of that name. Rename one of the two.`;
        throw new Failure('denied', message);
      }
      members.set(addressOf(member), member);
    }
    await this.#edit(place, name, name, (text, set) => {
      const problem = nameProblem(name) ?? set?.problem;
      if (problem) throw new Failure('unavailable', `Nothing was added to "${name}". ${problem}`);
      for (const { member } of set?.items ?? []) if (member) members.delete(addressOf(member));
      if ((set?.items.length ?? 0) + members.size > SET_LIMITS.items) {
        const message = `A set may have ${SET_LIMITS.items} items at most. Add a folder instead of its resources.`;
        throw new Failure('too-large', message);
      }
      return withMembers(text, name, [...members.values()]);
    });
    return members.size;
  }

  removeItems(set: ContextSet, items: readonly SetItem[]): Promise<void> {
    const meaning = ({ index, member, problem }: SetItem): string => digestOf([index, member, problem]);
    return this.#edit(set, set.name, set.name, (text, current) => {
      const present = new Set(current?.items.map((item) => meaning(inFolder(item, set))));
      if (!items.every((item) => present.has(meaning(item))))
        throw new Failure('not-found', `"${set.name}" has changed on disk. Choose the item again.`);
      const indexes = items.map(({ index }) => index);
      return withoutItems(text, set.name, indexes);
    });
  }

  remove(set: ContextSet): Promise<void> {
    return this.#edit(set, set.name, set.name, (text) => withoutSet(text, set.name));
  }

  rename(set: ContextSet, newName: string): Promise<void> {
    return this.#edit(set, set.name, newName, (text, _current, { sets }) => {
      const isTaken = newName !== set.name && sets.some(({ name }) => name === newName);
      const problem = isTaken ? `Another set is named "${newName}".` : nameProblem(newName);
      if (problem) throw new Failure('denied', problem);
      return withSetRenamed(text, set.name, newName);
    });
  }

  dispose(): void {
    for (const each of [this.#watcher, ...this.#listeners]) each.dispose();
  }

  /** The user's own edit needs no approval: a set that was new or approved is approved afterwards, and no other. */
  #edit(
    place: SetPlace,
    name: string,
    newName: string,
    edit: (text: string, set: ParsedSet | undefined, file: ParsedSetFile) => string,
  ): Promise<void> {
    return this.#edits(async () => {
      if (!this.places.some(({ path }) => path === place.path)) {
        throw new Failure('denied', 'Only the sets of a trusted workspace folder can be changed.');
      }
      const servers = await this.registry.sources();
      const { before, after } = await editSetFile(place.path, (text, file) => edit(text, setIn(file, name), file));
      const old = setIn(before, name);
      const current = setIn(after, newName);
      const wasTrusted = !old?.items.length || (await this.isApproved(resolved(old, place, servers)));
      if (current && wasTrusted) await this.approve(resolved(current, place, servers));
      this.#reread(place.path);
    });
  }

  #reread(path: string): void {
    this.#parsed.delete(path);
    this.#changed.fire();
  }
}
