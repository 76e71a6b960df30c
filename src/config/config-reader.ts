import { setTimeout as sleep } from 'node:timers/promises';
import { digestOf } from '../base/json-digest';
import { type ConfigFile, filesInFolder } from './files';
import type { Machine } from './machine';
import { readConfig, type Reading } from './reading';
import type { Disposable } from '../base/emitter';
import { messageOf } from '../base/failure';
import { FileWatcher, namesIn, readSmallFile } from '../base/disk';

const REWRITE_WAITS_MS = [50, 150, 250];
const MISSING =
  'This file does not exist. Create it, or remove it from the setting "mcpResources.additionalConfigFiles".';

const hasServers = (readings: readonly Reading[]): boolean => readings.some(({ entries }) => entries.length > 0);
const broken = (file: ConfigFile, message: string): Reading => ({ file, entries: [], problem: { message, line: 0 } });

/** Reads configuration files, and again only those that changed. */
export class ConfigReader implements Disposable {
  readonly #byPath = new Map<string, readonly Reading[]>();
  readonly #stale = new Set<string>();
  readonly #watcher: FileWatcher;
  #files = '';

  constructor(
    private readonly machine: Machine,
    onChange: () => void,
  ) {
    this.#watcher = new FileWatcher((path) => {
      this.markStale(path);
      onChange();
    });
  }

  markStale(path: string): void {
    this.#stale.add(path);
  }

  /** In the order of `places`. One call at a time. */
  async of(places: readonly ConfigFile[]): Promise<Reading[]> {
    const files = (await Promise.all(places.map((place) => this.#filesAt(place)))).flat();
    const paths = [...new Set(files.map(({ path }) => path))];
    const haveFilesChanged = this.#files !== digestOf(files);
    this.#files = digestOf(files);
    for (const path of this.#byPath.keys()) if (!paths.includes(path)) this.#byPath.delete(path);
    this.#watcher.watchOnly([...paths, ...places.map(({ path }) => path)]);
    const due = paths.filter((path) => this.#stale.delete(path) || haveFilesChanged);
    await Promise.all(due.map((path) => this.#update(path, files)));
    return files.flatMap((file) => this.#lastReadingOf(file) ?? []);
  }

  dispose(): void {
    this.#watcher.dispose();
  }

  async #filesAt(place: ConfigFile): Promise<ConfigFile[]> {
    return place.isFolder ? filesInFolder(place, await namesIn(place.path), this.machine) : [place];
  }

  async #update(path: string, all: readonly ConfigFile[]): Promise<void> {
    const files = all.filter((file) => file.path === path);
    let readings = await this.#read(path, files);
    // A program that rewrites its file leaves it empty or missing for a moment, which must not end connections.
    for (const wait of hasServers(this.#byPath.get(path) ?? []) ? REWRITE_WAITS_MS : []) {
      if (hasServers(readings)) break;
      await sleep(wait);
      readings = await this.#read(path, files);
    }
    this.#byPath.set(path, readings);
  }

  async #read(path: string, files: readonly ConfigFile[]): Promise<Reading[]> {
    try {
      const bytes = await readSmallFile(path, files[0]?.maxMegabytes);
      if (bytes) return readConfig(files, bytes, this.machine).map((reading) => this.#orLastGood(reading));
      return files.filter(({ required }) => required).map((file) => broken(file, MISSING));
    } catch (error) {
      return files.map((file) => this.#orLastGood(broken(file, messageOf(error))));
    }
  }

  /** A typo in mid-edit must not end connections, so a broken file keeps what it last held. */
  #orLastGood(reading: Reading): Reading {
    const { file, problem } = reading;
    return problem ? { ...(this.#lastReadingOf(file) ?? reading), file, problem } : reading;
  }

  #lastReadingOf({ path, slug }: ConfigFile): Reading | undefined {
    return this.#byPath.get(path)?.find(({ file }) => file.slug === slug);
  }
}
