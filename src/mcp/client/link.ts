import type { Conduct, ConnectOptions } from '../../base/connection';
import { cancelled, Failure, messageOf, toFailure } from '../../base/failure';
import type { Answer } from '../../base/question';
import { deferred, type Deferred, onAbort } from '../../base/signals';
import { tooLarge } from '../transport/body';
import type { Channel, ChannelHost } from '../transport/channel';
import { ERROR_CODES, type Fields, GIVES_CONTENT, type Message, type RequestId } from '../wire/messages';
import { identifyReply, logLineOf, parseMessages, serialize } from '../wire/messages';
import { excerpt, jsonObject } from '../wire/schemas';
import { counted } from '../../base/wording';

/** While this many of our replies wait to be taken, the server's further requests are ignored. */
const MAX_UNSENT_REPLIES = 100;
const LOG_WINDOW_MS = 5000;
const LINES_PER_WINDOW = 500;

interface PendingRequest {
  readonly id: RequestId;
  readonly method: string;
  readonly reply: Deferred<Message>;
  readonly unwanted: AbortController;
}

/**
 * JSON-RPC over a channel. It outlives a failed handshake, so that the next needs no new process. A request that can
 * no longer be answered fails alone and at once.
 */
export class Link {
  readonly channel: Channel;
  readonly #ended = deferred<Failure | undefined>();
  readonly ended = this.#ended.promise;
  /** Why nothing can be sent any more. */
  failure: Failure | undefined;
  /** The `_meta` of each message, from 2026-07-28 on. */
  envelope: Fields | undefined;
  /** The server is of the new era, but was too slow to say so in time. */
  answeredProbeLate = false;
  readonly conduct: Conduct = { strayLines: 0, firstStrayLine: undefined, hasLogged: false };
  onNotification: ((message: Message) => void) | undefined;
  /** Takes `elicitation/create`. It must not reject. */
  onQuestion: ((params: unknown, withdrawn: AbortSignal) => Promise<Answer>) | undefined;

  readonly #log: (line: string) => void;
  /** No `Map`: the tables that one outgrows keep their entries, and so each reply, until a full collection. */
  #pending: readonly PendingRequest[] = [];
  readonly #questions = new Map<unknown, AbortController>();
  #nextId = 0;
  #unsentReplies = 0;
  #mayGetLateReply = false;
  #closed: Promise<void> | undefined;

  constructor(
    open: (host: ChannelHost) => Channel,
    private readonly options: Pick<ConnectOptions, 'limits' | 'log' | 'onMessage' | 'onNoReply'>,
  ) {
    this.#log = limitRate(options.log);
    this.channel = open({
      limits: options.limits,
      maxBytes: () => options.limits().maxResponseBytes,
      log: this.#log,
      parse: (text, method) => this.#parse(text, method),
      receive: (message) => this.#receive(message),
      receiveFrame: (frame) =>
        typeof frame === 'string' ? this.#receiveText(frame) : this.#dropOversize(frame.head, frame.tail),
      broken: (failure) => void this.end(failure),
    });
  }

  /** Gives the reply, which may be an error. */
  async exchange(method: string, params: Message['params'], signal: AbortSignal, ownId?: string): Promise<Message> {
    if (this.failure) throw this.failure;
    if (signal.aborted) throw toFailure(signal.reason);
    const id = ownId ?? this.#nextId++;
    const request = { id, method, reply: deferred<Message>(), unwanted: new AbortController() };
    this.#pending = [...this.#pending, request];
    const _meta = this.envelope && { ...this.envelope, ...params?._meta };
    this.send({ id, method, params: { ...params, _meta } }, request.unwanted.signal).catch((error: unknown) => {
      if (request.unwanted.signal.aborted) return;
      this.options.onNoReply?.(id, messageOf(error));
      this.#fail(request, error);
    });
    const listener = onAbort(signal, () => this.#cancel(request, signal.reason));
    return request.reply.promise.finally(listener[Symbol.dispose]);
  }

  async send(message: Message, unwanted?: AbortSignal): Promise<void> {
    if (this.failure) throw this.failure;
    this.options.onMessage?.('sent', serialize(message), message);
    await this.channel.send(message, unwanted);
  }

  end(cause?: Failure): Promise<void> {
    if (this.#closed) return this.#closed;
    this.failure = cause ?? cancelled('The server was disconnected.');
    this.#closed = this.channel.close();
    this.#ended.resolve(cause);
    for (const request of this.#pending) this.#fail(request, this.failure);
    return this.#closed;
  }

  /** Some servers answer 7 with "7". */
  #requestOf(id: RequestId | undefined): PendingRequest | undefined {
    return this.#pending.find((request) => String(request.id) === String(id));
  }

  #requestFor(method: string): PendingRequest | undefined {
    return this.#pending.find((request) => request.method === method);
  }

  /** The only request that a reply of unknown id can be for, if that is certain. */
  #soleRequest(): PendingRequest | undefined {
    const candidates = this.#pending.filter(({ method }) => method !== 'subscriptions/listen');
    return candidates.length === 1 && !this.#mayGetLateReply ? candidates[0] : undefined;
  }

