import type { Span } from '../base/span';

/**
 * What a name says of its value. Under a `password` any word may be the secret. A `token` is made by a machine, so it
 * is no plain word. What is only called a `key` is more often an id, and counts when it looks random.
 */
export type NameKind = 'password' | 'token' | 'key';

const LONGEST_NAME = 100;

/** Tokens and keys mostly keep their English names in other languages. */
const TRANSLATIONS =
  'passwort|kennwort|wachtwoord|mot de passe|motdepasse|contraseña|contrasena|senha|hasło|haslo|heslo|lösenord|salasana|şifre|пароль|密码|密碼|パスワード|비밀번호';
const PASSWORD = new RegExp(`pass(?:w(?:or)?d(?!less)|phrase|code)|${TRANSLATIONS}`);

/** Plain words are the quickest to find, so what only begins alike, such as `path` or `sign`, is ruled out after them. */
const STEMS = 'pass|pw|secret|token|key|auth|cred|sig|jwt|bearer|cookie|sess|sid|pat|pin|otp|code|salt|pepper|psk';
const OTHER_WORD = /(?<=pat)[chit]|(?<=sig)n(?!at)|(?<=sid)e|(?<=pin)g|(?<=code)[^=]/;
/** Every secret's name holds one of these, so a search can start from them. */
export const NAME_STEM = new RegExp(`(?:${STEMS}|${TRANSLATIONS})(?!${OTHER_WORD.source})`, 'i');

// These match a name as lower-case words with a space on each side.
const SHORT_PASSWORD = / (?:(?:require|store|key|db|ssh|user|admin|root)?pass|[a-z]{0,5}pwd?|masterauth)s? /;
const KINDS: readonly (readonly [NameKind, RegExp])[] = [
  ['password', PASSWORD],
  ['password', SHORT_PASSWORD],
  ['password', /secrets? |secretkey|\w ?token | tokens? \w/],
  [
    'password',
    /(?:api|access|private|account|subscription|licen[cs]e|signing|encryption|crypto|cipher|hmac|jwt|security|shared|preshared|master|auth|app|client) ?keys? /,
  ],
  [
    'token',
    /tokens? |sess(?:ion)? ?id | (?:cred(?:ential)?|sig(?:nature)?|auth(?:orization)?|jwt|bearer|cookie|pat)s? | (?:salt|pepper|psk) $/,
  ],
  ['key', / (?:key|pin|otp|sid|session)s? /],
];
/** An environment variable such as `STRIPE_KEY`. */
const SERVICE_KEY = /^[A-Z\d_]+_KEYS?$/;
/** Here the word has another sense. */
const OTHER_SENSE = new RegExp(
  [
    '(?:page|next|forward|backward|continuation|pagination|cursor|sync|resume|progress|cancel(?:lation)?|request|idempotency|public key) ?tokens? ',
    ' (?:max|total|input|output|prompt|completion|cached|reasoning|num|used|eos|bos|pad|unk|sep|cls|mask|stop|design) tokens? ',
    '(?:public|publishable|cache|sort|primary|foreign|partition|idempotency|object|row|project|issue|routing|s 3) keys? ',
    ' (?:first|second|last|single|multi|render|by|proxy|\\w*[cs]gi|grpc) pass | pass (?:role|through|rate|count) | oldpwd | [rd]esenha| haslo[a-z]',
    '(?:existing|pull|tls) (?:\\w+ )?secrets? ',
  ].join('|'),
  'g',
);
const lastWord = (words: string): RegExp => new RegExp(` (?:${words.split(/\s+/).join('|')})s? $`);
/** A name such as `PASSWORD_FILE` tells something about a secret. */
const ATTRIBUTE =
  lastWord(`file path location dir sock url uri endpoint arn ref from name (?<!sess(?:ion)?.)id header field
  param prefix type kind format mode method scheme algorithm encoder encoding policy version status state scope label title
  description hint message error text prompt placeholder length size count limit age ttl timeout lifetime expiry expires
  expiration date time at day hour minute second round iteration required enabled supported stdin instance fingerprint env var variable class audience`);
/** `AUTH_USER` is a setting of the sign-in, but `PASSWORD_USER` is a user's password. */
const NEIGHBOUR = lastWord(
  'user username email host port region stage source store provider manager integrity resolved license',
);

function wordsOf(name: string): string {
  const words = name
    .slice(-LONGEST_NAME)
    .replace(/(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\D)(?=\d)/g, ' ');
  return ` ${words} `.toLowerCase().replace(/[^\p{L}\d]+/gu, ' ');
}

export function isAttributeName(name: string): boolean {
  const words = wordsOf(name);
  return ATTRIBUTE.test(words) || NEIGHBOUR.test(words);
}

export function nameKind(name: string): NameKind | undefined {
  if (!NAME_STEM.test(name)) return undefined;
  const words = wordsOf(name).replace(OTHER_SENSE, ' ');
  const found = KINDS.find(([, pattern]) => pattern.test(words))?.[0];
  const kind = found === 'key' && SERVICE_KEY.test(name) ? 'token' : found;
  const isAbout = ATTRIBUTE.test(words) || (kind !== 'password' && NEIGHBOUR.test(words));
  if (!kind || !isAbout) return kind;
  // The id or the name of a key or a client looks random too.
  return / keys? | client id $| audiences? $/.test(words) ? undefined : 'key';
}

