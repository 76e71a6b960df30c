import { constants, isUtf8 } from 'node:buffer';
import { giveWay } from '../../base/slices';

/** A line past the limit is reported twice: by its head as soon as it is, and with its tail when it ends. */
export type Frame = string | { readonly head: string; readonly tail?: string };

export const EDGE_LENGTH = 256;
const LINE_FEED = 0x0a;
const LONG_LINE_BYTES = 4 << 20;

/** Splits bytes into lines in linear time, and never holds more of a line than the limit. */
export class LineSplitter {
  #chunks: Buffer[] = [];
  #bytes = 0;
  /** A long line grows in place, and its memory is given back at once. Its chunks would wait for the collector. */
  #long: ArrayBuffer | undefined;
  /** Asked for once a chunk, since it comes from the settings. */
  limit = 0;
  #skipped: { head: string; tail: Buffer } | undefined;

  constructor(
    private readonly maxBytes: () => number,
    private readonly onFrame: (frame: Frame) => void,
  ) {}

  /** The length of the line that has begun and not ended. */
  get unfinishedBytes(): number {
    return this.#skipped ? this.limit : this.#bytes;
  }

  /** Lets other work run between lines. A caller that awaits it holds the sender back, however fast that writes. */
  async push(chunk: Buffer): Promise<void> {
    this.limit = this.maxBytes();
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      this.#append(chunk.subarray(start, end));
      this.#endLine();
      start = end + 1;
      await giveWay();
    }
    if (start < chunk.length) this.#append(chunk.subarray(start));
  }

  /** Hands over a last line that has no line break. */
  end(): void {
    if (this.#bytes > 0 || this.#skipped) this.#endLine();
  }

  #append(bytes: Buffer): void {
    if (this.#skipped) {
      this.#skipped.tail = Buffer.concat([this.#skipped.tail, bytes.subarray(-EDGE_LENGTH)]).subarray(-EDGE_LENGTH);
    } else if (this.#bytes + bytes.length <= this.limit) this.#hold(bytes);
    else {
      const start = this.#take();
      const head = Buffer.concat([start.subarray(0, EDGE_LENGTH), bytes]).toString('utf8', 0, EDGE_LENGTH);
      this.#skipped = { head, tail: start.subarray(-EDGE_LENGTH) };
      this.#append(bytes);
      this.onFrame({ head });
    }
  }

  #endLine(): void {
    const skipped = this.#skipped;
    this.#skipped = undefined;
    const long = this.#long;
    const frame = skipped ? { head: skipped.head, tail: skipped.tail.toString() } : textOf(this.#take());
    long?.resize(0);
    this.onFrame(frame);
  }

  #hold(bytes: Buffer): void {
    this.#chunks.push(bytes);
    this.#bytes += bytes.length;
    if (this.#bytes < LONG_LINE_BYTES) return;
    const long = (this.#long ??= new ArrayBuffer(0, { maxByteLength: MAX_TEXT_BYTES }));
    let at = long.byteLength;
    long.resize(this.#bytes);
    for (const chunk of this.#chunks.splice(0)) at += chunk.copy(Buffer.from(long), at);
  }

  #take(): Buffer {
    const long = this.#long;
    this.#bytes = 0;
    this.#long = undefined;
    return long ? Buffer.from(long) : Buffer.concat(this.#chunks.splice(0));
  }
}

/** No message can be longer than a string, whatever the setting says. */
export const MAX_TEXT_BYTES = constants.MAX_STRING_LENGTH;

/**
 * A byte that is not UTF-8 becomes a lone surrogate. It shows as U+FFFD does, but no sound text holds one, so the checks
 * can tell it from a U+FFFD that the server meant.
 */
export function textOf(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : bytes.toString().replaceAll('\ufffd', '\udffd');
}
