import { masked } from './credentials';

/** Words as a shell reads them, without its expansions. On Windows a backslash belongs to a path. */
export function splitCommandLine(line: string, platform: NodeJS.Platform): string[] {
  const quoted = platform === 'win32' ? /"([^"]*)"|'([^']*)'/g : /"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)/gs;
  const words = line.match(new RegExp(`(?:${quoted.source}|\\S)+`, 'gs')) ?? [];
  const unescape = (text: string): string => (platform === 'win32' ? text : text.replace(/\\(["\\$`])/g, '$1'));
  const unquote = (whole: string): string => {
    if (whole.startsWith('\\')) return whole.slice(1).replace('\n', '');
    return whole.startsWith('"') ? unescape(whole.slice(1, -1)) : whole.slice(1, -1);
  };
  return words.filter((word) => word !== '\\' && word !== '\\\n').map((word) => word.replace(quoted, unquote));
}

/** For display: quotes show where each word ends. */
export function joinCommandLine(words: readonly string[]): string {
  return words
    .map((word) => (/^[^\s"']+$/.test(word) ? word : `"${word.replace(/\\(?=\\*(?:"|$))|"/g, '\\$&')}"`))
    .join(' ');
}

export function maskedCommandLine(words: readonly string[]): string {
  return joinCommandLine(words.map((word, index) => masked(word, words[index - 1])));
}
