import { stat, unwatchFile, watchFile, type Stats } from 'node:fs';
import * as fs from 'node:fs/promises';
import type { Disposable } from './emitter';

const MAX_FILE_MEGABYTES = 4;
const POLL_MS = 500;

/** Undefined for a file that does not exist. */
export async function readSmallFile(path: string, maxMegabytes = MAX_FILE_MEGABYTES): Promise<Uint8Array | undefined> {
  try {
    // Reading a pipe or a device might never end.
    const stats = await fs.stat(path);
    if (!stats.isFile()) throw new Error('It is not a regular file. Replace it with one.');
    if (stats.size > maxMegabytes * 2 ** 20) {
      throw new Error(`It is larger than the limit of ${maxMegabytes} MB. Remove what is no longer needed from it.`);
    }
    return await fs.readFile(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw code ? new Error(`It cannot be read (${code}). Check its permissions.`, { cause: error }) : error;
  }
}

/** None for a folder that is missing or closed to us, as most of those that we try are. */
export function namesIn(folder: string): Promise<string[]> {
  return fs.readdir(folder).catch(() => []);
}

export function isFolder(path: string): Promise<boolean> {
  return fs.stat(path).then(
    (stats) => stats.isDirectory(),
    () => false,
  );
}

/**
 * Watches a changing set of files by polling their metadata. Unlike change events, that also covers folders that do
 * not exist yet, symbolic links, files replaced by a rename and network drives.
 */
export class FileWatcher implements Disposable {
  readonly #listeners = new Map<string, (now: Stats, before: Stats) => void>();
  #isDisposed = false;

  constructor(private readonly onChange: (path: string) => void) {}

  watchOnly(paths: readonly string[]): void {
    for (const [path, listener] of this.#listeners) {
      if (paths.includes(path)) continue;
      unwatchFile(path, listener);
      this.#listeners.delete(path);
    }
    for (const path of this.#isDisposed ? [] : paths) {
      if (this.#listeners.has(path)) continue;
      const listener = (now: Stats, before: Stats): void => {
        // A missing file is reported once at the start, with every field zero.
        if (now.ctimeMs || before.ctimeMs) this.onChange(path);
      };
      this.#listeners.set(path, listener);
      watchFile(path, { interval: POLL_MS, persistent: false }, listener);
      const since = Date.now() - POLL_MS;
      setTimeout(() => this.#reportIfChanged(path, since), POLL_MS).unref();
    }
  }

  dispose(): void {
    this.#isDisposed = true;
    this.watchOnly([]);
  }

  /** Polling compares with its own first look, and so misses a change between the caller's read and that. */
  #reportIfChanged(path: string, since: number): void {
    stat(path, (error, stats) => {
      if (!error && stats.ctimeMs >= since && this.#listeners.has(path)) this.onChange(path);
    });
  }
}