/** A secret's name where it stands in a text. */
export interface Name extends Span {
  readonly text: string;
  readonly kind: NameKind;
  /** The text just before it. */
  readonly before: string;
}

/** Alone, these words name the entries of any map. In `API key` the word before makes the difference. */
const TOO_COMMON = /^(?:[Kk]eys?|[Ss]id|[Ss]ession)$/;

function kindAfter(before: string, name: string): NameKind | undefined {
  // OAuth's authorization code, and the key of an Azure function.
  if (name === 'code') return /[?&]$/.test(before) ? 'key' : undefined;
  if (!TOO_COMMON.test(name) || /[?&#;]$/.test(before)) return nameKind(name);
  return nameKind(`${/\w+ $/.exec(before.slice(-20))?.[0] ?? ''}${name}`) === 'password' ? 'password' : undefined;
}

const NAME_FROM_STEM = new RegExp(`(?:${NAME_STEM.source})[\\w.-]*`, 'gi');

export function secretNamesIn(text: string): Name[] {
  const names: Name[] = [];
  for (let match = NAME_FROM_STEM.exec(text); match; match = NAME_FROM_STEM.exec(text)) {
    const end = NAME_FROM_STEM.lastIndex;
    let start = match.index;
    while (/[\w.-]/.test(text.charAt(start - 1))) start--;
    const name = text.slice(Math.max(start, end - LONGEST_NAME), end);
    const before = text.slice(Math.max(0, start - LONGEST_NAME), start);
    const kind = kindAfter(before, name);
    if (kind) names.push({ text: name, kind, start, end, before });
  }
  return names;
}

/** Names that say nothing without the one above them. */
const GENERIC = /^(?:keys?|(?:default|plain(?:text)?)?_?value|default|data|plain(?:text)?|current|previous)$/i;
const GUARDS_SOMETHING = /jwt|token|auth|crypt|cipher|sign|hmac|session|cookie|security/i;

/** What the whole path of a setting says of its value, as `Jwt.Key` does. */
export function kindOfPath(path: readonly string[]): NameKind | undefined {
  const [leaf = '', parent = ''] = path.flatMap((step) => step.split(/[.:]|__/)).reverse();
  if (/ref$/i.test(parent)) return undefined;
  if (/^key$/i.test(leaf) && GUARDS_SOMETHING.test(parent)) return 'password';
  if (/^keys?$/i.test(leaf)) return nameKind(`${parent} ${leaf}`) === 'password' ? 'password' : undefined;
  if (GENERIC.test(leaf)) return nameKind(parent);
  const isMember = /(?:password|secret|token|api.?key)s$/i.test(parent) && !isAttributeName(leaf);
  if (isMember && describeName(parent) === 'password') return nameKind(parent);
  return nameKind(leaf) ?? (leaf.endsWith('_SK') || (isMember && nameKind(parent)) ? 'token' : undefined);
}

const ID = new RegExp(
  ` (?:${`[ug]?u?id identifier hash(?:e?s)? sha md digest checksum sum integrity etag version rev(?:ision)? commit ref
  reference tag image ami arn name fingerprint thumbprint public pub publishable cert(?:ificate)? ca crt serial tenant
  subscription account project zone bucket host(?:name)? domain address nonce path file url example`
    .split(/\s+/)
    .join('|')})s? (?:\\d+ )?$| (?:public|pub|publishable|site|cache|host) ?key| checksum `,
);

/** Whether a setting's path says that its value is an id, a hash, a version or something public. */
export function isIdName(path: readonly string[]): boolean {
  const [leaf = '', parent = ''] = path.toReversed();
  const isInMap = GENERIC.test(leaf) || /(?:hashe|checksum|digest|id|version)s$/i.test(parent);
  return ID.test(wordsOf(leaf)) || (isInMap && ID.test(wordsOf(parent)));
}

/** `dbPassword` and `API_KEY_2`, but not `passwordReset`. */
export function endsWithSecret(name: string): boolean {
  const last = /(\S+) $/.exec(wordsOf(name).replace(/(?<= )(?:\d+|prod|dev|test|admin|base) $/, ''))?.[1] ?? '';
  return nameKind(last) !== undefined;
}

/** Whether a file of this name, without its extension, holds the secret itself. */
export function isSecretFileName(stem: string): boolean {
  if (/(?:^|[._-])key(?:file)?$|(?:recovery|backup).codes$|credentials$/i.test(stem)) return !/pub|host/i.test(stem);
  const kind = nameKind(stem);
  return (kind === 'password' || kind === 'token') && !/(?:tokens|auth\w*|sig\w*|cookie|pat)$/i.test(stem);
}

/** Whether a parameter, variable, option or header of this name may hold a credential. */
export function isSecretName(name: string): boolean {
  const kind = nameKind(name);
  return kind === 'key' ? !isAttributeName(name) : kind !== undefined;
}

/** What the user is told that the value is. */
export function describeName(name: string): string {
  const words = wordsOf(name);
  return PASSWORD.test(words) || SHORT_PASSWORD.test(words) ? 'password' : 'token or key';
}
