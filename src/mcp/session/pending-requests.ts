import type { JSONRPCRequest, RequestId } from '@modelcontextprotocol/client';
import type { Failure } from '../../core/model/failure';
import { deferred, type Deferred } from '../async';

export interface PendingRequest {
  readonly id: RequestId;
  readonly method: string;
  /** Rejects when the request fails without a reply. */
  readonly outcome: Deferred<void>;
  readonly unwanted: AbortController;
}

/** The requests that await a reply, so that one can fail alone and at once instead of timing out. */
export class PendingRequests {
  /** By the id as text: some servers answer 7 with "7". */
  readonly #requests = new Map<string, PendingRequest>();
  #mayGetLateReply = false;

  add({ id, method }: JSONRPCRequest): PendingRequest {
    const request = { id, method, outcome: deferred(), unwanted: new AbortController() };
    this.#requests.set(String(id), request);
    return request;
  }

  find(method: string): PendingRequest | undefined {
    return [...this.#requests.values()].find((request) => request.method === method);
  }

  /** The only request that a reply of unknown id can be for, if that is certain. */
  sole(): PendingRequest | undefined {
    const candidates = [...this.#requests.values()].filter(({ method }) => method !== 'subscriptions/listen');
    return candidates.length === 1 && !this.#mayGetLateReply ? candidates[0] : undefined;
  }

  answer(id: RequestId | undefined): PendingRequest | undefined {
    const request = this.#take(id);
    request?.outcome.resolve();
    return request;
  }

  fail(id: RequestId | undefined, reason: unknown): void {
    const request = this.#take(id);
    request?.outcome.reject(reason);
    request?.unwanted.abort();
  }

  abandon(id: RequestId): void {
    const request = this.answer(id);
    request?.unwanted.abort();
    if (request && request.method !== 'subscriptions/listen') this.#mayGetLateReply = true;
  }

  failAll(failure: Failure): void {
    for (const id of [...this.#requests.keys()]) this.fail(id, failure);
  }

  #take(id: RequestId | undefined): PendingRequest | undefined {
    const request = this.#requests.get(String(id));
    this.#requests.delete(String(id));
    return request;
  }
}
