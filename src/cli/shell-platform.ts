import { existsSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import type { SettingsSource } from '../config/settings';
import type { Platform } from '../servers/platform';
import { EXCLUDE_SETTINGS } from '../servers/workspace/excludes';
import { SET_FILE } from '../sets/set-library';
import { isRecord } from '../base/fields';
import type { Folder, Machine } from '../config/machine';
import type { ServerConfig } from '../config/server-configs';
import { appDataOf, SOURCES } from '../config/sources';
import { Failure, messageOf } from '../base/failure';
import type { Store } from '../base/store';
import { isFolder, readSmallFile } from '../base/disk';
import { EDITOR_FOLDER_VARIABLE, variableOfInput } from '../agents/other-agents';
import { explanationOf, say } from './output';

const BLOCKED = 'mcpResources.attach.blockedServers';

export interface ShellOptions {
  readonly config?: string;
  readonly workspace?: string;
  readonly timeout?: number;
  readonly maxMegabytes?: number;
  readonly verbose?: boolean;
}

function folderAt(location: string): Folder {
  return { name: path.basename(location), path: location };
}

/** The project that a file such as `.vscode/mcp.json` or `mcp.json` belongs to. */
function projectOf(file: string): Folder {
  const folder = path.dirname(file);
  return folderAt(path.basename(folder).startsWith('.') ? path.dirname(folder) : folder);
}

/** The nearest folder with sets, from the current one upwards. */
function setFolder(): Folder {
  for (let folder = process.cwd(); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (existsSync(path.join(folder, SET_FILE))) return folderAt(folder);
  }
  return folderAt(process.cwd());
}

function editorFolderOf(machine: Machine): string {
  const usual = path.join(appDataOf(machine), 'Code/User');
  const others = [
    path.join(appDataOf(machine), 'Code - Insiders/User'),
    path.join(machine.home, '.vscode-server/data/User'),
  ];
  return [usual, ...others].find((folder) => existsSync(folder)) ?? usual;
}

/** Only the product's own settings and the excludes: the editor's switches for its chat do not govern a terminal. */
async function readSettings(folder: string): Promise<Record<string, unknown>> {
  const file = path.join(folder, 'settings.json');
  const bytes = await readSmallFile(file).catch((error: unknown) => {
    throw new Failure('unavailable', `Cannot use ${file}. ${messageOf(error)}`);
  });
  const settings: unknown = parseJsonc(new TextDecoder().decode(bytes));
  return Object.fromEntries(
    Object.entries(isRecord(settings) ? settings : {}).filter(
      ([key]) => key.startsWith('mcpResources.') || EXCLUDE_SETTINGS.includes(key),
    ),
  );
}

async function settingsOf(
  options: ShellOptions,
  editor: string,
  project: Folder,
  hasNamed: boolean,
): Promise<SettingsSource> {
  const own = await readSettings(editor);
  if (options.timeout) own['mcpResources.requestTimeoutSeconds'] = options.timeout;
  if (options.maxMegabytes) own['mcpResources.maxResponseMegabytes'] = options.maxMegabytes;
  if (options.config !== undefined || hasNamed) {
    own['mcpResources.sources'] = Object.fromEntries(SOURCES.map(({ id }) => [id, false]));
    own['mcpResources.additionalConfigFiles'] = options.config === undefined ? [] : [path.resolve(options.config)];
  }
  // A folder's settings can only add to the blocked servers and the excludes.
  const ofProject = hasNamed ? {} : await readSettings(path.join(project.path, '.vscode'));
  for (const key of EXCLUDE_SETTINGS) {
    const added = Object.entries(isRecord(ofProject[key]) ? ofProject[key] : {}).filter(([, rule]) => rule);
    own[key] = { ...Object.fromEntries(added), ...(isRecord(own[key]) ? own[key] : {}) };
  }
  return {
    get: (key) => (key === BLOCKED ? ofProject[key] : own[key]),
    getOwn: (key) => own[key],
    getByScope: (key) => [undefined, own[key]],
  };
}

/** Nothing outlives a run. */
function passingStore(): Store {
  const held = new Map<string, unknown>();
  return {
    get: (area, key) => Promise.resolve(held.get(`${area} ${key}`)),
    set: (area, key, value) => Promise.resolve(void held.set(`${area} ${key}`, value)),
    onNewerFormat: () => undefined,
  };
}

function inputFromEnvironment(id: string, usual: string | undefined): Promise<string> {
  const variable = variableOfInput(id);
  const value = process.env[variable] ?? usual;
  if (value !== undefined) return Promise.resolve(value);
  const message = `The server needs the input "${id}". Put it in the variable ${variable}.`;
  return Promise.reject(new Failure('denied', message));
}

/** Only a folder named by `--workspace` or `--config` is a workspace, so the current folder's servers never start unasked. */
export async function shellPlatform(options: ShellOptions, named: ServerConfig | undefined): Promise<Platform> {
  const machine = { platform: process.platform, home: homedir(), env: process.env };
  const editor = process.env[EDITOR_FOLDER_VARIABLE] ?? editorFolderOf(machine);
  const { config, workspace } = options;
  if (workspace !== undefined && !(await isFolder(workspace))) {
    throw new Failure('not-found', `The folder ${workspace} does not exist. Name another with --workspace.`);
  }
  const opened = workspace === undefined ? undefined : folderAt(path.resolve(workspace));
  const project = opened ?? setFolder();
  const folder = config === undefined ? opened : projectOf(path.resolve(config));
  const folders = folder ? [folder] : [];
  return {
    machine,
    workspace: () => ({ trusted: true, folders }),
    givenServers: named && [named],
    setFolders: [project],
    settings: await settingsOf(options, editor, project, named !== undefined),
    onDidChange: () => ({ dispose: () => undefined }),
    paths: {
      bundles: __dirname,
      editor,
      // No destination of the command line writes one.
      snapshots: path.join(tmpdir(), `mcp-resources-${process.pid}`),
      allSnapshots: () => Promise.resolve([]),
    },
    store: passingStore(),
    prompts: {
      askApproval: ({ message }) =>
        folder === undefined
          ? Promise.reject(new Failure('denied', `The server needs an approval: ${message}`, { needs: 'approval' }))
          : Promise.resolve(true),
      askInput: ({ id, input }) => inputFromEnvironment(id, input.default),
      askFor: () => undefined,
      runCommand: () => Promise.reject(new Error('Only the editor has its commands.')),
    },
    browser: { reachable: (url) => Promise.resolve(url), open: () => Promise.resolve(false) },
    log: {
      server({ name }, line) {
        if (options.verbose) say(`[${name}] ${line}`);
      },
      trace: () => undefined,
      error: (error) => say(explanationOf(error)),
    },
  };
}
