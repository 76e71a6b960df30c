import { accessSync, constants, lstatSync, statSync } from 'node:fs';
import { delimiter, extname, isAbsolute, join, resolve } from 'node:path';
import type { StdioLaunch } from '../../base/configured-server';

type Program = Pick<StdioLaunch, 'command' | 'args' | 'env'>;

const IS_WINDOWS = process.platform === 'win32';
const USUAL_PATH = IS_WINDOWS ? (process.env.PATH ?? '') : '/usr/bin:/bin';

function variable(env: Program['env'], name: string): string | undefined {
  const spelled = Object.keys(env).findLast((key) =>
    IS_WINDOWS ? key.toUpperCase() === name.toUpperCase() : key === name,
  );
  return spelled === undefined ? undefined : env[spelled];
}

function canRun(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    // An app alias of Windows, such as `python.exe` from the Store, can be run but not followed.
    return !(IS_WINDOWS ? lstatSync(file) : statSync(file)).isDirectory();
  } catch {
    return false;
  }
}

/** Windows completes a name with each extension of PATHEXT. */
function firstProgram(files: readonly string[], env: Program['env']): string | undefined {
  const extensions = (variable(env, 'PATHEXT') ?? '.COM;.EXE;.BAT;.CMD').toLowerCase().split(';').filter(Boolean);
  const isComplete = (file: string): boolean => !IS_WINDOWS || extensions.includes(extname(file).toLowerCase());
  return files.flatMap((file) => (isComplete(file) ? file : extensions.map((each) => file + each))).find(canRun);
}

/** A relative entry of PATH, such as `.`, means the open folder, and so does not count. */
function onPath(name: string, env: Program['env']): string | undefined {
  const folders = (variable(env, 'PATH') ?? USUAL_PATH).split(delimiter).map((each) => each.replace(/^"(.*)"$/, '$1'));
  const places = folders.filter((folder) => isAbsolute(folder)).map((folder) => join(folder, name));
  return firstProgram(places, env);
}

function locate({ command, cwd, env }: StdioLaunch): string | undefined {
  if (!(IS_WINDOWS ? /[\\/:]/ : /\//).test(command)) return onPath(command, env);
  const file = resolve(cwd, command);
  return IS_WINDOWS ? (firstProgram([file], env) ?? [file].find(canRun)) : command;
}

/**
 * What to spawn for a launch, or undefined if its program is not there. A bare name comes from PATH alone: Windows would
 * look in the working folder first, where a repository can put an `npx.cmd` of its own.
 */
export function programOf(launch: StdioLaunch): Program | undefined {
  const { args, env } = launch;
  const file = locate(launch);
  if (file === undefined) return undefined;
  if (!IS_WINDOWS) return { command: file, args, env };
  // The arguments of a batch file are escaped, so `cmd` no longer expands them as it does for other clients.
  const expanded = /\.(?:cmd|bat)$/i.test(file)
    ? args.map((word) => word.replace(/%([\w()]+)%/g, (written, name: string) => variable(env, name) ?? written))
    : args;
  // `cmd` looks in the working folder too, unless it is told not to. `cmd /c start.bat` can mean no other file.
  const inner = /(?:^|\\)cmd\.exe$/i.test(file) ? args.find((word) => !word.startsWith('/'))?.split(' ')[0] : undefined;
  const meansFolder = inner !== undefined && /\.(?:cmd|bat|exe)$/i.test(inner) && !onPath(inner, env);
  return {
    command: file,
    args: expanded,
    env: meansFolder ? env : { ...env, NoDefaultCurrentDirectoryInExePath: '1' },
  };
}
