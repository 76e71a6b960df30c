import { maskText } from '../secrets/mask';
import { isSecretName } from '../secrets/secret-names';

/** The name in `--token=x`, `API_KEY=x` or `--header=Authorization: x`. */
const ASSIGNED_NAME = /(?<=^|[\s=])([\w.-]{1,80})(?:=|: ?)(?!\/\/)/g;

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

/** The end of a word that is a credential, going by its own name or by the option before it. */
export function credentialIn(word: string, previous = ''): string | undefined {
  if (/^--?[\w-]+$/.test(previous) && isSecretName(previous) && !word.startsWith('-')) return word;
  const assignment = [...word.matchAll(ASSIGNED_NAME)].find(([, name = '']) => isSecretName(name));
  return assignment && word.slice(assignment.index + assignment[0].length);
}

export function maskedCommandLine(words: readonly string[]): string {
  return joinCommandLine(
    words.map((word, index) => {
      const credential = credentialIn(word, words[index - 1]);
      return credential ? `${maskText(word.slice(0, -credential.length))}***` : maskText(word);
    }),
  );
}
