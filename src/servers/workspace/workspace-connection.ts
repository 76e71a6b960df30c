import { realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { Connection, Page, ReadReply, ReadRequest, SourceChange, Subscription } from '../../base/connection';
import { type Disposable, Emitter } from '../../base/emitter';
import { Failure } from '../../base/failure';
import type { ResourceEntry } from '../../base/resource';
import { someOf } from '../../base/wording';
import type { Platform } from '../platform';
import { EXCLUDE_SETTINGS, excludeRulesOf, excluding } from './excludes';
import { FolderTree } from './folder-tree';
import { readRegularFile, realPathIn } from './read-file';
import { workspaceFoldersOf } from './workspace';

const FOLDERS_PER_PAGE = 32;
/** Each new read of such a file would cost its size twice over. A change ends the copy at once. */
const LARGE = { bytes: 8 << 20, keptMs: 60_000 };

interface Root {
  readonly prefix: string;
  readonly location: Promise<string>;
  readonly tree: FolderTree;
}

interface Place {
  readonly root: Root;
  readonly path: readonly string[];
}

function pageOf<Entry>(entries: readonly Entry[], nextCursor?: string): Page<Entry> {
  return { entries, rejected: [], unnamedRejects: 0, size: 0, nextCursor, ttlMs: undefined };
}

const nothing = (): Promise<Page<never>> => Promise.resolve(pageOf([]));

/** The files of the workspace's folders. It follows the disk, the excludes and the choice of folders. */
export class WorkspaceConnection implements Connection {
  readonly info = { revision: '', hasResources: true, hasCompletions: false, hasTools: false };
  /** Only the session ends it. */
  readonly ended = new Promise<never>(() => undefined);
  readonly listTemplates = nothing;
  readonly listSkills = nothing;
  readonly listDirectory = nothing;
  readonly getSkill = (): Promise<undefined> => Promise.resolve(undefined);
  readonly complete: Connection['complete'] = () => Promise.resolve({ values: [], hasMore: false });
  readonly #changed = new Emitter<SourceChange>();
  readonly #listener: Disposable;
  #roots: readonly Root[] = [];
  #configuration = '';
  #walk: AsyncIterator<ResourceEntry[], void> | undefined;
  #isListChanged = false;

  constructor(
    private readonly platform: Pick<Platform, 'workspace' | 'setFolders' | 'settings' | 'onDidChange'>,
    private readonly mostBytes: () => number,
  ) {
    this.#listener = platform.onDidChange(() => this.#configure());
    this.#configure();
  }

  get raw(): never {
    throw new Failure('denied', 'The workspace is no server, so there is nothing to check.');
  }

  async listResources(cursor: string | undefined): Promise<Page<ResourceEntry>> {
    if (cursor === undefined || !this.#walk) {
      // When no watcher caused it, listing reads the disk again, since a network drive announces no changes.
      for (const { tree } of this.#roots) if (!this.#isListChanged || !tree.isWatched) tree.forget([]);
      this.#isListChanged = false;
      this.#walk = walk(this.#roots);
    }
    const { value } = await this.#walk.next();
    return value ? pageOf(value, String(Number(cursor ?? 0) + 1)) : pageOf([]);
  }

  async read({ uri, isNamed }: ReadRequest): Promise<ReadReply> {
    const { root, path } = await this.#locate(uri);
    const isListed = await root.tree.lists(path).catch(() => false);
    if (!isNamed && !isListed) {
      const message = `"${uri}" is not among the workspace's files: git or the editor's settings exclude it.`;
      throw new Failure('denied', message);
    }
    const bytes = await readRegularFile(join(await root.location, ...path), this.mostBytes());
    const isKept = isListed && root.tree.isWatched && bytes.length > LARGE.bytes;
    return { type: 'contents', items: [{ bytes }], ttlMs: isKept ? LARGE.keptMs : undefined };
  }

  /** The folders of what is excluded are not watched. */
  async watchResource(uri: string, onUpdate: (updatedUri: string) => void): Promise<Subscription | undefined> {
    const { root, path } = (await this.#locate(uri).catch(() => undefined)) ?? {};
    if (!root || !path || !(await root.tree.lists(path)) || !root.tree.isWatched) return undefined;
    const own = root.prefix + path.join('/');
    return this.#subscribe(
      (change) => (change.isFolder ? own.startsWith(change.uri) : own === change.uri) && onUpdate(uri),
    );
  }

  watchLists(onChange: (change: SourceChange) => void): Promise<Subscription> {
    const isWatched = (): boolean => this.#roots.every(({ tree }) => tree.isWatched);
    return Promise.resolve({
      ...this.#subscribe(onChange),
      announcesUpdates: true,
      get missesResources() {
        return !isWatched();
      },
    });
  }

  close(): Promise<void> {
    this.#listener.dispose();
    for (const { tree } of this.#roots) tree.close();
    return Promise.resolve();
  }

  #subscribe(listener: (change: SourceChange) => unknown): Subscription {
    const subscription = this.#changed.event(listener);
    return { ended: this.ended, close: () => subscription.dispose() };
  }

  /** A path without its folder's name, as one that was stored before a second folder came, is of the first that has it. */
  async #locate(uri: string): Promise<Place> {
    const named = this.#roots.find(({ prefix }) => uri.startsWith(prefix));
    for (const root of named ? [named] : this.#roots) {
      const path = await realPathIn(await root.location, uri.slice(named?.prefix.length));
      if (path) return { root, path };
    }
    throw new Failure('not-found', `The workspace has no file "${uri}".`);
  }

  #configure(): void {
    const folders = workspaceFoldersOf(this.platform).map((folder) => ({
      ...folder,
      excludes: excludeRulesOf(EXCLUDE_SETTINGS.map((key) => this.platform.settings.get(key, folder))),
    }));
    const configuration = JSON.stringify(folders);
    if (configuration === this.#configuration) return;
    this.#configuration = configuration;
    for (const { tree } of this.#roots) tree.close();
    this.#roots = folders.map(({ prefix, path: location, excludes }) => ({
      prefix,
      location: realpath(location).catch(() => location),
      tree: new FolderTree(location, excluding(excludes), ({ path, isFolder, isListChanged }) => {
        this.#isListChanged ||= isListChanged;
        this.#changed.fire({ uri: prefix + [...path, ...(isFolder ? [''] : [])].join('/'), isFolder, isListChanged });
      }),
    }));
    this.#changed.fire({ uri: '', isFolder: true, isListChanged: true });
  }
}

/** Level by level, so that the top of the tree is there first. After the last page, it fails for what it had to leave out. */
async function* walk(roots: readonly Root[]): AsyncGenerator<ResourceEntry[], void> {
  const waiting = roots.map((root): Place => ({ root, path: [] }));
  const closed: string[] = [];
  while (waiting.length > 0) {
    const places = waiting.splice(0, FOLDERS_PER_PAGE);
    const outcomes = await Promise.allSettled(places.map(({ root, path }) => root.tree.contentsOf(path)));
    yield outcomes.flatMap((outcome, at) => {
      const { root, path } = places[at] as Place;
      const start = root.prefix + [...path, ''].join('/');
      if (outcome.status === 'rejected') {
        const { code = 'unknown' } = outcome.reason as NodeJS.ErrnoException;
        if (code !== 'ENOENT' || path.length === 0) closed.push(`${start || '.'} (${code})`);
        return [];
      }
      for (const name of outcome.value.folders) waiting.push({ root, path: [...path, name] });
      return Array.from(outcome.value.files, (name) => ({ uri: start + name, name }));
    });
  }
  if (closed.length > 0) throw new Failure('upstream', `these folders cannot be read: ${someOf(closed)}.`);
}
