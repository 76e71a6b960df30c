import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, isFailure, messageOf } from '../../base/failure';
import { anySignal } from '../../base/signals';
import { identifyReply, meansAbsent, type Message, type RpcError, serialize } from '../wire/messages';
import { excerpt } from '../wire/schemas';
import { discard, isEventStream, readText, tooLarge } from './body';
import { announceInitialized, type Channel, type ChannelHost, Interruption, type OpenStream } from './channel';
import type { Endpoint, HttpRequest } from './endpoint';
import { EventParser } from './events';
import { Refusal, Unreachable } from './http-failures';
import { POST_HEADERS, routingHeaders, STREAM_HEADERS } from './http-headers';

const GOODBYE_MS = 1000;
const ERROR_BODY_BYTES = 65_536;
const RESUME_DELAY_MS = 250;
/** A stream that ends by itself after its reply leaves the socket free for the next request. */
const LINGER_MS = 1000;
/** Some servers send no headers until they have an event. */
const HEADERS_PATIENCE_MS = 2000;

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
  /** The GET stream on which a server before 2026-07-28 speaks unasked. It is reopened only on demand. */
  #stream: Promise<OpenStream | undefined> | undefined;
  #streamLife = new AbortController();
  #session: HttpSession | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly host: ChannelHost,
  ) {}

  async send(message: Message, signal?: AbortSignal): Promise<void> {
    try {
      if (message.method === undefined || message.id === undefined) await this.#tell(message, signal);
      else this.host.receive({ ...(await this.#askInSession(message, signal)), id: message.id });
    } catch (error) {
      if (error instanceof Unreachable) this.host.broken(error);
      throw error;
    }
  }

  async openNotifications(): Promise<OpenStream | undefined> {
    const session = this.#session;
    this.#stream ??= this.#openStream(this.#streamLife.signal);
    const stream = await this.#stream;
    if (stream && session) session.hadStream = true;
    if (stream || !session?.hadStream || !session.headers['mcp-session-id']) return stream;
    // A server that now refuses the stream that it used to give has forgotten the session.
    session.renewal ??= this.#renew(session);
    await session.renewal;
    return this.openNotifications();
  }

  async close(): Promise<void> {
    this.#closing.abort();
    this.#dropStream();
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

  #openStream(signal: AbortSignal): Promise<OpenStream | undefined> {
    const forget = (): void => {
      if (!signal.aborted) this.#stream = undefined;
    };
    const opened = this.#request('GET', STREAM_HEADERS, signal).then((response) => {
      if (response.ok && isEventStream(response)) return response;
      discard(response);
      // A conflict means that the server has not yet noticed the end of the previous stream.
      if (response.status === 409 || response.status === 429 || response.status >= 500) throw new Refusal(response);
      return undefined;
    });
    const events = new EventParser(this.host.maxBytes, (type, data) => {
      if (type === 'message') this.host.receiveFrame(data);
    });
    const ended = opened.then((response) => response && events.read(response).then(forget)).catch(forget);
    const answered = opened.then((response) => response && { ended });
    return Promise.race([answered, sleep(HEADERS_PATIENCE_MS, { ended }, { ref: false })]);
  }

  #dropStream(): void {
    this.#streamLife.abort();
    this.#streamLife = new AbortController();
    this.#stream = undefined;
  }

  /** Dropping the notification stream ends every subscription, so that each is made again in the new session. */
  async #renew({ opener }: HttpSession): Promise<void> {
    this.host.log('The session has expired. Starting a new one.');
    try {
      const signal = AbortSignal.timeout(this.host.limits().timeoutMs);
      const reply = await this.#ask(opener, signal);
      if (reply.error) throw new Error(`The server refused a new one (${reply.error.code}).`);
      await announceInitialized((message) => this.#tell(message, signal), this.host.log);
      this.#dropStream();
    } catch (cause) {
      const failure = new Failure('unavailable', `The session has expired. ${messageOf(cause)}`, { cause });
      this.host.broken(failure);
      throw failure;
    }
  }
}

interface Exchange {
  readonly request: Message;
  readonly signal: AbortSignal;
  readonly hangUp: () => void;
  /** Where the revision allows it: continues a stream after the event with this id. */
  readonly resume?: (lastEventId: string) => Promise<Response>;
}

/** The reply to one POST, which may lack its id. Whatever else its stream carries goes to `host`. */
async function readReply(response: Response, exchange: Exchange, host: ChannelHost): Promise<Message> {
  try {
    if (!response.ok) return await readError(response, exchange.request, host);
    if (isEventStream(response)) return await readStream(response, exchange, host);
    const text = await readText(response, host.maxBytes());
    const reply = host.parse(text, exchange.request.method).find((message) => answers(message, exchange.request));
    if (reply) return reply;
    // Without a length, a body that breaks off ends like a whole one.
    if (identifyReply(text) && !text.trimEnd().endsWith('}')) throw new Interruption();
    const type = excerpt(response.headers.get('content-type') ?? 'no content', 80);
    const message = `The server sent no MCP reply (HTTP ${response.status}, ${type}). Check the address.`;
    throw new Failure('upstream', message);
  } catch (error) {
    throw isFailure(error) ? error : new Interruption(error);
  }
}

function answers({ method, id }: Message, request: Message): boolean {
  return method === undefined && String(id ?? request.id) === String(request.id);
}

async function readError(response: Response, { id }: Message, host: ChannelHost): Promise<Message> {
  // The status alone will do where the body is too long or breaks off.
  const text = await readText(response, ERROR_BODY_BYTES).catch(() => '');
  const [message] = host.parse(text);
  if (!message?.error) throw new Refusal(response);
  if (message.id === id && isAboutRequest(response.status, message.error)) return message;
  throw new Refusal(response, { code: message.error.code, message: excerpt(message.error.message) });
}

/** As opposed to the session or the credentials, where the status says more than the error does. */
function isAboutRequest(status: number, { code, message }: RpcError): boolean {
  if (status === 404) return meansAbsent(code);
  return status === 500 || (status === 400 && (meansAbsent(code) || !/session/i.test(message)));
}

function readStream(first: Response, exchange: Exchange, host: ChannelHost): Promise<Message> {
  const { request, signal, hangUp, resume } = exchange;
  return new Promise((resolve, reject) => {
    let answered = false;

    async function follow(response: Response, lastId?: string, delayMs = RESUME_DELAY_MS): Promise<void> {
      const events = new EventParser(host.maxBytes, (type, data) => {
        if (typeof data !== 'string') throw tooLarge(host.maxBytes());
        if (type !== 'message') return;
        for (const message of host.parse(data, request.method)) {
          if (!answers(message, request)) host.receive(message);
          else {
            answered = true;
            setTimeout(hangUp, LINGER_MS).unref();
            resolve(message);
          }
        }
      });
      await events.read(response).catch((error: unknown) => {
        if (isFailure(error)) throw error;
      });
      if (answered) return;
      const from = events.lastId ?? lastId;
      const wait = events.retryMs ?? delayMs;
      if (!resume || from === undefined) throw new Interruption();
      await sleep(wait, undefined, { signal });
      const next = await resume(from);
      if (next.ok && isEventStream(next)) return follow(next, from, wait);
      discard(next);
      throw new Interruption();
    }

    follow(first).catch(reject);
  });
}
