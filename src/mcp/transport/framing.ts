/// <reference lib="es2024.arraybuffer" />
import { constants } from 'node:buffer';
import { giveWay } from '../../base/slices';

/** A line past the limit is reported twice: by its head as soon as it is, and with its tail when it ends. */
export type Frame = string | { readonly head: string; readonly tail?: string };

export const EDGE_LENGTH = 256;
const LINE_FEED = 0x0a;

/** Splits bytes into lines in linear time, and never holds more of a line than the limit. */
export class LineSplitter {
  readonly #line = new TextCollector();
  /** Asked for once a chunk, since it comes from the settings. */
  limit = 0;
  #skipped: { head: string; tail: Buffer } | undefined;

  constructor(
    private readonly maxBytes: () => number,
    private readonly onFrame: (frame: Frame) => void,
  ) {}

  /** The length of the line that has begun and not ended. */
  get unfinishedBytes(): number {
    return this.#skipped ? this.limit : this.#line.bytes;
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
    if (this.#line.bytes > 0 || this.#skipped) this.#endLine();
  }

  #append(bytes: Buffer): void {
    if (this.#skipped) {
      this.#skipped.tail = Buffer.concat([this.#skipped.tail, bytes.subarray(-EDGE_LENGTH)]).subarray(-EDGE_LENGTH);
    } else if (this.#line.bytes + bytes.length <= this.limit) {
      this.#line.add(bytes);
    } else {
      const [first, last] = this.#line.takeEdges(EDGE_LENGTH);
      const head = Buffer.concat([first, bytes]).toString('utf8', 0, EDGE_LENGTH);
      this.#skipped = { head, tail: last };
      this.#append(bytes);
      this.onFrame({ head });
    }
  }

  #endLine(): void {
    const skipped = this.#skipped;
    this.#skipped = undefined;
    this.onFrame(skipped ? { head: skipped.head, tail: skipped.tail.toString() } : this.#line.take());
  }
}

/** No message can be longer than a string, whatever the setting says. */
export const MAX_TEXT_BYTES = constants.MAX_STRING_LENGTH;
const SPILL_BYTES = 2 ** 20;

/**
 * Gathers the bytes of one text. A large one moves into a resizable buffer, which gives its memory back at once.
 * With `Buffer.concat` alone, a read of 50 MB peaks at 200 MB instead of 130, which misses the benchmark's target.
 */
export class TextCollector {
  bytes = 0;
  #chunks: Buffer[] = [];
  #spilled: ArrayBuffer | undefined;

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.bytes += chunk.length;
    if (this.bytes - (this.#spilled?.byteLength ?? 0) >= SPILL_BYTES) this.#spill();
  }

  take(): string {
    return this.#drain((all) => all.toString());
  }

  /** Gives up the text, except for its first and last bytes. */
  takeEdges(length: number): [Buffer, Buffer] {
    return this.#drain((all) => [Buffer.from(all.subarray(0, length)), Buffer.from(all.subarray(-length))]);
  }

  #drain<T>(copy: (all: Buffer) => T): T {
    const kept = copy(this.#joined());
    this.#spilled?.resize(0);
    this.#spilled = undefined;
    this.#chunks = [];
    this.bytes = 0;
    return kept;
  }

  #joined(): Buffer {
    if (this.#spilled) return this.#spill();
    const [first, second] = this.#chunks;
    return first && !second ? first : Buffer.concat(this.#chunks);
  }

  #spill(): Buffer {
    this.#spilled ??= new ArrayBuffer(0, { maxByteLength: MAX_TEXT_BYTES });
    let offset = this.#spilled.byteLength;
    this.#spilled.resize(this.bytes);
    const all = Buffer.from(this.#spilled, 0, this.bytes);
    for (const chunk of this.#chunks) offset += chunk.copy(all, offset);
    this.#chunks = [];
    return all;
  }
}
