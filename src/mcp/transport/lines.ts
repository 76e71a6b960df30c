import { TextCollector } from './text-collector';

/** A line past the limit is reported twice: by its head as soon as it is, and with its tail when it ends. */
export type Frame = string | { readonly head: string; readonly tail?: string };

export const EDGE_LENGTH = 256;
const LINE_FEED = 0x0a;

/** Splits bytes into lines in linear time, and never holds more of a line than the limit. */
export class LineSplitter {
  readonly #line = new TextCollector();
  /** Asked for once a line, since it comes from the settings. */
  #limit: number | undefined;
  #skipped: { head: string; tail: Buffer } | undefined;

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
    if (this.#line.bytes > 0 || this.#skipped) this.#endLine();
  }

  #append(bytes: Buffer): void {
    if (this.#skipped) {
      this.#skipped.tail = Buffer.concat([this.#skipped.tail, bytes.subarray(-EDGE_LENGTH)]).subarray(-EDGE_LENGTH);
    } else if (this.#line.bytes + bytes.length <= (this.#limit ??= this.maxBytes())) {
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
    this.#skipped = this.#limit = undefined;
    this.onFrame(skipped ? { head: skipped.head, tail: skipped.tail.toString() } : this.#line.take());
  }
}
