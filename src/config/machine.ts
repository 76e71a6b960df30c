import path from 'node:path';

export interface Folder {
  readonly name: string;
  readonly path: string;
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** The host that the extension runs on, which in a remote window is the remote one. */
export interface Machine {
  readonly platform: NodeJS.Platform;
  readonly home: string;
  readonly env: Environment;
}

export interface Workspace {
  readonly trusted: boolean;
  readonly folders: readonly Folder[];
  /** The `.code-workspace` file of a multi-root workspace. */
  readonly file?: string;
}

export function pathsOf({ platform }: Machine): path.PlatformPath {
  return platform === 'win32' ? path.win32 : path.posix;
}

/** Equal for two spellings of one path. */
export function canonicalPath(machine: Machine, file: string): string {
  const resolved = pathsOf(machine).resolve(machine.home, file);
  return machine.platform === 'linux' ? resolved : resolved.toLowerCase();
}

function contains(machine: Machine, folder: string, file: string): boolean {
  const paths = pathsOf(machine);
  const relative = paths.relative(canonicalPath(machine, folder), canonicalPath(machine, file));
  return relative.split(paths.sep)[0] !== '..' && !paths.isAbsolute(relative);
}

/** The workspace folder that holds `file`. Opening the home folder does not make the user's files a project's. */
export function folderHolding(machine: Machine, { folders }: Workspace, file: string): Folder | undefined {
  return folders.find(({ path }) => contains(machine, path, file) && !contains(machine, path, machine.home));
}

/** The name under which `env` holds a variable. Windows ignores its letter case. */
export function variableName({ platform }: Machine, env: Environment, name: string): string {
  if (platform !== 'win32') return name;
  return Object.keys(env).find((key) => key.toUpperCase() === name.toUpperCase()) ?? name;
}

export function inheritedVariable(machine: Machine, name: string): string | undefined {
  const key = variableName(machine, machine.env, name);
  return Object.hasOwn(machine.env, key) ? machine.env[key] : undefined;
}

/** The folder that `variable` names, or else the usual one. */
export function baseFolder(machine: Machine, variable: string | undefined, usual = machine.home): string {
  return (variable !== undefined && inheritedVariable(machine, variable)) || usual;
}
