import * as vscode from 'vscode';
import * as z from 'zod';
import { configFiles } from '../../core/config/files';
import { restrict } from '../../core/config/restrictions';
import { appearanceOf, serverConfigsOf, type ServerConfig } from '../../core/config/server-configs';
import { sampleConfig } from '../../core/config/sample';
import { GuardedLauncher } from '../../core/config/starting/launcher';
import type { Asking } from '../../core/config/starting/launch-host';
import { VersionedSlot } from '../../core/config/versioned-slot';
import { Emitter, type Disposable, type Event } from '../../core/model/emitter';
import type { ConfiguredServer, Launcher, PreparedLaunch } from '../../core/model/configured-server';
import { secretSlot, stateSlot } from '../slots';
import { addServer } from './add-server';
import { FileWatcher, isFolder, readSmallFile } from '../../node/disk';
import { currentRestrictions, currentSearch, currentSurroundings, machine } from '../platform/workspace';
import { askApproval, askInput } from '../platform/start-prompts';
import { Readings } from '../../node/config-reader';

const HELPER_MS = 10_000;

/** The servers in the user's and the workspace's files, kept current, and the guarded way to start them. */
export class Configuration implements Launcher, vscode.Disposable {
  readonly #changed = new Emitter();
  /** The list changed, or a server's id or `blocked`. A server that only moves within its file is no change. */
  readonly onDidChange: Event<void> = this.#changed.event;
  /** The key of a server that keeps its id but would now start differently, or not without a question. */
  readonly onDidChangeLaunch: Event<string>;
  readonly #readings = new Readings(machine, () => void this.#refresh());
  readonly #envFiles = new FileWatcher(() => void this.#launcher.recheck());
  readonly #subscriptions: Disposable[] = [this.#readings, this.#envFiles];
  readonly #launcher: GuardedLauncher;
  readonly #sampleIsShown: VersionedSlot<boolean>;
  #configs: Promise<readonly ServerConfig[]> | undefined;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.#sampleIsShown = new VersionedSlot(stateSlot(context, 'config.sampleIsShown'), z.boolean());
    this.#launcher = new GuardedLauncher({
      configs: () => this.#currentConfigs(),
      surroundings: currentSurroundings,
      readFile: readSmallFile,
      isFolder,
      watchEnvFiles: (paths) => this.#envFiles.watchOnly(paths),
      state: (name) => stateSlot(context, `config.${name}`),
      secret: (name) => secretSlot(context, `config.${name}`),
      askApproval,
      askInput,
      runCommand: async (command, args) => vscode.commands.executeCommand(command, ...args),
      runHelper: async (command, cwd, signal) =>
        (await import('../../mcp/index')).runHeaderHelper(command, { cwd, signal, timeoutMs: HELPER_MS }),
    });
    this.onDidChangeLaunch = this.#launcher.onDidChangeLaunch;
  }

  async servers(): Promise<readonly ConfiguredServer[]> {
    return (await this.#currentConfigs()).map(({ server }) => server);
  }

  prepare(server: ConfiguredServer, options: Asking): Promise<PreparedLaunch> {
    return this.#launcher.prepare(server, options);
  }

  async addServer(): Promise<void> {
    const files = configFiles(currentSearch(this.context));
    const own = files.filter(({ slug }) => slug === 'user');
    const shared = files.filter(({ source, folder }) => source === 'workspace' && folder && vscode.workspace.isTrusted);
    const path = await addServer([...own, ...shared], await this.servers());
    if (!path) return;
    this.#readings.markStale(path);
    await this.#refresh();
  }

  resetInputs(server: ConfiguredServer): Promise<void> {
    return this.#launcher.resetInputs(server);
  }

  forgetApprovals(): Promise<void> {
    return this.#launcher.forgetApprovals();
  }

  async showSample(shown: boolean): Promise<void> {
    await this.#sampleIsShown.write(shown);
    await this.#refresh();
  }

  dispose(): void {
    for (const subscription of this.#subscriptions.splice(0)) subscription.dispose();
  }

  #currentConfigs(): Promise<readonly ServerConfig[]> {
    if (this.#configs) return this.#configs;
    const refresh = (): void => void this.#refresh();
    this.#subscriptions.push(
      // Any setting may matter, through `${config:…}`.
      vscode.workspace.onDidChangeConfiguration(refresh),
      vscode.workspace.onDidChangeWorkspaceFolders(refresh),
      vscode.workspace.onDidGrantWorkspaceTrust(refresh),
    );
    return (this.#configs = this.#load());
  }

  async #load(): Promise<readonly ServerConfig[]> {
    const configs = serverConfigsOf(await this.#readings.of(configFiles(currentSearch(this.context))));
    if (await this.#sampleIsShown.read())
      configs.push(sampleConfig(process.execPath, this.context.asAbsolutePath('dist/sample.js')));
    const restrictions = currentRestrictions();
    return configs.map((config) => restrict(config, restrictions));
  }

  async #refresh(): Promise<void> {
    const before = this.#currentConfigs();
    const after = (this.#configs = before.then(() => this.#load()));
    if (appearanceOf(await before) !== appearanceOf(await after)) this.#changed.fire();
    await this.#launcher.recheck();
  }
}
