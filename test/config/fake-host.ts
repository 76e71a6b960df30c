import { configFiles, filesInFolder, type Search } from '../../src/config/files';
import type { Environment, Folder } from '../../src/config/machine';
import { readConfig } from '../../src/config/reading';
import { restrict } from '../../src/config/starting/policy';
import { serverConfigsOf, type ServerConfig } from '../../src/config/server-configs';
import { GuardedLauncher, type PreparedLaunch } from '../../src/config/starting/launcher';
import type { ApprovalQuestion, InputQuestion, LaunchHost } from '../../src/config/starting/launch-host';
import type { ConfiguredServer } from '../../src/base/configured-server';
import type { Surroundings } from '../../src/config/starting/variables';
import { MemoryStore } from '../support/memory-store';

export const USER = '/data/User/mcp.json';
export const WORKSPACE = '/shop/.vscode/mcp.json';

/** A machine, a workspace and a user in memory, for the tests of `src/config`. */
export class FakeHost {
  platform: NodeJS.Platform = 'linux';
  home = '/home/ada';
  env: Environment = { PATH: '/bin' };
  trusted = true;
  folders: Folder[] = [{ name: 'shop', path: '/shop' }];
  workspaceFile?: string;
  settings: Record<string, unknown> = {};
  /** The values of a setting by scope, the organisation's first. */
  scopes: Record<string, unknown[]> = {};
  sourcesOff: string[] = [];
  additionalFiles: string[] = [];
  approve: () => boolean | Promise<boolean> = () => true;
  answer: (question: InputQuestion) => string | undefined | Promise<string> = ({ id }) => `typed-${id}`;
  helperOutput = '{"X-Token": "from-helper"}';
  helperEnv: Environment = {};

  store = new MemoryStore();
  /** Each question and each execution, in order. */
  readonly events: string[] = [];
  readonly dialogs: ApprovalQuestion[] = [];
  readonly withdrawn: string[] = [];
  watched: readonly string[] = [];
  launcher = this.newWindow();

  /** A file is bytes, text, or a value to be written as JSON. */
  constructor(
    readonly files: Record<string, unknown>,
    overrides: Partial<FakeHost> = {},
  ) {
    Object.assign(this, overrides);
  }

  get search(): Search {
    const { platform, home, env, trusted, folders, workspaceFile, sourcesOff, additionalFiles } = this;
    const workspace = { trusted, folders, file: workspaceFile };
    return { machine: { platform, home, env }, workspace, editorFolder: '/data/User', sourcesOff, additionalFiles };
  }

  get surroundings(): Surroundings {
    const getByScope = (key: string) => this.scopes[key] ?? [undefined, this.settings[key]];
    const get = (key: string) => getByScope(key).at(-1);
    return { ...this.search, settings: { get, getOwn: get, getByScope }, readFile: async (path) => this.#bytes(path) };
  }

  get rows(): ServerConfig[] {
    const readings = configFiles(this.search)
      .flatMap((place) => {
        const names = Object.keys(this.files).flatMap((path) =>
          path.startsWith(`${place.path}/`) ? path.slice(place.path.length + 1) : [],
        );
        return place.isFolder ? filesInFolder(place, names, this.search.machine) : place;
      })
      .flatMap((file) => {
        const bytes = this.#bytes(file.path);
        return bytes ? readConfig([file], bytes, this.search.machine) : [];
      });
    return serverConfigsOf(readings).map((row) => restrict(row, this.surroundings));
  }

  get servers(): ConfiguredServer[] {
    return this.rows.map(({ server }) => server);
  }

  /** By key or name; without either, the first. */
  server(wanted?: string): ConfiguredServer {
    const server = this.servers.find(({ key, name }) => wanted === undefined || key === wanted || name === wanted);
    if (!server) throw new Error(`no server ${wanted}`);
    return server;
  }

  prepare(
    wanted?: string,
    { interactive = true, signal = new AbortController().signal } = {},
  ): Promise<PreparedLaunch> {
    return this.launcher.prepare(this.server(wanted), { interactive, signal });
  }

  newWindow(): GuardedLauncher {
    const noting = <Result>(event: string, result: () => Result): Result => (this.events.push(event), result());
    const host: LaunchHost = {
      configs: async () => this.rows,
      surroundings: () => this.surroundings,
      watchEnvFiles: (paths) => (this.watched = paths),
      store: this.store,
      askApproval: async (question) => (this.dialogs.push(question), noting('approval', this.approve)),
      askInput: async (question) => noting(`input ${question.id}`, () => this.answer(question)),
      runCommand: async (command) => noting(`command ${command}`, () => `result-of-${command}`),
      runHelper: async (command, { cwd, env }) => {
        this.helperEnv = env;
        return noting(`helper ${command} in ${cwd}`, () => this.helperOutput);
      },
    };
    this.launcher = new GuardedLauncher(host);
    this.launcher.onDidChangeLaunch((key) => this.withdrawn.push(key));
    return this.launcher;
  }

  #bytes(path: string): Uint8Array | undefined {
    const content = this.files[path];
    if (content === undefined || content instanceof Uint8Array) return content;
    return Buffer.from(typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  }
}
