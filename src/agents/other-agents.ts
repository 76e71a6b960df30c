// How an agent outside the editor is set up to run `mcp-resources serve`.
import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { changeFile } from '../base/change-file';

export const EDITOR_FOLDER_VARIABLE = 'MCP_RESOURCES_EDITOR_FOLDER';
const AS_NODE = { ELECTRON_RUN_AS_NODE: '1' };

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
}

/** Where the command line looks for the value of an input. */
export function variableOfInput(id: string): string {
  return `MCP_INPUT_${id.toUpperCase().replace(/\W/g, '_')}`;
}

/** How to give a client the inputs of a server, which stay in the editor. */
export function inputsAdvice(client: Client, ids: readonly string[]): string {
  const variables = ids.map(variableOfInput);
  return client === 'Any other client'
    ? `Set ${variables.join(' and ')} under "env".`
    : `Put ${variables.map((variable) => `--env ${variable}=VALUE`).join(' ')} before the lone -- of the line.`;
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
  await writeText(
    launcher,
    `process.env.${EDITOR_FOLDER_VARIABLE} = ${JSON.stringify(editorFolder)};\nrequire(${JSON.stringify(program)});\n`,
  );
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

/** The line to run in a terminal, or the JSON for a client's file. */
export function setupFor(client: Client, served: Served, installation: Installation): string {
  const name = ['resources', ...(served.name.toLowerCase().match(/[a-z\d]+/g) ?? [])].join('-').slice(0, 40);
  const definition = definitionOf(served, installation);
  const { command, args, env = {} } = definition;
  const variables = Object.entries<string>(env).flatMap(([key, value]) => ['--env', `${key}=${value}`]);
  const line = (...words: string[]): string => words.map((word) => shellWord(word, installation.platform)).join(' ');
  switch (client) {
    case 'Claude Code':
      return line('claude', 'mcp', 'add', name, ...variables, '--', command, ...args);
    case 'Codex':
      return line('codex', 'mcp', 'add', name, ...variables, '--', command, ...args);
    case 'Gemini CLI':
      // By default it would write the paths of this machine to a file of the project.
      return line('gemini', 'mcp', 'add', ...variables, '--scope', 'user', name, command, '--', ...args);
    case 'Any other client':
      return JSON.stringify({ mcpServers: { [name]: definition } }, undefined, 2);
  }
}
