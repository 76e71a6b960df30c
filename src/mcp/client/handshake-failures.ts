import { cancelled, Failure } from '../../base/failure';
import { Refusal, Unreachable } from '../transport/http-failures';
import { Unstartable } from '../transport/stdio';
import { ERROR_CODES } from '../wire/messages';

/** The server answered the probe, but not as one of the new era would. */
export class NotModern extends Failure {}

/** Whether no other era or transport could fare better. */
export function isFinal(failure: Failure): boolean {
  if (failure instanceof Unreachable || failure instanceof Unstartable) return true;
  return failure.kind === 'cancelled' || failure.needs === 'sign-in';
}

/** Picks the failure to report. One that only shows a wrong guess of era or transport ranks last. */
export function mostTelling(failures: readonly Failure[]): Failure {
  return failures.toSorted((a, b) => weight(b) - weight(a))[0] ?? cancelled();
}

export function asConnectFailure(failure: Failure): Failure {
  return failure.kind === 'upstream' ? new Failure('unavailable', failure.message, failure) : failure;
}

function weight(failure: Failure): number {
  if (isFinal(failure)) return 5;
  if (failure.kind === 'denied') return 4;
  if (failure instanceof NotModern) return 0;
  if (failure instanceof Refusal && [400, 404, 405].includes(failure.status)) return 1;
  return failure.code === ERROR_CODES.unsupportedRevision ? 2 : 3;
}
