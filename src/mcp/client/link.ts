import type {
  JSONRPCMessage,
  JSONRPCNotification,
  JSONRPCRequest,
  JSONRPCResponse,
  RequestId,
  Transport,
  TransportSendOptions,
} from '@modelcontextprotocol/client';
import type { Conduct, ConnectOptions, RawExchange } from '../../base/connection';
import { exactJson } from '../../base/exact-json';
import { cancelled, Failure, messageOf } from '../../base/failure';
import { onAbort } from '../../base/signals';
import { deferred, type Deferred } from '../async';
import { tooLarge } from '../transport/body';
import { announceInitialized, type Channel, type ChannelHost } from '../transport/channel';
import { EDGE_LENGTH, type Frame } from '../transport/framing';
import {
  GIVES_CONTENT,
  identifyReply,
  isHandshake,
  logLineOf,
  mendResult,
  originalOf,
  parseMessages,
} from '../wire/messages';
import { excerpt, jsonObject } from '../wire/schemas';
import { limitRate } from './log-rate';

/** While this many of our replies wait to be taken, the server's further requests are ignored. */
const MAX_UNSENT_REPLIES = 100;

export interface Exchange {
  readonly id: number;
  readonly reply: JSONRPCResponse;
}

/**
 * A channel as the SDK's `Transport`. It outlives a failed handshake, so that the next needs no new process, and its
 * `send` rejects whenever a request can no longer be answered.
 */
export class Link implements Transport {
  onmessage: Transport['onmessage'];
  onclose: Transport['onclose'];
  onerror: Transport['onerror'];
  readonly hasPerRequestStream: boolean;

  readonly channel: Channel;
  readonly #ended = deferred<Failure | undefined>();
  readonly ended = this.#ended.promise;
  /** Why nothing can be sent any more. */
  failure: Failure | undefined;
  /** The SDK does not tell the id of a subscription. */
  lastRequestId: RequestId | undefined;
  /** The server is of the new era, but was too slow to say so in time. */
  answeredProbeLate = false;
  handshake: RawExchange = { id: undefined, reply: undefined };
  readonly conduct: Conduct = { strayLines: 0, firstStrayLine: undefined, hasLogged: false };

  readonly #pending = new PendingRequests();
  readonly #log: (line: string) => void;
  /** The ids of our own requests. The SDK uses only 0, for the handshake. */
  #nextId = 1;
  #unsentReplies = 0;
  #closed: Promise<void> | undefined;

