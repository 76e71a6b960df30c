export type FailureKind =
  | 'not-found'
  | 'denied'
  | 'timeout'
  | 'too-large'
  /** The bytes are not what they claim to be, or are no text where text is needed. */
  | 'invalid-encoding'
  /** A URI, a template or a value is missing or malformed. */
  | 'invalid-argument'
  | 'stale-cursor'
  | 'upstream'
  | 'cancelled'
  /** Could not start, connect or stay connected. */
  | 'unavailable';

/** What must happen before the same call can succeed. Each front end has its own words for how. */
export type Need = 'sign-in' | 'answer' | 'approval' | 'input' | 'longer-timeout' | 'larger-limit' | 'unblocking';

/** The one error that crosses layers. Its message names the cause, and a next step that is the same in every front end. */
export class Failure extends Error {
  override readonly name = 'Failure';
  /** The JSON-RPC error code, when the server answered with one. */
  readonly code: number | undefined;
  /** The `data` of that error, as JSON. */
  readonly data: string | undefined;
  readonly needs: Need | undefined;

  constructor(
    readonly kind: FailureKind,
    message: string,
    { code, data, needs, cause }: Partial<Pick<Failure, 'code' | 'data' | 'needs' | 'cause'>> = {},
  ) {
    super(message, { cause });
    this.code = code;
    this.data = data;
    this.needs = needs;
  }
}

/** By name, not `instanceof`: each lazily loaded bundle has its own copy of the class. */
export function isFailure(error: unknown, kind?: FailureKind): error is Failure {
  return error instanceof Error && error.name === 'Failure' && (!kind || ('kind' in error && error.kind === kind));
}

export function cancelled(message = 'Cancelled.'): Failure {
  return new Failure('cancelled', message);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toFailure(error: unknown): Failure {
  if (isFailure(error)) return error;
  if (error instanceof Error && error.name === 'AbortError') return cancelled();
  return new Failure('unavailable', messageOf(error), { cause: error });
}

/** Undefined where `action` throws. */
export function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
