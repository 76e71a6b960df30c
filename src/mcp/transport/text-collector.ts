/// <reference lib="es2024.arraybuffer" />
import { constants } from 'node:buffer';

/** No message can be longer than a string, whatever the setting says. */
export const MAX_TEXT_BYTES = constants.MAX_STRING_LENGTH;
const SPILL_BYTES = 2 ** 20;

/**
 * Gathers the bytes of one text. A large one moves into a resizable buffer, which gives its memory back at once; a
 * list of chunks would wait for the garbage collector while the text and its parsed copy are being made.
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
    const kept = copy(this.#spilled ? this.#spill() : Buffer.concat(this.#chunks));
    this.#spilled?.resize(0);
    this.#spilled = undefined;
    this.#chunks = [];
    this.bytes = 0;
    return kept;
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
