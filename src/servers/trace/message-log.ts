import * as z from 'zod';
import type { Direction } from '../../base/connection';
import { type Disposable, Emitter } from '../../base/emitter';
import { formatNumber } from '../../base/wording';
import { maskedStart } from '../../secrets/mask';
import { shortJson } from '../../secrets/short-json';
import { parseJson } from '../../base/exact-json';

export const KEPT_EXCHANGES = 200;
/** A longer message is not parsed a second time. Its start is shown. */
const PARSED_LENGTH = 500_000;
const SHOWN_LENGTH = 2000;
const EDGE_LENGTH = 256;

export interface LoggedMessage {
  readonly direction: Direction;
  readonly time: number;
  /** Of the whole message. */
  readonly length: number;
  /** Masked and shortened. */
  readonly text: string;
}

/** A request with its reply, or a message that stands alone. */
export interface Exchange {
  readonly number: number;
  /** Undefined for a reply to no known request, and for text that is no message. */
  readonly method: string | undefined;
  /** The resource, template or tool that it is about, masked. */
  readonly subject: string | undefined;
  readonly isRequest: boolean;
  readonly first: LoggedMessage;
  reply?: LoggedMessage;
  errorCode?: string;
  /** Why no reply came. `reply` is then what came in its place. */
  failure?: string;
}

const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const about = z.object({ uri: optional(z.string()) });
const envelope = z
  .object({
    id: optional(z.union([z.string(), z.number()])),
    method: optional(z.string()),
    params: optional(about.extend({ ref: optional(about), name: optional(z.string()) })),
    error: optional(z.object({ code: z.union([z.number(), z.string()]).catch('without a code') })),
  })
  .partial()
  .catch({});

/** The id of a reply stands before its result or after it. */
function idAtEdge(text: string): string | undefined {
  const first = /^\s*\{[^{]*"id"\s*:\s*"?(\d+)/.exec(text.slice(0, EDGE_LENGTH));
  return (first ?? /"id"\s*:\s*"?(\d+)[^}]*\}\s*$/.exec(text.slice(-EDGE_LENGTH)))?.[1];
}

/** The latest messages of one server, in memory. It records only while somebody looks, or a lookup runs. */
export class MessageLog {
  readonly #changed = new Emitter();
  #exchanges: Exchange[] = [];
  /** By direction and id. */
  readonly #unanswered = new Map<string, Exchange>();
  #count = 0;
  /** Open pages and running lookups. */
  #holders = 0;
  /** The number of the last exchange of the last lookup that failed. */
  #keptUpTo = 0;

  constructor(private readonly secrets: () => readonly string[]) {}

  get exchanges(): readonly Exchange[] {
    return this.#exchanges;
  }

  /** Records until the result is disposed, and then forgets. */
  open(onChange: () => void): Disposable {
    this.#holders++;
    const listener = this.#changed.event(onChange);
    return {
      dispose: () => {
        listener.dispose();
        this.#keptUpTo = 0;
        this.#release();
      },
    };
  }

  /** A lookup is never run again just to be recorded, so its messages are kept in case it fails. */
  async keepingFailure<T>(lookup: () => Promise<T>): Promise<T> {
    this.#holders++;
    try {
      return await lookup();
    } catch (error) {
      this.#keptUpTo = this.#count;
      throw error;
    } finally {
      this.#release();
    }
  }

  clear(): void {
    this.#keepOnly(() => false);
    this.#changed.fire();
  }

  record(direction: Direction, text: string): void {
    if (this.#holders === 0 || !/\S/.test(text)) return;
    const value = text.length <= PARSED_LENGTH ? parseJson(text) : undefined;
    const shown =
      value === undefined ? maskedStart(text, SHOWN_LENGTH, this.secrets()) : shortJson(value, this.secrets());
    // A copy, since a slice would keep the whole message alive.
    const message = { direction, time: Date.now(), length: text.length, text: Buffer.from(shown).toString() };
    const { id = idAtEdge(text), method, params, error } = envelope.parse(value);
    const key = `${direction === 'sent' ? 'received' : 'sent'} ${id ?? ''}`;
    const request = method === undefined ? this.#unanswered.get(key) : undefined;
    if (request) {
      this.#unanswered.delete(key);
      request.reply = message;
      request.errorCode = error && this.#label(String(error.code));
    } else {
      const isRequest = method !== undefined && typeof value === 'object' && value !== null && 'id' in value;
      const subject = this.#label(params?.uri ?? params?.ref?.uri ?? params?.name);
      const exchange = { number: ++this.#count, method: this.#label(method), subject, isRequest, first: message };
      if (isRequest) this.#unanswered.set(`${direction} ${id ?? ''}`, exchange);
      this.#add(exchange);
    }
    this.#changed.fire();
  }

  /** An HTTP error. Its body came just before, as text that answers no request. */
  recordFailure(id: string | number, reason: string): void {
    const request = this.#unanswered.get(`sent ${id}`);
    if (!request) return;
    this.#unanswered.delete(`sent ${id}`);
    request.failure = this.#label(reason);
    const last = this.#exchanges.at(-1);
    if (last?.method === undefined && last?.first.direction === 'received' && last.number > request.number) {
      request.reply = this.#exchanges.pop()?.first;
    }
    this.#changed.fire();
  }

  #release(): void {
    if (--this.#holders === 0) this.#keepOnly(({ number }) => number <= this.#keptUpTo);
  }

  #label(text: string | undefined): string | undefined {
    return text && Buffer.from(maskedStart(text, SHOWN_LENGTH, this.secrets())).toString();
  }

  #add(exchange: Exchange): void {
    if (this.#exchanges.push(exchange) <= KEPT_EXCHANGES) return;
    const [oldest] = this.#exchanges;
    this.#keepOnly((each) => each !== oldest);
  }

  #keepOnly(isKept: (exchange: Exchange) => boolean): void {
    this.#exchanges = this.#exchanges.filter(isKept);
    for (const [key, request] of this.#unanswered) if (!isKept(request)) this.#unanswered.delete(key);
  }
}

/** `12 ms`, `error -32602 after 3 ms` or `no reply yet`. Empty where none is due. */
export function outcomeOf({ isRequest, first, reply, errorCode, failure }: Exchange): string {
  if (failure !== undefined) return failure;
  if (!reply) return isRequest ? 'no reply yet' : '';
  const time = `${formatNumber(reply.time - first.time)} ms`;
  return errorCode === undefined ? time : `error ${errorCode} after ${time}`;
}
