import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, extname, isAbsolute, join } from 'node:path';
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
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function isBare(command: string): boolean {
  return !(IS_WINDOWS ? /[\\/:]/ : /\//).test(command);
}

/** A relative entry of PATH, such as `.`, means the open folder, and so does not count. */
function onPath(name: string, env: Program['env']): string | undefined {
  const folders = (variable(env, 'PATH') ?? USUAL_PATH)
    .split(delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'));
  const extensions = (variable(env, 'PATHEXT') ?? '.COM;.EXE;.BAT;.CMD').toLowerCase().split(';').filter(Boolean);
  const isComplete = !IS_WINDOWS || extensions.includes(extname(name).toLowerCase());
  const names = isComplete ? [name] : extensions.map((extension) => name + extension);
  return folders
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => names.map((each) => join(folder, each)))
    .find(canRun);
}

/**
 * What to spawn for a launch, or undefined if its program is not there. A bare name comes from PATH alone: Windows would
 * look in the working folder first, where a repository can put an `npx.cmd` of its own.
 */
export function programOf({ command, args, env }: Program): Program | undefined {
  const file = isBare(command) ? onPath(command, env) : command;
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
