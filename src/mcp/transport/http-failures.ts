import { STATUS_CODES } from 'node:http';
import { isIP } from 'node:net';
import { Failure, type FailureKind } from '../../base/failure';
import { bareHost, isInnerName, isPrivateAddress } from '../web/public-address';
import { Interruption } from './channel';

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/^(ECONNREFUSED|ENOENT)$/, 'Check that the server is running.'],
  [/^(ENOTFOUND|EAI_AGAIN)$/, 'Check the address and your network.'],
  [/CERT|SIGNATURE/, 'Its certificate is not trusted: add the issuer to the system, or correct the address.'],
  [/SSL|EPROTO/, 'Check whether the address should begin with http or https.'],
];
const RESET = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/;

const STATUSES: Readonly<Record<number, readonly [FailureKind, string]>> = {
  401: ['denied', 'Check the credentials in its configuration.'],
  403: ['denied', 'These credentials do not give access.'],
  404: ['upstream', 'Check the address.'],
  405: ['upstream', 'Check the address.'],
  407: ['denied', 'Check the proxy settings.'],
  408: ['timeout', 'Try again.'],
  413: ['too-large', 'Ask for less.'],
  429: ['upstream', 'Try again later.'],
  502: ['unavailable', 'Try again later.'],
  503: ['unavailable', 'Try again later.'],
  504: ['timeout', 'Try again later.'],
};

/** The server answered, but with an HTTP error. */
export class Refusal extends Failure {
  readonly status: number;

  constructor(response: Response, reason?: { readonly message: string; readonly code?: number }) {
    const { status } = response;
    const [kind, usualAdvice] = STATUSES[status] ?? ['upstream', ''];
    const waitMs = retryAfterMs(response);
    const advice = waitMs ? `Try again in ${Math.ceil(waitMs / 1000)} s.` : usualAdvice;
    const answer = `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
    super(kind, `The server answered ${answer}${reason ? `: ${reason.message}` : `. ${advice}`}`.trim(), reason);
    this.status = status;
  }
}

/** `Retry-After` is a number of seconds, or a date. */
export function retryAfterMs({ headers }: Response): number | undefined {
  const value = headers.get('retry-after') ?? '';
  const ms = /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

export const PROXY_ADVICE =
  'That looks like its inner address behind a proxy. Ask its operator to set its public address, or to pass on the ' +
  'Host and X-Forwarded-Proto headers.';

/** Whether `named` could be how the server at `home` sees itself from behind a proxy or in a container. */
export function isInnerAddress(named: URL, home: URL): boolean {
  if (named.origin === home.origin || !/^https?:$/.test(named.protocol)) return false;
  if (named.hostname === home.hostname) return named.protocol === 'http:' || named.port !== home.port;
  return isIP(bareHost(named)) ? isPrivateAddress(named) : isInnerName(named.hostname);
}

/** No connection could be made, or the program never ran, or it cannot be spoken to in any revision. */
export class Unreachable extends Failure {}

export function networkFailure(error: unknown, place: string): Failure {
  const code = deepestCode(error);
  if (RESET.test(code)) return new Interruption(error);
  if (code === 'UND_ERR_HEADERS_TIMEOUT') return new Failure('timeout', `${place} did not answer. Try again.`);
  const advice = ADVICE.find(([pattern]) => pattern.test(code))?.[1] ?? 'Check your network and proxy settings.';
  return new Unreachable('unavailable', `Could not reach ${place} (${code}). ${advice}`, { cause: error });
}

/** `fetch` says only "fetch failed", and keeps the reason in its cause. */
function deepestCode(error: unknown): string {
  const { code, cause, message } = error as NodeJS.ErrnoException;
  return cause instanceof Error ? deepestCode(cause) : typeof code === 'string' ? code : message;
}
