const LEAST_PENDING = 1 << 12;
const MOST_PENDING = 1 << 21;

/**
 * A list of numbers for each key, at four bytes a number. What is added waits in one array, and is sorted in when a list
 * is asked for: adding to each list at once would wait for memory at every word.
 */
export class Postings {
  /** Where each key's list begins in `#values`, and where the last one ends. */
  #starts = new Uint32Array(1);
  #values = new Uint32Array(0);
  /** Pairs of a key and a value. */
  #pending = new Uint32Array(LEAST_PENDING);
  #pendingLength = 0;
  #keyCount = 0;

  get bytes(): number {
    return this.#starts.byteLength + this.#values.byteLength + this.#pending.byteLength;
  }

  add(key: number, value: number): void {
    if (this.#pendingLength === this.#pending.length) this.#sortIn(Math.min(4 * this.#pendingLength, MOST_PENDING));
    this.#pending[this.#pendingLength++] = key;
    this.#pending[this.#pendingLength++] = value;
    if (key >= this.#keyCount) this.#keyCount = key + 1;
  }

  of(key: number): Uint32Array {
    if (this.#pendingLength > 0) this.#sortIn(LEAST_PENDING);
    return this.#values.subarray(this.#starts[key] ?? 0, this.#starts[key + 1] ?? 0);
  }

  /** A counting sort. */
  #sortIn(nextCapacity: number): void {
    const pending = this.#pending.subarray(0, this.#pendingLength);
    const old = { starts: this.#starts, values: this.#values };
    const starts = new Uint32Array(this.#keyCount + 1);
    const values = new Uint32Array(old.values.length + pending.length / 2);
    // First the count of each key's new values, then where its next one goes.
    const next = new Uint32Array(this.#keyCount);
    for (let at = 0; at < pending.length; at += 2) {
      const key = pending[at] ?? 0;
      next[key] = (next[key] ?? 0) + 1;
    }
    for (let key = 0, end = 0; key < this.#keyCount; key++) {
      const oldEnd = old.starts[key + 1] ?? 0;
      for (let at = old.starts[key] ?? 0; at < oldEnd; at++) values[end++] = old.values[at] ?? 0;
      const added = next[key] ?? 0;
      next[key] = end;
      end += added;
      starts[key + 1] = end;
    }
    for (let at = 0; at < pending.length; at += 2) {
      const key = pending[at] ?? 0;
      const position = next[key] ?? 0;
      values[position] = pending[at + 1] ?? 0;
      next[key] = position + 1;
    }
    this.#starts = starts;
    this.#values = values;
    this.#pending = new Uint32Array(nextCapacity);
    this.#pendingLength = 0;
  }
}
