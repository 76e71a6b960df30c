import { ProtocolError, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import { Failure, type FailureKind, isFailure, messageOf } from '../../core/model/failure';
import { excerpt } from '../wire/results';

export const ERROR_CODES = {
  methodNotFound: -32601,
  invalidParams: -32602,
  resourceNotFound: -32002,
  unsupportedRevision: -32022,
  visitPageFirst: -32042,
} as const;

/** Whatever the SDK threw, in our words. `kinds` says what an error code means for the request at hand. */
export function explain(error: unknown, kinds: Readonly<Record<number, FailureKind>> = {}): Failure {
  if (isFailure(error)) return error;
  if (error instanceof ProtocolError) {
    const { code, message } = error;
    return new Failure(kinds[code] ?? 'upstream', `The server says: ${excerpt(message)} (${code})`, {
      code,
      cause: error,
    });
  }
  if (error instanceof Error && isFailure(error.cause)) return error.cause;
  const timedOut = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
  return new Failure(timedOut ? 'timeout' : 'upstream', excerpt(messageOf(error)), { cause: error });
}

/** A server that lacks the method, or will not watch this URI, has not failed: the content is just not live. */
export function declinesWatch({ code }: Failure): boolean {
  const { methodNotFound, invalidParams, resourceNotFound } = ERROR_CODES;
  return code === methodNotFound || code === invalidParams || code === resourceNotFound;
}
