import { join } from 'node:path';
import * as z from 'zod';
import { type ConfigFile, configFiles, type Search } from '../config/files';
import { followMoves } from '../config/moves';
import { restrict } from '../config/starting/policy';
import { sampleConfig, type ServerConfig, serverConfigsOf } from '../config/server-configs';
import { unsetVariables } from '../config/starting/resolution';
import { GuardedLauncher } from '../config/starting/launcher';
import { settingIn, type Surroundings } from '../config/starting/variables';
import type { ConfiguredServer } from '../base/configured-server';
import { type Disposable, Emitter } from '../base/emitter';
import { StoredValue } from '../base/store';
import { ConfigReader } from '../config/config-reader';
import { FileWatcher, readSmallFile } from '../base/disk';
import type { Platform } from './platform';

const HELPER_MS = 10_000;

const switchesSchema = z.record(z.string(), z.unknown()).catch({});
const pathSchema = z.string().regex(/^[^\0]*$/);
const pathsSchema = z.array(pathSchema.catch('')).catch([]);

/** The servers in the user's and the workspace's files, kept current from the first use on, and the way to start them. */
export class Configuration implements Disposable {
  readonly #read = new Emitter<readonly ConfiguredServer[]>();
  /** Fires each time that the files have been read, before `servers()` resolves. */
  readonly onDidRead = this.#read.event;
  readonly launcher: GuardedLauncher;
  readonly #reader: ConfigReader;
  /** Watches the files that could set a variable which a row names as unset. */
  readonly #variableFiles: FileWatcher;
  readonly #subscriptions: Disposable[];
  readonly #sampleIsShown: StoredValue<{ data: boolean }>;
  #configs: Promise<readonly ServerConfig[]> | undefined;

  constructor(private readonly platform: Platform) {
    const { store, prompts, machine, log } = platform;
    const envFiles = new FileWatcher(() => void this.launcher.recheck().catch(log.error));
    const refresh = (): void => void this.#refresh().catch(log.error);
    this.#reader = new ConfigReader(machine, refresh);
    this.#variableFiles = new FileWatcher(refresh);
    this.#subscriptions = [this.#reader, this.#variableFiles, envFiles];
    this.#sampleIsShown = new StoredValue(store, {
      area: 'global',
      key: 'config.sampleIsShown',
      schema: z.object({ data: z.boolean() }),
    });
    this.launcher = new GuardedLauncher({
      ...prompts,
      store,
      configs: () => this.#currentConfigs(),
      surroundings: () => this.#surroundings(),
      watchEnvFiles: (paths) => envFiles.watchOnly(paths),
      runHelper: async (command, place, signal) =>
        (await import('../mcp/index')).runHeaderHelper(command, { ...place, signal, timeoutMs: HELPER_MS }),
    });
  }

  async servers(): Promise<readonly ConfiguredServer[]> {
    return (await this.#currentConfigs()).map(({ server }) => server);
  }

  /** The files to which a server may be added: the user's own, then those of a trusted workspace. */
  writableFiles(): ConfigFile[] {
    const search = this.#search();
    const files = configFiles(search);
    const own = files.filter(({ slug }) => slug === 'user' || slug === 'copilot');
    const shared = files.filter(({ source, folder }) => (source === 'workspace' || source === 'portable') && folder);
    return [...own, ...(search.workspace.trusted ? shared : [])];
  }

  /** For a file that was just written, which the watcher would see only later. */
  async reread(path: string): Promise<void> {
    this.#reader.markStale(path);
    await this.#refresh();
  }

  async showSample(shown: boolean): Promise<void> {
    await this.#sampleIsShown.write({ data: shown });
    await this.#refresh();
  }

  dispose(): void {
    for (const subscription of this.#subscriptions.splice(0)) subscription.dispose();
  }

  #surroundings(): Surroundings {
    const { machine, workspace, settings } = this.platform;
    return { machine, workspace: workspace(), settings, readFile: readSmallFile };
  }

  #search(): Search {
    const { machine, workspace, settings, paths } = this.platform;
    // A workspace can switch further sources off, but none of the user's back on.
    const switches = [settingIn(this.#surroundings(), 'mcpResources.sources'), settings.getOwn('mcpResources.sources')];
    return {
      machine,
      workspace: workspace(),
      editorFolder: paths.editor,
      sourcesOff: switches
        .flatMap((value) => Object.entries(switchesSchema.parse(value)))
        .flatMap(([id, isOn]) => (isOn === false ? id : [])),
      additionalFiles: pathsSchema.parse(settings.getOwn('mcpResources.additionalConfigFiles')),
    };
  }

  #currentConfigs(): Promise<readonly ServerConfig[]> {
    if (!this.#configs) {
      // Any setting may matter, through `${config:…}`.
      this.#subscriptions.push(this.platform.onDidChange(() => void this.#refresh().catch(this.platform.log.error)));
      this.#configs = this.#load();
    }
    return this.#configs;
  }

  async #load(): Promise<readonly ServerConfig[]> {
    const { workspace, paths, log, store } = this.platform;
    const written = serverConfigsOf(await this.#reader.of(configFiles(this.#search())));
    const found = await followMoves(store, written, workspace()).catch((error: unknown) => {
      // A full disk must not cost the user their servers.
      log.error(error);
      return written;
    });
    found.push(...(this.platform.givenServers ?? []));
    if ((await this.#sampleIsShown.read())?.data) {
      found.push(sampleConfig(process.execPath, join(paths.bundles, 'sample.js')));
    }
    const configs = await this.#inSurroundings(found);
    this.#read.fire(configs.map(({ server }) => server));
    return configs;
  }

  /** Marks each with what keeps it from starting, or else with the variables that it lacks. */
  async #inSurroundings(configs: readonly ServerConfig[]): Promise<ServerConfig[]> {
    const surroundings = this.#surroundings();
    const watched = new Set<string>();
    const result: ServerConfig[] = [];
    for (const config of configs.map((each) => restrict(each, surroundings))) {
      const { server, entry } = config;
      const unset = entry && !server.unusable && (await unsetVariables({ ...config, entry }, surroundings));
      for (const file of unset ? unset.files : []) watched.add(file);
      result.push(unset ? { ...config, server: { ...server, unsetVariables: unset.names } } : config);
    }
    this.#variableFiles.watchOnly([...watched]);
    return result;
  }

  async #refresh(): Promise<void> {
    this.#configs = this.#currentConfigs().then(() => this.#load());
    await this.#configs;
    await this.launcher.recheck();
  }
}
