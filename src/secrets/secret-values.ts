import type { NameKind } from './secret-names';

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** A variable of a shell or a template, or the mark of something left out. */
const STAND_IN = [
  /\$[{(]|\{\{|<%|#\{|%\(|^\$(?:[A-Z_][A-Z\d_]*|[a-zA-Z_]+|env:\w+)(?:$|[/:.])|^%\w+%$|^%[sdv]$|^\w+\([A-Z_]+\)$/,
  /^(?:<[\w .:/|'-]+>|\{[\w.:*+-]+\}|\[[\w .:-]+\])$|<[a-z _-]{3,40}>|\[REDACTED/,
  /\*{3}|•{3}|\.{3}|…/,
];
const EXAMPLE = /example|sample|change[-_]?(?:me|this|it)|placeholder|redacted|dummy|x{5}|(?:^|[\W_])x{3,}(?:$|[\W_])/i;
const INSTRUCTION = /(?:^|[\W_])(?:your|YOUR|Your)|^(?:replace|insert|enter|paste|fake|mock)[\W_]|[\W_]here$|_HERE$/;
const PATH_OR_ADDRESS = /^(?:~|\.{1,2}|[a-zA-Z]:)?[/\\]+[\w .@-]+(?:[/\\]+[\w .@-]*)*$|^[a-z][a-z\d+.-]*:\/\/|^arn:/;
const TYPE_OR_ALGORITHM =
  /^(?:sha|md|base|utf|argon|aes|[rhe]s|ed|u?int|bytes|n?varchar|pbkdf|uuid|oauth|scram-sha|hmac-sha)-?v?\d+[\w-]{0,8}$/i;
/** Words that describe a password, and the defaults that every manual prints. */
const COMMON_WORDS = new Set(
  `true false null none nil undefined empty blank unset default required optional hidden masked enabled disabled
  string text number integer boolean bool bytes object array varchar char unknown never void value input prompt
  encrypted hashed hash plain plaintext bcrypt invalid missing incorrect wrong expired failed passed same auto
  await async function lambda self this yield admin root user username guest test testing demo foobar something todo
  postgres postgresql mysql mariadb redis mongo mongodb neo4j elastic rabbitmq minioadmin localhost
  production development basic bearer include omit`.split(/\s+/),
);
const NAMES_ITSELF = /pass(?:word|wd|phrase)?|pwd|secret|token|key|credential/i;
const SENTENCE = /(?:^| )(?:the|an?|is|are|be|must|should|at|of|to|for|if|or|not|no|in|with|when|see|from|by) |[.:?]$/i;

/** Made by a machine: little of it is words, and letters alternate with digits or change their case. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || /\s/.test(value)) return false;
  if (UUID.test(value)) return true;
  const start = value.slice(0, 200);
  const words = start.match(/[A-Z]?[a-z]{3,}|[A-Z]{3,}/g)?.filter((word) => /[aeiouy]/i.test(word)) ?? [];
  const changes = start.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g) ?? [];
  return changes.length >= 3 && words.join('').length < 0.65 * start.replace(/[\W_]/g, '').length;
}

export function isStandIn(value: string): boolean {
  return STAND_IN.some((pattern) => pattern.test(value));
}

export function isPlaceholder(value: string): boolean {
  return isStandIn(value) || EXAMPLE.test(value) || INSTRUCTION.test(value);
}

/** A value that is no secret even under a secret's name, and that ordinary text is full of. */
export function isCommonplace(value: string): boolean {
  if (COMMON_WORDS.has(value.toLowerCase()) || /^(?:pass(?:word)?|secret|token)$/i.test(value)) return true;
  if (value.length >= 300 || !PATH_OR_ADDRESS.test(value)) return false;
  // Base64 may start with a slash, but has far more capitals than a path.
  const isBase64 = /^[a-zA-Z\d/]+$/.test(value) && value.replace(/[^A-Z]/g, '').length > value.length / 4;
  return !looksRandom(isBase64 ? value : value.replace(/^.*[/\\].*[/\\]/, ''));
}

/** `accessToken`, `my-secret` or `s3_password`, but neither `Password123` nor `topsecret`. */
function isNameOfSecret(value: string): boolean {
  if (!NAMES_ITSELF.test(value) || looksRandom(value)) return false;
  if (/^[a-z]+$/i.test(value))
    return /^(?:my|the|some|user|db|api|new|old|access|auth|client|pass|secret)/i.test(value);
  return /^[a-z ._'/-]+$/i.test(value) || /^(?:[a-z]+\d?[_.-])+[a-z]+\d?$/i.test(value);
}

function isGibberish(value: string): boolean {
  return /^[a-z]{16,}$/i.test(value) && /[b-df-hj-np-tv-xz]{6}/i.test(value);
}

/** `isPlain` says that the place can only hold a value, so that a mere word there is a password too. */
export function isSecretValue(value: string, kind: NameKind, isPlain: boolean): boolean {
  if (value.length < 4 || isPlaceholder(value) || isCommonplace(value)) return false;
  // A list of settings, such as the cookies of a request.
  if (kind !== 'password' && /^[\w.-]{1,30}=[^=]/.test(value)) return false;
  if (looksRandom(value)) return true;
  if (kind === 'key' || isNameOfSecret(value) || TYPE_OR_ALGORITHM.test(value)) return false;
  const isMixed = /\d/.test(value) && /\p{L}/u.test(value) && !/\s/.test(value);
  if (kind === 'token') return isMixed ? value.length >= 8 : isPlain && isGibberish(value);
  if (!isPlain) return isMixed && value.length >= 6;
  return /[\p{L}\d]/u.test(value) && !(/\s/.test(value) && SENTENCE.test(value));
}
