import type { Folder, Machine, Workspace } from '../config/machine';
import type { ServerConfig } from '../config/server-configs';
import type { SettingsSource } from '../config/settings';
import type { LaunchHost } from '../config/starting/launch-host';
import type { ConfiguredServer } from '../base/configured-server';
import type { Accounts, AskForClient, SignInBrowser } from '../base/connection';
import type { Event } from '../base/emitter';
import type { Ask } from '../base/question';
import type { Store } from '../base/store';

export interface Paths {
  /** The folder with `worker.js` and `sample.js`. */
  readonly bundles: string;
  /** The editor's `User` folder, which holds its `mcp.json`. */
  readonly editor: string;
  /** Where the snapshots of this workspace go. */
  readonly snapshots: string;
  /** Where the remembered lists of all workspaces go. Without it, none are kept. */
  readonly lists?: string;
  /** The snapshot folders of every workspace. */
  allSnapshots(): Promise<readonly string[]>;
}

/** What is asked of the user on the way to a connection or a read. */
export interface Prompts extends Pick<LaunchHost, 'askApproval' | 'askInput' | 'runCommand'> {
  /** Puts a server's questions to the user. Undefined where nobody can be asked. */
  readonly askFor: (server: ConfiguredServer) => Ask | undefined;
  readonly askForClient?: AskForClient;
}

export interface Log {
  server(server: ConfiguredServer, line: string): void;
  trace(line: string): void;
  /** For a failure of work that nobody waits for. */
  readonly error: (error: unknown) => void;
}

/** All that the application needs from the front end that runs it. */
export interface Platform {
  readonly machine: Machine;
  readonly workspace: () => Workspace;
  /** Servers that are in no file. */
  readonly givenServers?: readonly ServerConfig[] | undefined;
  /** Where sets are looked for, if not in the folders of the workspace. */
  readonly setFolders?: readonly Folder[];
  readonly settings: SettingsSource;
  /** A setting, the folders or their trust changed. */
  readonly onDidChange: Event<unknown>;
  readonly paths: Paths;
  readonly store: Store;
  readonly prompts: Prompts;
  readonly browser: SignInBrowser;
  readonly accounts?: Accounts;
  readonly log: Log;
}
