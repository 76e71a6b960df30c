import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, isFailure } from '../../base/failure';
import { identifyReply, meansAbsent, type Message, type RpcError } from '../wire/messages';
import { excerpt } from '../wire/schemas';
import { discard, isEventStream, readText, tooLarge } from './body';
import { type ChannelHost, Interruption } from './channel';
import { EventParser } from './events';
import { Refusal } from './http-failures';

const ERROR_BODY_BYTES = 65_536;
const RESUME_DELAY_MS = 250;
/** A stream that ends by itself after its reply leaves the socket free for the next request. */
const LINGER_MS = 1000;

export interface Exchange {
  readonly request: Message;
  readonly signal: AbortSignal;
  readonly hangUp: () => void;
  /** Where the revision allows it: continues a stream after the event with this id. */
  readonly resume?: (lastEventId: string) => Promise<Response>;
}

/** The reply to one POST, which may lack its id. Whatever else its stream carries goes to `host`. */
export async function readReply(response: Response, exchange: Exchange, host: ChannelHost): Promise<Message> {
  try {
    if (!response.ok) return await readError(response, exchange.request, host);
    if (isEventStream(response)) return await readStream(response, exchange, host);
    const text = await readText(response, host.maxBytes());
    const reply = host.parse(text, exchange.request.method).find((message) => answers(message, exchange.request));
    if (reply) return reply;
    // Without a length, a body that breaks off ends like a whole one.
    if (identifyReply(text) && !text.trimEnd().endsWith('}')) throw new Interruption();
    const type = excerpt(response.headers.get('content-type') ?? 'no content', 80);
    throw new Failure(
      'upstream',
      `The server sent no MCP reply (HTTP ${response.status}, ${type}). Check the address.`,
    );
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
