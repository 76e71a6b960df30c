import type { ConnectOptions } from '../../base/connection';
import { Failure, type FailureKind, toFailure } from '../../base/failure';
import { timed, type TraceEvent } from '../../base/trace-event';
import { Deadline } from '../../base/signals';
import { assertKnownType, ERROR_CODES, type Fields, type Message, META, RpcFailure } from '../wire/messages';
import { Interruption } from '../transport/channel';
import { Refusal } from '../transport/http-failures';
import type { Link } from './link';

/** From 2026-07-28 on, a server logs only for a request that asks it to. */
const ASK_FOR_LOG = { [`${META}logLevel`]: 'info' };

/** A request, and what the trace says of it. */
export interface Call extends Pick<TraceEvent, 'method' | 'uri' | 'page'> {
  readonly params: Fields;
  /** What the server's error codes mean for this call. Any other is `upstream`. */
  readonly kinds?: Readonly<Record<number, FailureKind>>;
  /** The result, where the server does not have the method. */
  readonly fallback?: Fields;
}

/** Requests after the handshake, each with a deadline. Results come back unparsed, and errors as a `Failure`. */
export class Requester {
  constructor(
    readonly link: Link,
    readonly options: Pick<ConnectOptions, 'limits' | 'record'>,
    private readonly mayLog: boolean,
  ) {}

  deadline(caller?: AbortSignal): Deadline {
    return new Deadline(this.options.limits().timeoutMs, caller);
  }

  async request(call: Call, caller?: AbortSignal): Promise<Fields> {
    using deadline = this.deadline(caller);
    return await this.requestWithin(deadline, call);
  }

  requestWithin({ signal }: Deadline, call: Call): Promise<Fields> {
    const { method, uri, page } = call;
    const send = (): Promise<Fields> => this.#send(call, signal);
    // The reader traces a read, since it knows cache and verdict.
    if (method === 'resources/read') return send();
    const describe = (result: Fields): Partial<TraceEvent> => ({
      entries: page && Object.values(result).find(Array.isArray)?.length,
    });
    return timed(this.options.record, { method, uri, page }, send, describe);
  }

  /** A server that was replaced by one of the other era ends the connection, so that the next one detects it anew. */
  failureOf(error: unknown): Failure {
    const { link } = this;
    const failure = toFailure(error);
    const wantsHandshake = link.envelope && failure instanceof Refusal && failure.status === 400 && failure.code;
    if (wantsHandshake || failure.code === ERROR_CODES.unsupportedRevision) {
      void link.end(new Failure('unavailable', `The server has changed its protocol. ${failure.message}`));
    }
    return link.failure ?? failure;
  }

  async #send({ method, params, kinds, fallback }: Call, signal: AbortSignal): Promise<Fields> {
    const _meta = this.mayLog ? ASK_FOR_LOG : undefined;
    const exchange = (): Promise<Message> => this.link.exchange(method, { ...params, _meta }, signal);
    try {
      // A request whose reply was lost can go again, but a call may cost money or quota.
      const { error, result = {} } = await exchange().catch((lost: unknown) => {
        if (lost instanceof Interruption && method !== 'tools/call') return exchange();
        throw lost;
      });
      if (error) throw new RpcFailure(error, kinds?.[error.code]);
      if (this.link.envelope) assertKnownType(result, method);
      return result;
    } catch (error) {
      const failure = this.failureOf(error);
      if (fallback && failure.code === ERROR_CODES.methodNotFound) return fallback;
      throw failure;
    }
  }
}
