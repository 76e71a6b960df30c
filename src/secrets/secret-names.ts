/**
 * What a name says of its value. Under a `password` any word may be the secret. A `token` is made by a machine, so it
 * is no plain word. What is only called a `key` is more often an id, and counts when it looks random.
 */
export type NameKind = 'password' | 'token' | 'key';

/** Tokens and keys mostly keep their English names in other languages. */
const PASSWORD =
  /pass(?:w(?:or)?d(?!less)|phrase|code)|passwort|kennwort|wachtwoord|mot[ _-]?de[ _-]?passe|contrase[ñn]a|(?<![a-z]e)senha|has[łl]o(?![a-z])|heslo|lösenord|salasana|şifre|пароль|密[码碼]|パスワード|비밀번호/i;

/** Every secret's name holds one of these, so a search can start from them. */
export const NAME_STEM = new RegExp(
  `${PASSWORD.source}|pass|pw|secret|token|key|auth|cred|sig|jwt|bearer|cookie|sess|sid|pat|pin|otp|code`,
  'i',
);

// These match a name as lower-case words with a space on each side.
const SHORT_PASSWORD = / (?:(?:require|store|key|db|ssh|user|admin|root)?pass|[a-z]{0,5}pwd|pw)s? /;
const KINDS: readonly (readonly [NameKind, RegExp])[] = [
  ['password', PASSWORD],
  ['password', SHORT_PASSWORD],
  ['password', /secrets? |secretkey|\w ?token | tokens? \w/],
  [
    'password',
    /(?:api|access|private|account|subscription|licen[cs]e|signing|encryption|master|auth|app|client) ?keys? /,
  ],
  [
    'token',
    /tokens? |sess(?:ion)? ?id | (?:cred(?:ential)?|sig(?:nature)?|auth(?:orization)?|jwt|bearer|cookie|pat)s? /,
  ],
  ['key', / (?:key|pin|otp|sid|session)s? /],
];
/** An environment variable such as `STRIPE_KEY`. */
const SERVICE_KEY = /^[A-Z\d_]+_KEYS?$/;
/** Here the word has another sense. */
const OTHER_SENSE = new RegExp(
  [
    '(?:page|next|forward|backward|continuation|pagination|cursor|sync|resume|progress|cancel(?:lation)?|request|idempotency) ?tokens? ',
    ' (?:max|total|input|output|prompt|completion|cached|reasoning|num|used|eos|bos|pad|unk|sep|cls|mask|stop|design) tokens? ',
    '(?:public|publishable|cache|sort|primary|foreign|partition|idempotency|object|row|project|issue|routing|s 3) keys? ',
    ' (?:first|second|last|single|multi|render|by|proxy) pass | pass (?:role|through|rate|count) | oldpwd ',
  ].join('|'),
  'g',
);
const lastWord = (words: string): RegExp => new RegExp(` (?:${words.split(/\s+/).join('|')})s? $`);
/** A name such as `PASSWORD_FILE` tells something about a secret. */
const ATTRIBUTE =
  lastWord(`file path location dir sock url uri endpoint arn ref from name (?<!sess(?:ion)?.)id header field
  param prefix type kind format mode method scheme algorithm encoder encoding policy version status state scope label title
  description hint message error text prompt placeholder length size count limit age ttl timeout lifetime expiry expires
  expiration date time at day hour minute second round iteration required enabled stdin instance fingerprint`);
/** `AUTH_USER` is a setting of the sign-in, but `PASSWORD_USER` is a user's password. */
const NEIGHBOUR = lastWord('user username email host port region stage source store provider manager');

function wordsOf(name: string): string {
  const words = name
    .slice(-100)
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
  // The id or the name of a key looks random too.
  return / keys? /.test(words) ? undefined : 'key';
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
