import type { Client } from '@modelcontextprotocol/client';
import type { Failure, FailureKind } from '../../base/failure';
import type { Deadline } from '../async';
import type { Link } from './link';

export interface Call {
  readonly method: string;
  readonly params?: Record<string, unknown>;
  /** What the server's error codes mean for this call. Any other is `upstream`. */
  readonly kinds?: Readonly<Record<number, FailureKind>>;
}

/** What subscriptions and questions need of a connection. Results come back unparsed, and errors as a `Failure`. */
export interface Requester {
  readonly client: Client;
  readonly link: Link;
  /** The `_meta` of each request, from 2026-07-28 on. */
  readonly envelope: Record<string, unknown> | undefined;
  deadline(caller?: AbortSignal): Deadline;
  request(call: Call, caller?: AbortSignal): Promise<Record<string, unknown>>;
  requestWithin(deadline: Deadline, call: Call): Promise<Record<string, unknown>>;
  explain(error: unknown): Failure;
}