  constructor(
    open: (host: ChannelHost) => Channel,
    private readonly options: Pick<ConnectOptions, 'limits' | 'log' | 'onMessage' | 'onNoReply'>,
  ) {
    this.#log = limitRate(options.log);
    this.channel = open({
      limits: options.limits,
      log: this.#log,
      witness: (text) => options.onMessage?.('received', text),
      receive: (message) => this.#receive(message),
      receiveFrame: (frame) => this.#receiveFrame(frame),
    });
    this.hasPerRequestStream = this.channel.kind === 'http';
    void this.channel.broken.then((failure) => this.end(failure));
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if (this.failure) throw this.failure;
    if (!('method' in message)) return this.#reply(message);
    if (!('id' in message)) return this.#notify(message);
    const { id, outcome } = this.#request(message, false);
    this.lastRequestId = id;
    const listener = onAbort(options?.requestSignal, () => this.#pending.abandon(id));
    await outcome.promise.finally(listener[Symbol.dispose]);
  }

  /** A request that the SDK knows nothing of. Gives its id and its reply. */
  async exchange(method: string, params: JSONRPCRequest['params'], signal: AbortSignal): Promise<Exchange> {
    signal.throwIfAborted();
    if (this.failure) throw this.failure;
    const id = this.#nextId++;
    const { outcome } = this.#request({ jsonrpc: '2.0', id, method, params }, true);
    const listener = onAbort(signal, () => {
      const about = { requestId: id, _meta: params?._meta };
      // A server that does not hear this sends a reply that nobody takes.
      this.#notify({ jsonrpc: '2.0', method: 'notifications/cancelled', params: about }).catch(() => undefined);
    });
    const reply = await outcome.promise.finally(listener[Symbol.dispose]);
    signal.throwIfAborted();
    if (!reply) throw cancelled();
    return { id, reply };
  }

  /** Lets go of the client, and leaves the channel open. */
  close(): Promise<void> {
    const { onclose } = this;
    this.onmessage = undefined;
    this.onclose = undefined;
    this.onerror = undefined;
    this.#pending.failAll(this.failure ?? cancelled());
    onclose?.();
    return Promise.resolve();
  }

  end(cause?: Failure): Promise<void> {
    if (this.#closed) return this.#closed;
    this.failure = cause ?? cancelled('The server was disconnected.');
    this.#closed = this.channel.close();
    this.#ended.resolve(cause);
    void this.close();
    return this.#closed;
  }

  #transmit(message: JSONRPCMessage, unwanted?: AbortSignal): Promise<void> {
    this.options.onMessage?.('sent', exactJson(message));
    return this.channel.send(message, unwanted);
  }

  #request(message: JSONRPCRequest, isOurs: boolean): PendingRequest {
    const request = this.#pending.add(message, isOurs);
    const { signal } = request.unwanted;
    this.#transmit(message, signal).catch((error: unknown) => {
      if (signal.aborted) return;
      this.options.onNoReply?.(request.id, messageOf(error));
      this.#pending.fail(request.id, error);
    });
    return request;
  }

  async #reply(message: JSONRPCResponse): Promise<void> {
    this.#unsentReplies++;
    await this.#transmit(message).finally(() => this.#unsentReplies--);
  }

  async #notify(message: JSONRPCNotification): Promise<void> {
    if (message.method === 'notifications/cancelled') {
      this.#pending.abandon(message.params?.requestId as RequestId);
      // Only the new era has `_meta` here, and over HTTP it cancels by closing the stream alone.
      if (this.hasPerRequestStream && message.params?._meta) return;
    }
    if (message.method !== 'notifications/initialized') return this.#transmit(message);
    await announceInitialized((notification) => this.#transmit(notification), this.#log);
  }

  #receive(message: JSONRPCMessage): void {
    if (!('method' in message)) this.#receiveReply(message);
    else if (message.method === 'notifications/message') {
      this.conduct.hasLogged = true;
      this.#log(logLineOf(message.params));
    } else if (!('id' in message) || this.#unsentReplies < MAX_UNSENT_REPLIES) this.onmessage?.(message);
  }

  #receiveReply(message: JSONRPCResponse): void {
    // An old server may refuse the probe without an id.
    const request = this.#pending.answer(message.id ?? this.#pending.find('server/discover')?.id, message);
    if (request?.isOurs) return;
    if (request && isHandshake(request.method)) this.handshake = { id: request.id, reply: originalOf(message) };
    if (!request) this.answeredProbeLate ||= 'result' in message && 'supportedVersions' in message.result;
    else if ('error' in message) this.onmessage?.({ ...message, id: request.id });
    else this.onmessage?.({ ...message, id: request.id, result: mendResult(request.method, message.result) });
  }

  #receiveFrame(frame: Frame): void {
    if (typeof frame === 'string') this.#receiveText(frame);
    else this.#dropOversize(frame.head, frame.tail);
  }

  #receiveText(text: string): void {
    this.options.onMessage?.('received', text);
    const reply = identifyReply(text.slice(0, EDGE_LENGTH), text.slice(-EDGE_LENGTH));
    const request = this.#pending.get(reply?.id) ?? this.#pending.find('resources/list');
    let messages: JSONRPCMessage[];
    try {
      messages = parseMessages(text, request?.method);
    } catch (error) {
      this.#log(`Dropped a message. ${messageOf(error)}`);
      this.#pending.fail(reply?.id ?? this.#pending.sole()?.id, error);
      return;
    }
    for (const message of messages) this.#receive(message);
    const [first] = messages;
    if (!first && /\S/.test(text)) this.#dropStray(text, reply);
    else if (first && !/^\s*[[{]\s*["{]/.test(text)) this.#noteStray(text.slice(0, text.indexOf('{')));
    else if (first && isLogRecord(first)) this.#noteStray(text);
  }

  #dropOversize(head: string, tail: string | undefined): void {
    const failure = tooLarge(this.options.limits().maxResponseBytes);
    const reply = identifyReply(head, tail);
    if (tail === undefined) this.#log('Dropped a message that is larger than the limit.');
    if (reply) this.#pending.fail(reply.id ?? (tail === undefined ? this.#pending.sole()?.id : undefined), failure);
  }

  #dropStray(text: string, reply: ReturnType<typeof identifyReply>): void {
    // A piece of a broken reply is content, and content stays out of the log.
    const mayBeContent =
      reply ?? GIVES_CONTENT.find((method) => this.#pending.find(method)) ?? /"(?:jsonrpc|id)"\s*:/.exec(text);
    this.#log(`[not MCP] ${mayBeContent ? `${text.length} characters` : excerpt(text)}`);
    this.#noteStray(text);
    if (reply?.id === undefined) return;
    this.#pending.fail(reply.id, new Failure('upstream', "The server's reply is not valid JSON."));
  }

  #noteStray(line: string): void {
    if (this.channel.kind !== 'stdio') return;
    this.conduct.strayLines++;
    this.conduct.firstStrayLine ??= excerpt(line);
  }
}

