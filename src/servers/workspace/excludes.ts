import picomatch from 'picomatch';
import * as z from 'zod';

export const EXCLUDE_SETTINGS = ['files.exclude', 'search.exclude'];

/** The editor's defaults, for the command line, which cannot ask for them. */
const USUAL = ['.svn', '.hg', '.DS_Store', 'Thumbs.db', 'node_modules', 'bower_components', '*.code-search'];
const rules = z.record(z.string(), z.union([z.boolean(), z.object({ when: z.string() })]).catch(false)).catch({});

export type ExcludeRules = z.output<typeof rules>;

/** `siblings` are the names in the folder that holds `path`. */
export type IsExcluded = (path: string, siblings: ReadonlySet<string>) => boolean;

/** From the values of `EXCLUDE_SETTINGS`, of which the later overrides the earlier, as in the editor's search. */
export function excludeRulesOf(values: readonly unknown[]): ExcludeRules {
  const usual: ExcludeRules = Object.fromEntries(USUAL.map((name) => [`**/${name}`, true]));
  return values.reduce<ExcludeRules>((all, value) => ({ ...all, ...rules.parse(value) }), usual);
}

export function excluding(excludes: ExcludeRules): IsExcluded {
  const tests = Object.entries(excludes).flatMap(([written, rule]): IsExcluded | never[] => {
    const glob = written.trim().replace(/^\.?\/|\/$/g, '');
    if (!rule || glob === '') return [];
    const matches = picomatch(glob, { dot: true, nonegate: true, noextglob: true });
    if (rule === true) return (path) => matches(path);
    const siblingOf = (path: string): string =>
      rule.when.replace('$(basename)', () => path.replace(/^.*\/|\.[^./]*$/g, ''));
    return (path, siblings) => matches(path) && siblings.has(siblingOf(path));
  });
  return (path, siblings) => tests.some((isExcluded) => isExcluded(path, siblings));
}
