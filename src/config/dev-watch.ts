import path from 'node:path';

const FOLDER_VARIABLE = /^\$\{workspace(?:Folder|Root)\}[/\\]*/;
const GLOB_CHARACTER = /[*?[{]/;

export interface WatchPattern {
  readonly base: string;
  readonly glob: string;
  /** It began with `!`. */
  readonly excludes: boolean;
}

/** A pattern of `dev.watch` as a folder and a glob under it. Undefined for a relative one without a folder. */
export function watchPattern(written: string, folder: string | undefined): WatchPattern | undefined {
  const excludes = written.startsWith('!');
  const pattern = written.replace(/^!/, '').replace(FOLDER_VARIABLE, '').replaceAll('\\', '/');
  const firstGlob = pattern.search(GLOB_CHARACTER);
  const fixed = pattern.slice(0, pattern.lastIndexOf('/', firstGlob < 0 ? undefined : firstGlob) + 1);
  const glob = pattern.slice(fixed.length);
  if (glob === '' || (folder === undefined && !path.isAbsolute(fixed))) return undefined;
  const base = path.resolve(folder ?? '', fixed);
  // Under the folder itself, a directory that a build removes and makes again is still watched.
  const within = folder === undefined ? '..' : path.relative(folder, base);
  if (folder === undefined || within.startsWith('..') || path.isAbsolute(within)) return { base, glob, excludes };
  return { base: folder, glob: path.posix.join(within.replaceAll('\\', '/'), glob), excludes };
}
