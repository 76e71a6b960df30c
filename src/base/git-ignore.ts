import ignore, { type Ignore } from 'ignore';

export const GIT_IGNORE = '.gitignore';

/**
 * The `.gitignore` rules that hold in one folder: its own, and those of the folders above it. It reads no file, so that
 * the files may come from a disk or from a server. A path is the list of its names, from the top folder.
 */
export class GitIgnore {
  constructor(private readonly rules: Ignore = noRules()) {}

  /** The rules for what lies in `folder`, whose own `.gitignore` has this text. */
  inside(folder: readonly string[], text: string | undefined): GitIgnore {
    if (!text) return this;
    const prefix = folder.map((name) => `/${name.replace(/[\\*?[\]]/g, '\\$&')}`).join('');
    const patterns = text
      .replace(/^\uFEFF/, '')
      .split(/\r?\n/)
      .filter((line) => /[^\s!/]/.test(line) && !line.startsWith('#'))
      .map((line) => (prefix ? movedTo(prefix, line) : line));
    return new GitIgnore(noRules().add(this.rules).add(patterns));
  }

  ignores(path: readonly string[], isFolder: boolean): boolean {
    return this.rules.ignores(path.join('/') + (isFolder ? '/' : ''));
  }
}

/** For one file, without a walk. `textIn` gives the `.gitignore` of a folder, and is not asked about an ignored one. */
export async function isGitIgnored(
  file: readonly string[],
  textIn: (folder: readonly string[]) => Promise<string | undefined>,
): Promise<boolean> {
  let rules = new GitIgnore();
  for (let depth = 0; depth < file.length; depth++) {
    const folder = file.slice(0, depth);
    rules = rules.inside(folder, await textIn(folder));
    if (rules.ignores(file.slice(0, depth + 1), depth + 1 < file.length)) return true;
  }
  return false;
}

/** Git compares names as the file system does, which only on Linux tells letter case apart. */
function noRules(): Ignore {
  return ignore({ ignoreCase: process.platform !== 'linux', allowRelativePaths: true });
}

/** The pattern as the top folder would write it. One without a slash before its end matches at any depth. */
function movedTo(prefix: string, line: string): string {
  const negation = line.startsWith('!') ? '!' : '';
  const pattern = line.slice(negation.length);
  const isAnchored = pattern.trimEnd().slice(0, -1).includes('/');
  return `${negation}${prefix}/${isAnchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`;
}