/** A line of a JSON log can have a `method` too. */
function isLogRecord(message: JSONRPCMessage): boolean {
  return 'method' in message && jsonObject.parse(originalOf(message)).jsonrpc === undefined;
}

interface PendingRequest {
  readonly id: RequestId;
  readonly method: string;
  /** Its reply is not for the SDK. */
  readonly isOurs: boolean;
  /** Undefined when it was abandoned. Rejects when it fails without a reply. */
  readonly outcome: Deferred<JSONRPCResponse | undefined>;
  readonly unwanted: AbortController;
}

/** The requests that await a reply, so that one can fail alone and at once instead of timing out. */
class PendingRequests {
  /** No `Map`: the tables that one outgrows keep their entries, and so each reply, until a full collection. */
  #requests: readonly PendingRequest[] = [];
  #mayGetLateReply = false;

  add({ id, method }: JSONRPCRequest, isOurs: boolean): PendingRequest {
    const request = {
      id,
      method,
      isOurs,
      outcome: deferred<JSONRPCResponse | undefined>(),
      unwanted: new AbortController(),
    };
    this.#requests = [...this.#requests, request];
    return request;
  }

  /** Some servers answer 7 with "7". */
  get(id: RequestId | undefined): PendingRequest | undefined {
    return this.#requests.find((request) => String(request.id) === String(id));
  }

  find(method: string): PendingRequest | undefined {
    return this.#requests.find((request) => request.method === method);
  }

  /** The only request that a reply of unknown id can be for, if that is certain. */
  sole(): PendingRequest | undefined {
    const candidates = this.#requests.filter(({ method }) => method !== 'subscriptions/listen');
    return candidates.length === 1 && !this.#mayGetLateReply ? candidates[0] : undefined;
  }

  answer(id: RequestId | undefined, reply?: JSONRPCResponse): PendingRequest | undefined {
    const request = this.#take(id);
    request?.outcome.resolve(reply);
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
    for (const { id } of this.#requests) this.fail(id, failure);
  }

  #take(id: RequestId | undefined): PendingRequest | undefined {
    const request = this.get(id);
    this.#requests = this.#requests.filter((other) => other !== request);
    return request;
  }
}
