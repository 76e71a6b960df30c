import type { Secret } from '../base/jobs';
import { isSecretValue, isStandIn, looksRandom } from './secret-values';

/** From the end of a scheme to the end of its address, or to the next address within it. */
const AFTER_SCHEME = /:\/\/((?:[^\s"<>`\\:]|:(?!\/\/)){1,8192})/g;
/** The colon in `${USER:-name}` does not end it. */
const USER = /^(?:[^:/?#[]|:(?=-[\w.-]*\}))*(?=:)/;
/** What follows the `@` that ends a password, which may hold `@` itself. */
const BEFORE_HOST = /@(?=(?:[a-z\d._,:-]+|\[[\da-f:]+\][:\d]*)(?:[/?;')]|$))/;
/** `host:8080/a@b` and `C:/a@b` have a port and a drive, and no password. */
const PORT = /^[^:]*:(?:\d{2,5}|\$?\{[^}]*\})[/?#]|^(?:[a-z]|[^:]*\.[^:]*):[/?#]/i;

function passwordEnd(rest: string, from: number): number {
  const beforeHost = rest.slice(from).search(BEFORE_HOST);
  return beforeHost < 0 ? rest.lastIndexOf('@') : from + beforeHost;
}

/** The password in `scheme://user:password@host`, and a user name that is a token. `isWary` takes any password. */
export function findAddressPasswords(text: string, isWary: boolean): Secret[] {
  const secrets: Secret[] = [];
  if (!text.includes('@')) return secrets;
  for (const { 1: rest = '', index } of text.matchAll(AFTER_SCHEME)) {
    const start = index + '://'.length;
    const token = /^[\w+=%-]{20,}(?=(?::[^/?#@]*)?@)/.exec(rest)?.[0];
    if (token && looksRandom(token)) secrets.push({ start, end: start + token.length, kind: 'token in a URL' });
    const user = USER.exec(rest)?.[0];
    if (user === undefined || PORT.test(rest)) continue;
    const from = user.length + 1;
    const to = passwordEnd(rest, from);
    if (to <= from) continue;
    const password = rest.slice(from, to);
    const isSecret = isWary ? !isStandIn(password) : isSecretValue(password, 'password', true);
    if (isSecret) secrets.push({ start: start + from, end: start + to, kind: 'password in a URL' });
  }
  return secrets;
}
