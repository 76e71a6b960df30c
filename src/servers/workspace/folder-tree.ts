import { type FSWatcher, watch } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { GIT_IGNORE, GitIgnore } from '../../base/git-ignore';
import { giveWay } from '../../base/slices';
import type { IsExcluded } from './excludes';

/** Linux watches one folder at a time. Elsewhere one watcher covers the tree, and one on each folder would lock it. */
const WATCHES_TREES = process.platform !== 'linux';
const ENTRIES_PER_SLICE = 32;

type Path = readonly string[];

/** What is listed of one folder. Links are not, since their targets are either listed or out of reach. */
interface Contents {
  readonly files: ReadonlySet<string>;
  readonly folders: ReadonlySet<string>;
  readonly rules: GitIgnore;
}

interface KnownFolder {
  contents?: Promise<Contents> | undefined;
  rules?: GitIgnore;
  readonly watcher: FSWatcher | undefined;
}

export interface TreeChange {
  readonly path: Path;
  readonly isFolder: boolean;
  readonly isListChanged: boolean;
}

/** The files under one folder that are neither excluded nor ignored. A folder is read on demand, and again after a change. */
export class FolderTree {
  /** False once it is closed, or the system has refused a watcher. */
  isWatched = true;
  readonly #known = new Map<string, KnownFolder>();

  constructor(
    private readonly location: string,
    private readonly isExcluded: IsExcluded,
    private readonly onChange: (change: TreeChange) => void,
  ) {}

  contentsOf(path: Path): Promise<Contents> {
    // The watcher comes first, so that no change falls between it and the read.
    const folder = this.#known.get(keyOf(path)) ?? { watcher: this.#watch(path) };
    this.#known.set(keyOf(path), folder);
    folder.contents ??= this.#read(path, folder);
    return folder.contents;
  }

  async lists(file: Path): Promise<boolean> {
    for (const [depth, name] of file.entries()) {
      const { files, folders } = await this.contentsOf(file.slice(0, depth));
      if (!(depth === file.length - 1 ? files : folders).has(name)) return false;
    }
    return true;
  }

  /** The folder and those in it are read again when they are next needed. */
  forget(path: Path): void {
    const prefix = keyOf(path);
    for (const [key, { watcher }] of this.#known) {
      if (!key.startsWith(prefix)) continue;
      watcher?.close();
      this.#known.delete(key);
    }
  }

  close(): void {
    this.isWatched = false;
    this.forget([]);
  }

  async #read(path: Path, folder: KnownFolder): Promise<Contents> {
    const location = join(this.location, ...path);
    const inherited = path.length > 0 ? (await this.contentsOf(path.slice(0, -1))).rules : new GitIgnore();
    const entries = await readdir(location, { withFileTypes: true });
    const hasRules = entries.some((entry) => entry.name === GIT_IGNORE && entry.isFile());
    const rules = inherited.inside(path, hasRules ? await readFile(join(location, GIT_IGNORE), 'utf8') : undefined);
    folder.rules = rules;
    const names = new Set(entries.map(({ name }) => name));
    const contents = { files: new Set<string>(), folders: new Set<string>(), rules };
    for (const [at, entry] of entries.entries()) {
      if (at % ENTRIES_PER_SLICE === 0) await giveWay();
      const { name } = entry;
      const own = [...path, name];
      if (name === '.git' || this.isExcluded(own.join('/'), names) || rules.ignores(own, entry.isDirectory())) continue;
      if (entry.isFile()) contents.files.add(name);
      else if (entry.isDirectory()) contents.folders.add(name);
    }
    return contents;
  }

  #watch(folder: Path): FSWatcher | undefined {
    if (!this.isWatched || (WATCHES_TREES && folder.length > 0)) return undefined;
    const giveUp = (error: unknown): void => {
      // A folder that is gone, or closed to us, fails when it is read.
      if (/^(?:ENOENT|ENOTDIR|EACCES)$/.test((error as NodeJS.ErrnoException).code ?? '')) return;
      this.close();
      this.onChange({ path: [], isFolder: true, isListChanged: true });
    };
    const note = (event: string, name: string | null): void =>
      name === null ? this.#replaced(folder) : this.#changed([...folder, ...name.split(sep)], event === 'rename');
    try {
      const options = { persistent: false, recursive: WATCHES_TREES };
      return watch(join(this.location, ...folder), options, note).on('error', giveUp);
    } catch (error) {
      giveUp(error);
      return undefined;
    }
  }

  /** The system calls it a rename when a name comes or goes. */
  #changed(path: Path, isRenamed: boolean): void {
    const parent = this.#known.get(keyOf(path.slice(0, -1)));
    if (!parent) return;
    if (isRenamed) parent.contents = undefined;
    if (path.at(-1) === GIT_IGNORE) this.#replaced(path.slice(0, -1));
    else if (isRenamed && this.#known.has(keyOf(path))) this.#replaced(path);
    else if (!parent.rules?.ignores(path, false) || !parent.rules.ignores(path, true)) {
      this.onChange({ path, isFolder: false, isListChanged: isRenamed });
    }
  }

  #replaced(folder: Path): void {
    this.forget(folder);
    this.onChange({ path: folder, isFolder: true, isListChanged: true });
  }
}

function keyOf(folder: Path): string {
  return folder.map((name) => `${name}/`).join('');
}