  #fail(request: PendingRequest | undefined, reason: unknown): void {
    this.#pending = this.#pending.filter((other) => other !== request);
    request?.reply.reject(toFailure(reason));
    request?.unwanted.abort();
  }

  #cancel(request: PendingRequest, reason: unknown): void {
    const { id, method } = request;
    this.#fail(request, reason);
    if (method === 'initialize' || method === 'server/discover') return;
    if (method !== 'subscriptions/listen') this.#mayGetLateReply = true;
    // Over HTTP, the new era cancels by closing the stream alone.
    if (this.envelope && this.channel.kind === 'http') return;
    const params = { requestId: id, _meta: this.envelope };
    // A server that does not hear this sends a reply that nobody takes.
    this.send({ method: 'notifications/cancelled', params }).catch(() => undefined);
  }

  #receive(message: Message): void {
    const { id, method, params } = message;
    if (method === undefined) this.#receiveReply(message);
    else if (method === 'notifications/message') {
      this.conduct.hasLogged = true;
      this.#log(logLineOf(params));
    } else if (id === undefined) {
      if (method === 'notifications/cancelled') this.#takeCancellation(params?.requestId);
      else this.onNotification?.(message);
    } else if (!this.envelope && this.#unsentReplies < MAX_UNSENT_REPLIES) void this.#answer(message);
  }

  /** A server can withdraw a question of its own, and end a subscription. */
  #takeCancellation(requestId: unknown): void {
    this.#questions.get(requestId)?.abort();
    const request = this.#pending.find(({ id, method }) => id === requestId && method === 'subscriptions/listen');
    this.#fail(request, new Failure('upstream', 'The server ended the subscription.'));
  }

  #receiveReply(reply: Message): void {
    // An old server may refuse the probe without an id.
    const request = reply.id === undefined ? this.#requestFor('server/discover') : this.#requestOf(reply.id);
    this.#pending = this.#pending.filter((other) => other !== request);
    if (request) request.reply.resolve({ ...reply, id: request.id });
    else this.answeredProbeLate ||= reply.result?.supportedVersions !== undefined;
  }

  /** Only a server before 2026-07-28 makes requests. */
  async #answer({ id, method, params }: Message): Promise<void> {
    if (method === 'ping') return this.#reply({ id, result: {} });
    if (method !== 'elicitation/create' || !this.onQuestion) {
      return this.#reply({ id, error: { code: ERROR_CODES.methodNotFound, message: 'Method not found' } });
    }
    const withdrawn = new AbortController();
    this.#questions.set(id, withdrawn);
    const answer = await this.onQuestion(params, withdrawn.signal);
    this.#questions.delete(id);
    if (!withdrawn.signal.aborted) await this.#reply({ id, result: { ...answer } });
  }

  /** A reply that is lost is the server's to notice. */
  async #reply(message: Message): Promise<void> {
    this.#unsentReplies++;
    await Promise.allSettled([this.send(message)]);
    this.#unsentReplies--;
  }

  #parse(text: string, method: string | undefined): Message[] {
    let messages: Message[] = [];
    try {
      messages = parseMessages(text, method);
      return messages;
    } finally {
      this.options.onMessage?.('received', text, messages[0] ?? identifyReply(text));
    }
  }

  #receiveText(text: string): void {
    const reply = identifyReply(text);
    const request = this.#requestOf(reply?.id);
    let messages: Message[];
    try {
      messages = this.#parse(text, (request ?? this.#requestFor('resources/list'))?.method);
    } catch (error) {
      this.#log(`Dropped a message. ${messageOf(error)}`);
      this.#fail(reply?.id === undefined ? this.#soleRequest() : request, error);
      return;
    }
    for (const message of messages) this.#receive(message);
    const [first] = messages;
    if (!first && /\S/.test(text)) {
      this.#dropStray(text, reply !== undefined);
      if (request) this.#fail(request, new Failure('upstream', "The server's reply is not valid JSON."));
    } else if (first && !/^\s*[[{]\s*["{]/.test(text)) this.#noteStray(text.slice(0, text.indexOf('{')));
    else if (first && isLogRecord(first)) this.#noteStray(text);
  }

  #dropOversize(head: string, tail: string | undefined): void {
    const failure = tooLarge(this.options.limits().maxResponseBytes);
    const reply = identifyReply(head, tail ?? '');
    if (tail === undefined) this.#log('Dropped a message that is larger than the limit.');
    if (reply?.id !== undefined) this.#fail(this.#requestOf(reply.id), failure);
    else if (reply && tail === undefined) this.#fail(this.#soleRequest(), failure);
  }

  #dropStray(text: string, isReply: boolean): void {
    // A piece of a broken reply is content, and content stays out of the log.
    const mayBeContent =
      isReply || GIVES_CONTENT.some((method) => this.#requestFor(method)) || /"(?:jsonrpc|id)"\s*:/.test(text);
    this.#log(`[not MCP] ${mayBeContent ? `${text.length} characters` : excerpt(text)}`);
    this.#noteStray(text);
  }

  #noteStray(line: string): void {
    if (this.channel.kind !== 'stdio') return;
    this.conduct.strayLines++;
    this.conduct.firstStrayLine ??= excerpt(line);
  }
}

/** A line of a JSON log can have a `method` too. */
function isLogRecord({ method, original }: Message): boolean {
  return method !== undefined && jsonObject.parse(original).jsonrpc === undefined;
}

/** A log that takes only so many lines in a while, and then says how many it left out. */
export function limitRate(log: (line: string) => void): (line: string) => void {
  let lines = 0;
  const endWindow = (): void => {
    const leftOut = lines - LINES_PER_WINDOW;
    lines = 0;
    if (leftOut > 0) log(`The server writes too fast: ${counted(leftOut, 'line')} left out.`);
  };
  return (line) => {
    if (lines === 0) setTimeout(endWindow, LOG_WINDOW_MS).unref();
    lines++;
    if (lines <= LINES_PER_WINDOW) log(line);
  };
}
