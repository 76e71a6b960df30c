import { StringDecoder } from 'node:string_decoder';

/** A line past the limit is reported twice: by its head as soon as it is, and with its tail when it ends. */
export type Frame = string | { readonly head: string; readonly tail?: string };

export const EDGE_LENGTH = 256;
const LINE_FEED = 0x0a;

/** Splits bytes into lines in linear time, and never holds more of a line than the limit. */
export class LineSplitter {
  readonly #decoder = new StringDecoder();
  #text = '';
  #bytes = 0;
  #head = '';
  #skipping = false;

  constructor(
    private readonly maxBytes: () => number,
    private readonly onFrame: (frame: Frame) => void,
  ) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end; (end = chunk.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
      this.#append(chunk.subarray(start, end));
      this.#endLine();
    }
    if (start < chunk.length) this.#append(chunk.subarray(start));
  }

  /** Hands over a last line that has no line break. */
  end(): void {
    if (this.#bytes > 0) this.#endLine();
  }

  // Decoding each piece as it comes lets its bytes go at once, and spreads the work over many turns.
  #append(bytes: Buffer): void {
    const piece = this.#decoder.write(this.#skipping ? bytes.subarray(-EDGE_LENGTH) : bytes);
    this.#bytes += bytes.length;
    if (this.#head.length < EDGE_LENGTH) this.#head += piece.slice(0, EDGE_LENGTH);
    this.#text += piece;
    if (!this.#skipping && this.#bytes <= this.maxBytes()) return;
    this.#text = (piece.length < EDGE_LENGTH ? this.#text : piece).slice(-EDGE_LENGTH);
    if (this.#skipping) return;
    this.#skipping = true;
    this.onFrame({ head: this.#head });
  }

  #endLine(): void {
    const text = this.#text + this.#decoder.end();
    const frame = this.#skipping ? { head: this.#head, tail: text } : text;
    this.#text = this.#head = '';
    this.#bytes = 0;
    this.#skipping = false;
    this.onFrame(frame);
  }
}
