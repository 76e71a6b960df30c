import type { Span } from '../base/span';
import { detectSecrets, mergeSecrets } from '../secrets/detector';
import { isAttributeName, isSecretName, nameKind } from '../secrets/secret-names';
import { isCommonplace, isPlaceholder, looksRandom } from '../secrets/secret-values';

// Where a server's address or arguments hold a credential. Add Server, the approval and the masks all ask here.

/** The name in `--token=x`, `API_KEY=x` or `--header=Authorization: x`, up to its value. */
const ASSIGNMENT = /(?<=^|[\s=])([\w.-]{1,80})(?:=|: ?)(?!\/\/)(?:(?:bearer|basic|token) +)?/gi;
const ADDRESS = /^(?:--?[\w-]+=)?https?:\/\/[^/?#]*/i;
/** A segment of a path, or the value of a parameter with its name. */
const ADDRESS_PART = /\/([^/?#]+)|[?&]([^=&#]*)=([^&#]+)/dg;

/** A value that was set for one server is a key under any name if a machine made it, unless it is an id. */
export function isKey(name: string, value: string): boolean {
  const isId = !isSecretName(name) && (isAttributeName(name) || /(?:id|sha|commit|rev|bucket|model)$/i.test(name));
  return !isId && /^[\w+/=.~-]+$/.test(value) && looksRandom(value) && !isCommonplace(value);
}

/** A key, or a README's mark where one belongs. A variable is filled in later. */
function standsForKey(name: string, value: string): boolean {
  return !/[$%]/.test(value) && (isKey(name, value) || (isPlaceholder(value) && /\p{L}/u.test(value)));
}

function unnamedKeys(word: string, option: string): Span[] {
  const origin = ADDRESS.exec(word)?.[0];
  if (origin === undefined) {
    const [prefix = '', name = option] = /^(--?[\w-]+)=/.exec(word) ?? [];
    const value = word.slice(prefix.length);
    return !value.startsWith('-') && standsForKey(name, value) ? [{ start: prefix.length, end: word.length }] : [];
  }
  return [...word.slice(origin.length).matchAll(ADDRESS_PART)].flatMap(
    ({ 1: segment, 2: name = '', 3: value, indices }) => {
      const [start = 0, end = 0] = indices?.findLast(Boolean) ?? [];
      return standsForKey(name, segment ?? value ?? '')
        ? { start: origin.length + start, end: origin.length + end }
        : [];
    },
  );
}

/** Under a secret's name, anything but a variable or a plain setting is a credential. */
function isCredential(name: string, value: string): boolean {
  // `SORT_KEY=created` is a setting. A key has more to it than one word.
  const isWord = nameKind(name) === 'key' && /^[a-z_.]+$/.test(value);
  if (value === '' || value.includes('${') || isWord) return false;
  return isPlaceholder(value) || !isCommonplace(value);
}

function namedValue(word: string, option: string): Span[] {
  const from = (start: number, name: string): Span[] =>
    isCredential(name, word.slice(start)) ? [{ start, end: word.length }] : [];
  if (isSecretName(option) && !word.startsWith('-')) return from(0, option);
  if (ADDRESS.test(word)) return [];
  const assignment = [...word.matchAll(ASSIGNMENT)].find(([, name = '']) => isSecretName(name));
  return assignment ? from(assignment.index + assignment[0].length, assignment[1] ?? '') : [];
}

/** The credentials in an address or an argument, and the placeholders for them. In order, and not overlapping. */
export function credentialsIn(word: string, previous = ''): Span[] {
  const option = /^--?[\w-]+$/.test(previous) ? previous : '';
  const spans = [...namedValue(word, option), ...unnamedKeys(word, option), ...detectSecrets(word, { isWary: true })];
  return mergeSecrets(spans.map((span) => ({ ...span, kind: '' })));
}

export function masked(word: string, previous?: string): string {
  return withoutCredentials(word, previous, () => '***');
}

/** `word` with each of its credentials replaced. */
export function withoutCredentials(
  word: string,
  previous: string | undefined,
  replace: (secret: string) => string,
): string {
  return credentialsIn(word, previous).reduceRight(
    (rest, { start, end }) => rest.slice(0, start) + replace(word.slice(start, end)) + rest.slice(end),
    word,
  );
}
