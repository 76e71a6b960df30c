import { chunksOf } from './body';
import { EDGE_LENGTH, type Frame, LineSplitter } from './framing';

const CARRIAGE_RETURN = 0x0d;

/** Parses server-sent events, with the size limit on each event rather than on the stream. */
export class EventParser {
  /** Where, and after how long, the server wants a broken stream resumed. */
  lastId: string | undefined;
  retryMs: number | undefined;

  readonly #lines: LineSplitter;
  #afterCarriageReturn = false;
  #event = new PartialEvent();

  constructor(
    maxBytes: () => number,
    private readonly onEvent: (type: string, data: Frame) => void,
  ) {
    this.#lines = new LineSplitter(maxBytes, (line) => this.#takeLine(line));
  }

  async read(response: Response): Promise<void> {
    for await (const chunk of chunksOf(response)) await this.#lines.push(this.#withLineFeeds(chunk));
  }

  #withLineFeeds(chunk: Buffer): Buffer {
    if (!this.#afterCarriageReturn && !chunk.includes(CARRIAGE_RETURN)) return chunk;
    const text = chunk.toString('latin1');
    const fresh = this.#afterCarriageReturn && text.startsWith('\n') ? text.slice(1) : text;
    this.#afterCarriageReturn = text.endsWith('\r');
    return Buffer.from(fresh.replace(/\r\n?/g, '\n'), 'latin1');
  }

  #takeLine(line: Frame): void {
    if (line === '') this.#dispatch();
    else if (typeof line === 'string') this.#takeField(line);
    else this.#takeOversize(line.head, line.tail);
  }

  #takeField(line: string): void {
    const [prefix = '', name] = /^\uFEFF?(data|event|id|retry)(?:: ?|$)/.exec(line) ?? [];
    const value = line.slice(prefix.length);
    const event = this.#event;
    if (name === 'event') event.type = value || 'message';
    else if (name === 'id') event.id = value;
    else if (name === 'retry' && /^\d+$/.test(value)) this.retryMs = Number(value);
    else if (name === 'data') this.#takeData(value, Buffer.byteLength(line) + 1);
  }

  #takeData(value: string, bytes: number): void {
    const event = this.#event;
    event.bytes += bytes;
    if (!event.oversize && event.bytes <= this.#lines.limit) event.data.push(value);
    else this.#takeOversize(value, ((event.oversize?.tail ?? '') + value).slice(-EDGE_LENGTH));
  }

  #takeOversize(head: string, tail: string | undefined): void {
    const event = this.#event;
    if (!event.oversize) {
      event.oversize = { head: (event.data.slice(0, 8).join('') + head).slice(0, EDGE_LENGTH), tail: '' };
      event.data = [];
      this.onEvent(event.type, { head: event.oversize.head });
    }
    event.oversize.tail = tail ?? '';
  }

  #dispatch(): void {
    const { type, id, data, oversize } = this.#event;
    this.#event = new PartialEvent();
    if (id !== undefined) this.lastId = id || undefined;
    const frame = oversize ?? data.join('\n');
    if (frame) this.onEvent(type, frame);
  }
}

class PartialEvent {
  type = 'message';
  id?: string;
  data: string[] = [];
  bytes = 0;
  oversize?: { head: string; tail: string };
}
