import { ProtocolError, SdkError, SdkErrorCode, UnsupportedProtocolVersionError } from '@modelcontextprotocol/client';
import { Failure, type FailureKind, isFailure, messageOf } from '../../core/model/failure';
import { excerpt } from '../wire/results';

/** Whatever the SDK threw, in our words. `kinds` says what an error code means for the request at hand. */
export function explain(error: unknown, kinds: Readonly<Record<number, FailureKind>> = {}): Failure {
  if (isFailure(error)) return error;
  if (error instanceof UnsupportedProtocolVersionError) {
    const message = `The server speaks only MCP ${excerpt(error.supported.join(', '), 100)}.`;
    return new Failure('upstream', message, { code: error.code, cause: error });
  }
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
