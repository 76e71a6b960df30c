import { STATUS_CODES } from 'node:http';
import { Failure, type FailureKind } from '../../core/model/failure';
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

  constructor({ status }: Response, reason?: { readonly message: string; readonly code?: number }) {
    const [kind, advice] = STATUSES[status] ?? ['upstream', ''];
    const answer = `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
    super(kind, `The server answered ${answer}${reason ? `: ${reason.message}` : `. ${advice}`}`.trim(), reason);
    this.status = status;
  }
}

/** No connection could be made. */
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
