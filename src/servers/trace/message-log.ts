import type { Direction, MessageHead } from '../../base/connection';
import { type Disposable, Emitter } from '../../base/emitter';
import { valueAt } from '../../base/fields';
import { formatNumber } from '../../base/wording';
import { maskedStart } from '../../secrets/mask';
import { shortJson } from '../../secrets/short-json';
import { parseJson } from '../../base/exact-json';

export const KEPT_EXCHANGES = 200;
/** A longer message is not parsed a second time. Its start is shown. */
const PARSED_LENGTH = 500_000;
const SHOWN_LENGTH = 2000;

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
  /** Only of a request. */
  readonly id: string | undefined;
  readonly first: LoggedMessage;
  reply?: LoggedMessage;
  errorCode?: string;
  /** Why no reply came. `reply` is then what came in its place. */
  failure?: string;
}

function errorCodeIn(reply: unknown): string | undefined {
  if (valueAt(reply, 'error') === undefined) return undefined;
  const code = valueAt(reply, 'error', 'code');
  return typeof code === 'number' || typeof code === 'string' ? String(code) : 'without a code';
}

/** The latest messages of one server, in memory. It records only while somebody looks, or a lookup runs. */
export class MessageLog {
  readonly #changed = new Emitter();
  exchanges: Exchange[] = [];
  #count = 0;
  /** Open pages and running lookups. */
  #holders = 0;
  /** The number of the last exchange of the last lookup that failed. */
  #keptUpTo = 0;

  constructor(private readonly secrets: () => readonly string[]) {}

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
    this.exchanges = [];
    this.#changed.fire();
  }

  record(direction: Direction, text: string, { id, method, params, original }: MessageHead = {}): void {
    if (this.#holders === 0 || !/\S/.test(text)) return;
    const value = text.length <= PARSED_LENGTH ? parseJson(text) : undefined;
    const shown =
      value === undefined ? maskedStart(text, SHOWN_LENGTH, this.secrets()) : shortJson(value, this.secrets());
    // A copy, since a slice would keep the whole message alive.
    const message = { direction, time: Date.now(), length: text.length, text: Buffer.from(shown).toString() };
    const request = method === undefined && this.#unanswered(direction === 'sent' ? 'received' : 'sent', id);
    if (request) {
      request.reply = message;
      request.errorCode = this.#label(errorCodeIn(original ?? value));
    } else {
      const subject = this.#label(valueAt(params, 'uri') ?? valueAt(params, 'ref', 'uri') ?? valueAt(params, 'name'));
      const ownId = method === undefined ? undefined : id?.toString();
      this.exchanges.push({ number: ++this.#count, method: this.#label(method), subject, id: ownId, first: message });
      if (this.exchanges.length > KEPT_EXCHANGES) this.exchanges.shift();
    }
    this.#changed.fire();
  }

  /** An HTTP error. Its body came just before, as text that answers no request. */
  recordFailure(id: string | number, reason: string): void {
    const request = this.#unanswered('sent', id);
    if (!request) return;
    request.failure = this.#label(reason);
    const last = this.exchanges.at(-1);
    if (last?.method === undefined && last?.first.direction === 'received' && last.number > request.number) {
      request.reply = this.exchanges.pop()?.first;
    }
    this.#changed.fire();
  }

  #unanswered(direction: Direction, id: MessageHead['id']): Exchange | undefined {
    const request = this.exchanges.findLast((each) => each.id === String(id) && each.first.direction === direction);
    return (request?.reply ?? request?.failure) ? undefined : request;
  }

  #release(): void {
    if (--this.#holders === 0) this.exchanges = this.exchanges.filter(({ number }) => number <= this.#keptUpTo);
  }

  #label(text: unknown): string | undefined {
    if (typeof text !== 'string') return undefined;
    return Buffer.from(maskedStart(text, SHOWN_LENGTH, this.secrets())).toString();
  }
}

/** `12 ms`, `error -32602 after 3 ms` or `no reply yet`. Empty where none is due. */
export function outcomeOf({ id, first, reply, errorCode, failure }: Exchange): string {
  if (failure !== undefined) return failure;
  if (!reply) return id === undefined ? '' : 'no reply yet';
  const time = `${formatNumber(reply.time - first.time)} ms`;
  return errorCode === undefined ? time : `error ${errorCode} after ${time}`;
}
