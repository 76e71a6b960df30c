/**
 * What a name says of its value. A `password` is chosen by a person, so any word may be one. A `token` is made by a
 * machine. What is only called a `key` is more often an id, and counts when it looks random.
 */
export type NameKind = 'password' | 'token' | 'key';

/** The word for a password in other languages. Tokens and keys mostly keep their English names. */
const FOREIGN_PASSWORD =
  /passwort|kennwort|wachtwoord|mot[ _-]?de[ _-]?passe|contrase[ñn]a|(?<![a-z]e)senha|has[łl]o|heslo|lösenord|salasana|şifre|пароль|密[码碼]|パスワード|비밀번호/i;

/** Every secret name holds one of these, so a search can start from them. */
export const NAME_STEM = new RegExp(
  `${FOREIGN_PASSWORD.source}|pass|pw|secret|token|key|auth|cred|sig|jwt|bearer|cookie|sess|sid|pat|pin|otp|code`,
  'i',
);

const KINDS: readonly (readonly [NameKind, RegExp])[] = [
  ['password', /pass(?:word|wd|phrase|code)$|(?:^|_)(?:pass|pwd?)$|(?:require|store|key|db|ssh)pass$|.secret$/],
  ['token', /(?:token|secret|sess(?:ion)?_?id)$/],
  ['token', /(?:^|_)(?:credentials?|signature|sig|auth|authorization|jwt|bearer|cookie|pat)$/],
  [
    'token',
    /(?:api|access|secret|private|account|subscription|licen[cs]e|signing|encryption|master|auth|app)_?key$|^api_?keys$/,
  ],
  ['key', /(?:^|_)(?:key|key_data|pin|otp|sid|session)$/],
];
/** `API_KEY_PROD` and `password2` are named for what stands before these. */
const QUALIFIERS =
  /(?:_?\d{1,4}|_(?:prod|production|live|staging|dev|test|old|new|value|base|b64|hex|plain|confirm|confirmation)){1,3}$/;
const NO_SECRET = [
  /(?:page|next|continuation|pagination|cursor|sync|resume|progress|cancel|cancellation|max|eos|bos|pad)_?token$/,
  /(?:public|publishable|cache|sort|primary|foreign|partition|idempotency|object|row|project|issue|routing|s3)_key$/,
  /(?:^|_)(?:first|second|last|single|multi|render|by)_pass$|^oldpwd$/,
];

export function nameKind(name: string): NameKind | undefined {
  if (!NAME_STEM.test(name)) return undefined;
  const words = name
    .slice(-100)
    .replace(FOREIGN_PASSWORD, 'password')
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_')
    .replace(/^_|_$/g, '')
    .replace(QUALIFIERS, '');
  if (NO_SECRET.some((pattern) => pattern.test(words))) return undefined;
  return KINDS.find(([, pattern]) => pattern.test(words))?.[0];
}

/** Whether a parameter, variable, option or header of this name may hold a credential. */
export function isSecretName(name: string): boolean {
  return nameKind(name) !== undefined;
}
