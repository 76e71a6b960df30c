import type { Secret } from '../core/model/jobs';

const NAME =
  /pass(?:word|wd|phrase)|pwd|[_-]secret|clientsecret|(?:api|access|secret)[_-]?key|(?:access|auth|api|refresh)[_-]?token/;
/** A quote may be escaped, where JSON holds JSON. */
const ASSIGNED =
  /\\?["']?[ \t]{0,40}[:=][ \t]{0,40}(?:\\?["']([^\s"'\\]{6,200})\\?["']|([^\s"'`,;&\\]{6,200})(?![^\s"'`,;&\\]))/;
const ASSIGNMENT = new RegExp(`(?:${NAME.source})${ASSIGNED.source}`, 'dgi');

/** What stands in such a place in code, schemas and manuals. */
const NO_SECRET = [
  // A variable, a call, a placeholder, a path or an address.
  /^[$%@!&*=/~.]|[<>(){}[\]]|:\/\/|\|\|/,
  /^[a-z_]\w*(?:\.[a-z_]\w*)+$/i,
  /(?:pass(?:word)?|secret|key|token)[_-]|[_-](?:pass|secret|key|token)/i,
  /example|sample|change-?me|your|dummy|placeholder|x{4}|\*{3}/i,
  // A type or an algorithm.
  /^(?:sha|base|utf|argon|aes|u?int|bytes|n?varchar|pbkdf|uuid|scram-sha)-?\d+[\w-]{0,8}$/i,
];

function isSecret(value: string): boolean {
  return /\d/.test(value) && /[a-z]/i.test(value) && !NO_SECRET.some((pattern) => pattern.test(value));
}

/** `password = hunter22`, which only its name gives away. A value needs a letter and a digit, or any word would count. */
export function findPasswords(text: string): Secret[] {
  return Array.from(text.matchAll(ASSIGNMENT)).flatMap(({ indices }) => {
    const [start, end] = indices?.[1] ?? indices?.[2] ?? [0, 0];
    return isSecret(text.slice(start, end)) ? [{ start, end, kind: 'password or key' }] : [];
  });
}
