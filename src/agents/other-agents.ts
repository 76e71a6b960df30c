// How an agent outside the editor is set up to run `mcp-resources serve`.
import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify as toToml } from 'smol-toml';
import { changeFile } from '../base/change-file';
import type { ConfiguredServer } from '../base/configured-server';

export const EDITOR_FOLDER_VARIABLE = 'MCP_RESOURCES_EDITOR_FOLDER';
const AS_NODE = { ELECTRON_RUN_AS_NODE: '1' };

/** By these the program reaches the network, and finds the files of the clients. */
const OWN_VARIABLES =
  /^(?:(?:https?|all|no)_proxy|NODE_EXTRA_CA_CERTS|XDG_CONFIG_HOME|(?:COPILOT|CODEX|GEMINI_CLI)_HOME|CLAUDE_CONFIG_DIR|CLINE_\w*(?:DIR|PATH))$/i;

export const CLIENTS = ['Claude Code', 'Codex', 'Gemini CLI', 'Any other client'] as const;
export type Client = (typeof CLIENTS)[number];

/** Where the parts of this installation are. Updates of the extension and of the editor move the first two. */
export interface Installation {
  readonly program: string;
  readonly runtime: string;
  readonly editorFolder: string;
  /** The folder that holds the launcher. */
  readonly storage: string;
  readonly platform: NodeJS.Platform;
}

export interface Served {
  readonly kind: 'server' | 'set';
  readonly name: string;
  /** What `serve` finds it by. */
  readonly reference: string;
  readonly workspace: string | undefined;
  /** The names of the variables that the client has to pass on. */
  readonly variables: readonly string[];
}

/** Where the command line looks for the value of an input. */
export function variableOfInput(id: string): string {
  return `MCP_INPUT_${id.toUpperCase().replace(/\W/g, '_')}`;
}

/** What `serve` needs of the user's environment for these servers. `env` is the editor's. */
export function variablesFor(servers: readonly ConfiguredServer[], env: NodeJS.ProcessEnv): string[] {
  const named = servers.flatMap(({ variables = [], inputIds = [] }) => variables.concat(inputIds.map(variableOfInput)));
  const own = Object.keys(env).filter((name) => OWN_VARIABLES.test(name));
  // Any other name could not be set in a shell, and would mean something to a client's parser.
  return [...new Set([...named, ...own])].filter((name) => /^\w+$/.test(name));
}

/** Where a client's set-up holds, and what it needs of the environment. */
export function describeSetup(client: Client, { variables, workspace }: Served): string {
  const names = variables.join(', ');
  if (client === 'Any other client') {
    const advice = 'It holds paths of this machine, so put it in your own file, and not in a project’s.';
    return names ? `${advice} Have the client pass on ${names}.` : advice;
  }
  const isLocal = client === 'Claude Code' && workspace !== undefined;
  const scope = isLocal
    ? `Run it in ${workspace}: it holds for you, in that project alone.`
    : 'It holds in all your projects.';
  const passing = `${client} will pass on ${names} from the terminal in which you start it. No value is written down.`;
  return names ? `${scope} ${passing}` : scope;
}

export function launcherOf({ storage }: Installation): string {
  return join(storage, 'mcp-resources.cjs');
}

/** For a POSIX shell, or on Windows for PowerShell, which also takes typographic quotes and swallows a bare `--`. */
function shellWord(word: string, platform: NodeJS.Platform): string {
  if (platform === 'win32') return /^[\w-]*\w[\w=/-]*$/.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;
  return /^[\w./=-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

function writeText(path: string, text: string): Promise<void> {
  const bytes = Buffer.from(text);
  return changeFile(path, (before) => (before && bytes.equals(before) ? undefined : bytes));
}

/** Writes the files by which other clients start the program, at a path that no update moves. */
export async function writeLauncher(installation: Installation): Promise<void> {
  const { program, runtime, editorFolder, storage, platform } = installation;
  const launcher = launcherOf(installation);
  const setting = `process.env.${EDITOR_FOLDER_VARIABLE} = ${JSON.stringify(editorFolder)};`;
  await writeText(launcher, `${setting}\nrequire(${JSON.stringify(program)});\n`);
  if (platform === 'win32') return;
  const script = join(storage, 'mcp-resources');
  const words = [runtime, launcher].map((word) => shellWord(word, platform)).join(' ');
  await writeText(script, `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 exec ${words} "$@"\n`);
  await chmod(script, 0o755);
}

/** On Windows the editor stays where it is, and a script would hand the set's name to `cmd`. */
function definitionOf(
  served: Served,
  installation: Installation,
): { command: string; args: string[]; env?: typeof AS_NODE } {
  const { kind, reference, workspace } = served;
  const args = ['serve', `--${kind}=${reference}`, ...(workspace === undefined ? [] : [`--workspace=${workspace}`])];
  return installation.platform === 'win32'
    ? { command: installation.runtime, args: [launcherOf(installation), ...args], env: AS_NODE }
    : { command: join(installation.storage, 'mcp-resources'), args };
}

/** `codex mcp add` cannot name variables to pass on, so this line writes the table itself. */
function codexTableLine(name: string, table: object, { platform }: Installation): string {
  const toml = toToml({ mcp_servers: { [name]: table } }).trim();
  const words = ['', ...toml.split('\n')].map((line) => shellWord(line, platform));
  if (platform !== 'win32') {
    const folder = '"${CODEX_HOME:-$HOME/.codex}"';
    return `mkdir -p ${folder} && codex mcp remove ${name} && printf '%s\\n' ${words.join(' ')} >> ${folder}/config.toml`;
  }
  const folder = '$(if ($env:CODEX_HOME) { $env:CODEX_HOME } else { "$HOME\\.codex" })';
  return `codex mcp remove ${name}; Add-Content -Encoding utf8 -Path (Join-Path (New-Item -ItemType Directory -Force ${folder}) config.toml) -Value ${words.join(', ')}`;
}

/** The line to run in a terminal, or the JSON for a client's file. Claude Code passes on all variables, and the others few. */
export function setupFor(client: Client, served: Served, installation: Installation): string {
  const { variables, workspace } = served;
  const name = ['resources', ...(served.name.toLowerCase().match(/[a-z\d]+/g) ?? [])].join('-').slice(0, 40);
  const definition = definitionOf(served, installation);
  const { command, args, env = {} } = definition;
  const fixed = Object.entries<string>(env).flatMap(([key, value]) => ['--env', `${key}=${value}`]);
  const line = (...words: string[]): string => words.map((word) => shellWord(word, installation.platform)).join(' ');
  switch (client) {
    case 'Claude Code': {
      const scope = workspace === undefined ? 'user' : 'local';
      return line('claude', 'mcp', 'add', name, ...fixed, '--scope', scope, '--', command, ...args);
    }
    case 'Codex':
      return variables.length > 0
        ? codexTableLine(name, { ...definition, env_vars: variables }, installation)
        : line('codex', 'mcp', 'add', name, ...fixed, '--', command, ...args);
    case 'Gemini CLI': {
      const passed = variables.flatMap((variable) => ['--env', `${variable}=$${variable}`]);
      // By default it would write the paths of this machine to a file of the project.
      return line('gemini', 'mcp', 'add', ...fixed, ...passed, '--scope', 'user', name, command, '--', ...args);
    }
    case 'Any other client':
      return JSON.stringify({ mcpServers: { [name]: definition } }, undefined, 2);
  }
}
