import type { Client } from '@modelcontextprotocol/client';
import type { RequestLimits } from '../../core/model/connection';
import { Failure, type FailureKind } from '../../core/model/failure';
import { Interruption } from '../transport/channel';
import { Refusal } from '../transport/http-failures';
import { ERROR_CODES } from '../wire/error-codes';
import { jsonObject } from '../wire/hints';
import { Deadline, FOREVER_MS } from './deadline';
import { explain } from './failures';
import type { Link } from './link';

export interface Call {
  readonly method: string;
  readonly params?: Record<string, unknown>;
  /** What the server's error codes mean for this call. Any other is `upstream`. */
  readonly kinds?: Readonly<Record<number, FailureKind>>;
}

/** A client after its handshake. Its requests have a deadline, come back unparsed and fail with a `Failure`. */
export class Session {
  readonly isModern: boolean;

  constructor(
    readonly client: Client,
    readonly link: Link,
    private readonly limits: () => RequestLimits,
  ) {
    this.isModern = client.getProtocolEra() === 'modern';
  }

  deadline(caller?: AbortSignal): Deadline {
    return new Deadline(this.limits().timeoutMs, caller);
  }

  async request(call: Call, caller?: AbortSignal): Promise<Record<string, unknown>> {
    using deadline = this.deadline(caller);
    return await this.requestWithin(deadline, call);
  }

  async requestWithin({ signal }: Deadline, { method, params, kinds }: Call): Promise<Record<string, unknown>> {
    // Without this, the SDK would check the result strictly, and decode each blob to do so.
    this.client.acceptResultType(method, 'complete');
    const options = { signal, timeout: FOREVER_MS, allowInputRequired: true };
    const send = (): Promise<Record<string, unknown>> => this.client.request({ method, params }, jsonObject, options);
    try {
      // No request of ours changes anything, so one whose reply was lost can go again.
      return await send().catch((error: unknown) => {
        if (error instanceof Interruption) return send();
        throw error;
      });
    } catch (error) {
      throw this.explain(signal.aborted ? signal.reason : error, kinds);
    }
  }

  /** A server that was replaced by one of the other era ends the session, so that the next one detects it anew. */
  explain(error: unknown, kinds?: Call['kinds']): Failure {
    const failure = this.link.failure ?? explain(error, kinds);
    const wantsHandshake = this.isModern && failure instanceof Refusal && failure.status === 400 && failure.code;
    if (!this.link.failure && (wantsHandshake || failure.code === ERROR_CODES.unsupportedRevision)) {
      void this.link.end(new Failure('unavailable', `The server has changed its protocol. ${failure.message}`));
    }
    return this.link.failure ?? failure;
  }
}
