import type { JSONRPCMessage, JSONRPCRequest, JSONRPCResponse } from '@modelcontextprotocol/client';
import { Failure, messageOf } from '../../core/model/failure';
import { anySignal, deferred, sharedAbortController } from '../async';
import { discard } from './body';
import type { Channel, ChannelHost } from './channel';
import type { Endpoint, HttpRequest } from './endpoint';
import { Refusal, Unreachable } from './http-failures';
import { POST_HEADERS, routingHeaders, STREAM_HEADERS } from './http-headers';
import { readReply } from './http-reply';
import { NotificationStream } from './notification-stream';

const GOODBYE_MS = 1000;

/** What `initialize` agreed on. Revisions from 2026-07-28 on have none. */
interface HttpSession {
  readonly opener: JSONRPCRequest;
  readonly headers: Readonly<Record<string, string>>;
  hadStream?: boolean;
  renewal?: Promise<void>;
}

/** Ours, because the SDK's has no size limit, hangs on a broken reply and does not renew a session. */
export class StreamableHttp implements Channel {
  readonly kind = 'http';
  readonly #broken = deferred<Failure>();
  readonly broken = this.#broken.promise;
  readonly #closing = sharedAbortController();
  readonly #notifications: NotificationStream;
  #session: HttpSession | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly host: ChannelHost,
  ) {
    this.#notifications = new NotificationStream((signal) => this.#request('GET', STREAM_HEADERS, signal), host);
  }

  async send(message: JSONRPCMessage, signal?: AbortSignal): Promise<void> {
    try {
      const session = this.#session;
      const reply = await this.#post(message, signal).catch(async (error: unknown) => {
        if (!session || !isExpiry(error, session)) throw error;
        session.renewal ??= this.#renew(session);
        await session.renewal;
        return this.#post(message, signal);
      });
      if (reply) this.host.receive(reply);
    } catch (error) {
      if (error instanceof Unreachable) this.#broken.resolve(error);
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

  async #post(message: JSONRPCMessage, unwanted: AbortSignal | undefined): Promise<JSONRPCResponse | undefined> {
    using request = anySignal(this.#closing.signal, unwanted);
    const { signal, abort: hangUp } = request;
    const routing = routingHeaders(message);
    const response = await this.#request('POST', { ...POST_HEADERS, ...routing }, signal, message);
    if (!('method' in message && 'id' in message)) {
      discard(response);
      if (!response.ok) throw new Refusal(response);
      return undefined;
    }
    const resume = (lastId: string): Promise<Response> =>
      this.#request('GET', { ...STREAM_HEADERS, 'last-event-id': lastId }, signal);
    const reply = await readReply(
      response,
      { id: message.id, signal, hangUp, resume: routing ? undefined : resume },
      this.host,
    );
    if (message.method === 'initialize' && 'result' in reply) {
      const id = response.headers.get('mcp-session-id');
      const revision = String(reply.result.protocolVersion);
      const headers = { 'mcp-protocol-version': revision, ...(id && { 'mcp-session-id': id }) };
      this.#session = { opener: message, headers };
    }
    return reply;
  }

  #request(method: HttpRequest['method'], own: object, signal: AbortSignal, message?: object): Promise<Response> {
    const opensSession = message && 'method' in message && message.method === 'initialize';
    const headers = { ...(!opensSession && this.#session?.headers), ...own };
    return this.endpoint.request(this.endpoint.url, { method, headers, signal, body: JSON.stringify(message) });
  }

  /** Dropping the notification stream ends every subscription, so that each is made again in the new session. */
  async #renew({ opener }: HttpSession): Promise<void> {
    this.host.log('The session has expired. Starting a new one.');
    try {
      const signal = AbortSignal.timeout(this.host.limits().timeoutMs);
      const reply = await this.#post(opener, signal);
      if (reply && 'error' in reply) throw new Error(`The server refused a new one (${reply.error.code}).`);
      await this.#post({ jsonrpc: '2.0', method: 'notifications/initialized' }, signal);
      this.#notifications.drop();
    } catch (cause) {
      const failure = new Failure('unavailable', `The session has expired. ${messageOf(cause)}`, { cause });
      this.#broken.resolve(failure);
      throw failure;
    }
  }
}

/** The specification says 404. Many servers say 400, as the examples of the SDKs did. */
function isExpiry(error: unknown, session: HttpSession): boolean {
  return 'mcp-session-id' in session.headers && error instanceof Refusal && [400, 404].includes(error.status);
}
