import { Failure, messageOf } from '../../base/failure';
import { anySignal } from '../../base/signals';
import { meansAbsent, type Message, serialize } from '../wire/messages';
import { discard } from './body';
import { announceInitialized, type Channel, type ChannelHost } from './channel';
import type { Endpoint, HttpRequest } from './endpoint';
import { Refusal, Unreachable } from './http-failures';
import { POST_HEADERS, routingHeaders, STREAM_HEADERS } from './http-headers';
import { readReply } from './http-reply';
import { NotificationStream } from './notification-stream';

const GOODBYE_MS = 1000;

/** What `initialize` agreed on. Revisions from 2026-07-28 on have none. */
interface HttpSession {
  readonly opener: Message;
  readonly headers: Readonly<Record<string, string>>;
  hadStream?: boolean;
  renewal?: Promise<void>;
}

/** Ours, because the SDK's has no size limit, hangs on a broken reply and does not renew a session. */
export class StreamableHttp implements Channel {
  readonly kind = 'http';
  readonly #closing = new AbortController();
  readonly #notifications: NotificationStream;
  #session: HttpSession | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly host: ChannelHost,
  ) {
    this.#notifications = new NotificationStream((signal) => this.#request('GET', STREAM_HEADERS, signal), host);
  }

  async send(message: Message, signal?: AbortSignal): Promise<void> {
    try {
      if (message.method === undefined || message.id === undefined) await this.#tell(message, signal);
      else this.host.receive({ ...(await this.#askInSession(message, signal)), id: message.id });
    } catch (error) {
      if (error instanceof Unreachable) this.host.broken(error);
      throw error;
    }
  }

  async openNotifications(): ReturnType<NotificationStream['open']> {
    const session = this.#session;
    const stream = await this.#notifications.open();
    if (stream && session) session.hadStream = true;
    if (stream || !session?.hadStream || !session.headers['mcp-session-id']) return stream;
    // A server that now refuses the stream that it used to give has forgotten the session.
    session.renewal ??= this.#renew(session);
    await session.renewal;
    return this.openNotifications();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#notifications.drop();
    if (!this.#session?.headers['mcp-session-id']) return;
    // A courtesy: the server ends an idle session by itself.
    await this.#request('DELETE', {}, AbortSignal.timeout(GOODBYE_MS)).then(discard, () => undefined);
  }

  /** Asks once more in a new session when the server has forgotten this one. */
  async #askInSession(message: Message, signal: AbortSignal | undefined): Promise<Message> {
    const session = this.#session;
    if (!session?.headers['mcp-session-id']) return this.#ask(message, signal);
    try {
      const reply = await this.#ask(message, signal);
      // An error without an id is about no request: some servers say so, with HTTP 200, that they know no such session.
      if (!reply.error || reply.id !== undefined || meansAbsent(reply.error.code)) return reply;
    } catch (error) {
      // The specification says 404. Many servers say 400, as the examples of the SDKs did.
      if (!(error instanceof Refusal && [400, 404].includes(error.status))) throw error;
    }
    session.renewal ??= this.#renew(session);
    await session.renewal;
    return this.#ask(message, signal);
  }

  /** Sends a notification or a reply. */
  async #tell(message: Message, unwanted: AbortSignal | undefined): Promise<void> {
    using request = anySignal(this.#closing.signal, unwanted);
    const headers = { ...POST_HEADERS, ...routingHeaders(message) };
    const response = await this.#request('POST', headers, request.signal, message);
    discard(response);
    if (!response.ok) throw new Refusal(response);
  }

  async #ask(message: Message, unwanted: AbortSignal | undefined): Promise<Message> {
    using request = anySignal(this.#closing.signal, unwanted);
    const { signal, abort: hangUp } = request;
    const routing = routingHeaders(message);
    const response = await this.#request('POST', { ...POST_HEADERS, ...routing }, signal, message);
    const resume = (lastId: string): Promise<Response> =>
      this.#request('GET', { ...STREAM_HEADERS, 'last-event-id': lastId }, signal);
    const exchange = { request: message, signal, hangUp, resume: routing ? undefined : resume };
    const reply = await readReply(response, exchange, this.host);
    if (message.method === 'initialize' && reply.result) {
      const id = response.headers.get('mcp-session-id');
      const revision = String(reply.result.protocolVersion);
      const headers = { 'mcp-protocol-version': revision, ...(id && { 'mcp-session-id': id }) };
      this.#session = { opener: message, headers };
    }
    return reply;
  }

  #request(method: HttpRequest['method'], own: object, signal: AbortSignal, message?: Message): Promise<Response> {
    const headers = { ...(message?.method !== 'initialize' && this.#session?.headers), ...own };
    const isLongLived = method === 'GET' || message?.method === 'subscriptions/listen';
    const body = message && serialize(message);
    return this.endpoint.request(this.endpoint.url, { method, headers, signal, body, isLongLived });
  }

  /** Dropping the notification stream ends every subscription, so that each is made again in the new session. */
  async #renew({ opener }: HttpSession): Promise<void> {
    this.host.log('The session has expired. Starting a new one.');
    try {
      const signal = AbortSignal.timeout(this.host.limits().timeoutMs);
      const reply = await this.#ask(opener, signal);
      if (reply.error) throw new Error(`The server refused a new one (${reply.error.code}).`);
      await announceInitialized((message) => this.#tell(message, signal), this.host.log);
      this.#notifications.drop();
    } catch (cause) {
      const failure = new Failure('unavailable', `The session has expired. ${messageOf(cause)}`, { cause });
      this.host.broken(failure);
      throw failure;
    }
  }
}
