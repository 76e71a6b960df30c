import { hash, randomUUID } from 'node:crypto';
import { mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { GuardedLauncher } from '../../config/starting/launcher';
import type { Registry } from '../registry';
import type { Server } from '../server';
import type { Platform } from '../platform';
import { namesIn, readSmallFile } from '../../base/disk';
import type { Catalog } from './catalog';
import { linesOfList, LIST_RECORD_VERSION, listOfLines, type RememberedList } from './list-record';

const MOST_BYTES = { ofOne: 32 << 20, ofAll: 128 << 20 };
/** Whoever waited for a list is searching it just then. A list that is walked again and again is written less often. */
const WRITE_DELAY_MS = { first: 750, later: 30_000 };

const shortHash = (text: string): string => hash('sha256', text).slice(0, 24);

interface Pending {
  readonly timer: NodeJS.Timeout;
  readonly list: RememberedList;
}

/** Keeps each server's last list on disk, under its definition and credentials, for as long as it has no newer one. */
export class RememberedLists {
  readonly #files: ListFiles | undefined;
  /** No removal may overtake a write. */
  readonly #queue = pLimit(1);
  readonly #recalled = new WeakMap<Server, Promise<void>>();
  readonly #noted = new WeakMap<Server, WeakRef<Catalog['resources']>>();
  readonly #pending = new Map<Server, Pending>();

  constructor(
    private readonly platform: Pick<Platform, 'paths' | 'workspace' | 'log'>,
    private readonly registry: Registry,
    private readonly launcher: Pick<GuardedLauncher, 'identityOf'>,
  ) {
    const { lists } = platform.paths;
    this.#files = lists === undefined ? undefined : new ListFiles(lists, MOST_BYTES.ofAll);
    registry.onDidChange((server) => server && server !== registry.workspace && this.#note(server));
    registry.onDidReplaceCache((server) => void this.forget(server).catch(platform.log.error));
  }

  /** Gives each server that has no list its remembered one, and removes those of servers that are gone. Starts nothing. */
  async recall(): Promise<void> {
    const servers = await this.registry.allWithBrokenFiles();
    for (const server of servers.filter(({ lists, session }) => !lists.catalog.isLoaded && !session.server.unusable)) {
      // It may have been disconnected a moment after it was listed.
      this.#write(server);
      const recalled = this.#recalled.get(server) ?? this.#run((files) => this.#read(files, server));
      this.#recalled.set(server, recalled);
      await recalled;
    }
    // A file with a typo does not say which servers it has.
    if (servers.some(({ session }) => session.server.unusable?.reason === 'broken-file')) return;
    const names = new Set(servers.map((server) => this.#nameOf(server)));
    await this.#run((files) => files.remove(this.#workspaceName, (name) => names.has(name.replace(/\..*/, ''))));
  }

  async forget(server: Server): Promise<void> {
    this.#drop(server);
    await this.#queue(() => this.#files?.remove(this.#nameOf(server)));
  }

  /** Those of every workspace. */
  async forgetAll(): Promise<void> {
    for (const server of await this.registry.all()) this.#drop(server);
    await this.#queue(() => this.#files?.remove(''));
  }

  /** Writes what is waiting to be written. */
  async flush(): Promise<void> {
    for (const server of [...this.#pending.keys()]) this.#write(server);
    await this.#queue(() => undefined);
  }

  /** One definition can list other things in another workspace, through `${workspaceFolder}` or its working folder. */
  get #workspaceName(): string {
    const { folders, file } = this.platform.workspace();
    return shortHash(JSON.stringify([LIST_RECORD_VERSION, file, folders.map(({ path }) => path)]));
  }

  #nameOf({ key }: Server): string {
    return `${this.#workspaceName}-${shortHash(key)}`;
  }

  /** A list that cannot be kept or read costs only the wait for the server. */
  async #run(work: (files: ListFiles) => Promise<void>): Promise<void> {
    await this.#queue(() => this.#files && work(this.#files)).catch(this.platform.log.error);
  }

  #drop(server: Server): void {
    clearTimeout(this.#pending.get(server)?.timer);
    this.#pending.delete(server);
    void this.#queue(() => server.cache.catalog.remember(undefined));
  }

  async #read(files: ListFiles, server: Server): Promise<void> {
    const { catalog } = server.cache;
    const name = this.#nameOf(server);
    const lines = await files.read(name);
    const owner = lines && (await this.launcher.identityOf(server.session.server));
    if (!lines || owner === undefined) return;
    const list = await listOfLines(lines, owner);
    if (list) catalog.remember(list);
    else await files.remove(name);
  }

  #note(server: Server): void {
    const { resources, templates, isLoaded, isLoading } = server.lists.catalog;
    const failure = server.session.failure ?? resources.failure;
    // Whatever the list was fetched with no longer opens it.
    if (failure?.needs === 'sign-in') this.forget(server).catch(this.platform.log.error);
    if (failure || !isLoaded || isLoading || this.#noted.get(server)?.deref() === resources) return;
    const delay = this.#noted.has(server) ? WRITE_DELAY_MS.later : WRITE_DELAY_MS.first;
    this.#noted.set(server, new WeakRef(resources));
    this.#recalled.delete(server);
    const isComplete = resources.isComplete && templates.isComplete;
    this.#pending.set(server, {
      timer: this.#pending.get(server)?.timer ?? setTimeout(() => this.#write(server), delay).unref(),
      list: { at: Date.now(), isComplete, resources: resources.entries, templates: templates.entries },
    });
  }

  #write(server: Server): void {
    const pending = this.#pending.get(server);
    if (!pending) return;
    clearTimeout(pending.timer);
    this.#pending.delete(server);
    const { secrets, server: configured } = server.session;
    void this.#run(async (files) => {
      const owner = await this.launcher.identityOf(configured);
      if (owner === undefined) return;
      const lines = await linesOfList(pending.list, { owner, secrets, mostBytes: MOST_BYTES.ofOne });
      await files.write(this.#nameOf(server), lines);
    });
  }
}

/** A folder of files of lines that only their owner can read. Past its limit, the oldest go. Another window may remove any at any time. */
export class ListFiles {
  constructor(
    private readonly root: string,
    private readonly mostBytes: number,
  ) {}

  async read(name: string): Promise<string[] | undefined> {
    const bytes = await readSmallFile(join(this.root, name), this.mostBytes / 2 ** 20);
    return bytes && new TextDecoder().decode(bytes).trimEnd().split('\n');
  }

  async write(name: string, lines: readonly string[]): Promise<void> {
    // Another window must never read half of it.
    const draft = join(this.root, `${name}.${randomUUID()}`);
    await mkdir(this.root, { recursive: true, mode: 0o700 });
    await writeFile(draft, lines, { mode: 0o600 });
    await rename(draft, join(this.root, name));
    await this.#trim();
  }

  /** Those whose names begin so. */
  async remove(prefix: string, isKept: (name: string) => boolean = () => false): Promise<void> {
    for (const name of await namesIn(this.root)) {
      if (name.startsWith(prefix) && !isKept(name)) await rm(join(this.root, name), { force: true });
    }
  }

  async #trim(): Promise<void> {
    const paths = (await namesIn(this.root)).map((name) => join(this.root, name));
    const found = await Promise.allSettled(paths.map(async (path) => ({ path, stats: await stat(path) })));
    const files = found.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
    let bytes = 0;
    for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
      bytes += stats.size;
      if (bytes > this.mostBytes) await rm(path, { force: true });
    }
  }
}
