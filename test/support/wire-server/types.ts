import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Launch } from '../../../src/base/configured-server';

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests reach into whatever was sent
export type Json = Record<string, any>;

export interface Message {
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: Json;
  readonly result?: Json;
  readonly error?: Json;
  /** Over HTTP. */
  readonly headers?: IncomingHttpHeaders;
  readonly url?: string;
  /** Over HTTP: the client closed the response before it was complete. */
  abandoned?: boolean;
}

/** The way back to the client for one request. */
export interface Peer {
  /** One line or event, as it is. */
  readonly write: (text: string) => void;
  /** Ends the process or breaks the stream. */
  readonly hangUp: () => void;
}

export interface Context extends Peer {
  readonly id: Message['id'];
  /** Sends a request to the client, and gives its reply. */
  readonly ask: (method: string, params: Json) => Promise<Message>;
}

/** Returns the result, or throws an `RpcError`. */
export type Handler = (params: Json, context: Context) => Json | Promise<Json>;

export interface Script {
  /** `http` replies with gzipped JSON, `http-stream` with events; `socket` is `http` on a socket file. */
  readonly wire: 'stdio' | 'http' | 'http-stream' | 'socket' | 'sse';
  era: 'modern' | 'legacy';
  /** Text resources by URI, listed and readable. */
  texts?: Record<string, string>;
  /** By method, in place of the default. */
  handlers?: Record<string, Handler>;
  capabilities?: Json;
  /** Sees each HTTP request first, and returns something truthy if it has answered it. */
  intercept?: (request: IncomingMessage, response: ServerResponse, message: Message | undefined) => unknown;
}

export interface Listener {
  readonly launch: Launch;
  /** Ends each process with code 3, or breaks each HTTP connection and forgets its session. */
  readonly crash: () => void;
  readonly stop: () => void;
}

export interface WireServer extends Listener {
  received(method?: string): Message[];
  /** How many processes were started. */
  starts(): number;
  /** How many streams can carry notifications. */
  subscribers(): number;
  /** Tells the subscribers of `subscribed`, by default `uri` itself, that `uri` changed. */
  updated(uri: string, subscribed?: string): void;
  listChanged(list?: 'resources' | 'tools'): void;
}
