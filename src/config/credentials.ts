import { unescape } from 'node:querystring';
import { replacedSpans, type Span } from '../base/span';
import { detectSecrets, mergeSecrets } from '../secrets/detector';
import { isAttributeName, isSecretName, nameKind } from '../secrets/secret-names';
import { isCommonplace, isLocation, isPlaceholder, looksRandom } from '../secrets/secret-values';

// Where a server's address or arguments hold a credential. In doubt, a value is one. Add Server, the approval and the masks all ask here.

/** The name in `--token=x`, `API_KEY=x` or `--header=Authorization: x`, up to its value. */
const ASSIGNMENT = /(?<=^|[\s=])([\w.-]{1,80})(?:=|: ?)(?!\/\/)(?:(?:bearer|basic|token) +)?/gi;
const ADDRESS = /^(?:--?[\w-]+=)?https?:\/\/[^/?#]*/i;
/** A segment of a path, or the value of a parameter with its name. */
const ADDRESS_PART = /\/([^/?#]+)|[?&]([^=&#]*)=([^&#]+)/dg;

const SCHEME = /^(?:bearer|basic|token) +(?=\S+$|[<{[])/i;
const STRONG_PASSWORD = /^(?=.*\d)(?=.*[a-z])(?=.*[!#%&*^])[^\s=/{]{8,}$/i;
const SWITCH = /^(?:true|false|yes|no|on|off|none|[01])$/i;
/** What follows `-p` where that is a port, a package, a profile or the rest of a longer option. */
const NO_PASSWORD = /^[\d.:]*(?:\/\w+)?$|^[@a-z][a-z_./-]*(?:[@=].*)?$/;

/** A value that was set for one server is a key under any name if a machine made it, unless it is an id. */
export function isKey(name: string, value: string): boolean {
  const isId = !isSecretName(name) && (isAttributeName(name) || /(?:id|sha|commit|rev|bucket|model)$/i.test(name));
  return !isId && /^[\w+/=.~-]+$/.test(value) && looksRandom(value) && !isCommonplace(value);
}

/** A key, or a README's mark where one belongs. A variable is filled in later. */
function standsForKey(name: string, value: string): boolean {
  if (/\$|%\w+%/.test(value)) return false;
  return isKey(name, value) || STRONG_PASSWORD.test(value) || (isPlaceholder(value) && /\p{L}/u.test(value));
}

/** Under a secret's name, anything but a variable, a path or a switch is a credential. */
function isCredential(name: string, value: string): boolean {
  if (!isSecretName(name) || value === '' || value.includes('${') || SWITCH.test(value) || isLocation(value))
    return false;
  // `--auth basic` is a setting, but `PGPASSWORD=postgres` is a password.
  return nameKind(name) === 'password' || nameKind(value) !== undefined || !isCommonplace(value);
}

function inAddress(word: string, origin: string): Span[] {
  return [...word.slice(origin.length).matchAll(ADDRESS_PART)].flatMap(
    ({ 1: segment, 2: name = '', 3: given, indices }) => {
      const [start = 0, end = 0] = indices?.findLast(Boolean) ?? [];
      const written = segment ?? given ?? '';
      const value = written.includes('${') ? written : unescape(written);
      const counts = standsForKey(name, value) || isCredential(name, value);
      return counts ? { start: origin.length + start, end: origin.length + end } : [];
    },
  );
}

/** Where the credential starts that goes on to the end of the word. */
function startOfCredential(word: string, option: string): number | undefined {
  const scheme = SCHEME.exec(word)?.[0].length ?? 0;
  if (!word.startsWith('-') && isCredential(scheme ? 'token' : option, word.slice(scheme))) return scheme;
  for (const { 0: lead, 1: name = '', index } of word.matchAll(ASSIGNMENT)) {
    const start = index + lead.length;
    if (isCredential(/bearer +$/i.test(lead) ? 'token' : name, word.slice(start))) return start;
  }
  const afterP = word.startsWith('-p') ? 2 : option === '-p' && !word.startsWith('-') ? 0 : undefined;
  const password = word.slice(afterP);
  if (afterP !== undefined && !NO_PASSWORD.test(password) && isCredential('password', password)) return afterP;
  const [prefix = '', name = option] = /^(--?[\w-]+)=/.exec(word) ?? [];
  const value = word.slice(prefix.length);
  return !value.startsWith('-') && standsForKey(name, value) ? prefix.length : undefined;
}

/** The credentials in an address or an argument, and the placeholders for them. In order, and not overlapping. */
export function credentialsIn(word: string, previous = ''): Span[] {
  const origin = ADDRESS.exec(word)?.[0];
  const start = origin ? undefined : startOfCredential(word, /^--?[\w-]+$/.test(previous) ? previous : '');
  const spans = [
    ...(origin ? inAddress(word, origin) : []),
    ...(start === undefined ? [] : [{ start, end: word.length }]),
    ...detectSecrets(word, { isWary: true }),
  ];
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
  return replacedSpans(word, credentialsIn(word, previous), replace);
}
