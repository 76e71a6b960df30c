const CHUNK = 1 << 13;
/** A run begins with its value and the count of its keys. */
const RUN_HEAD = 2;

function countKeys(chunk: Uint32Array, counts: Uint32Array): void {
  for (let at = 0; at < chunk.length;) {
    const end = at + RUN_HEAD + (chunk[at + 1] ?? 0);
    for (at += RUN_HEAD; at < end; at++) {
      const key = chunk[at] ?? 0;
      counts[key] = (counts[key] ?? 0) + 1;
    }
  }
}

/** `next` says where each key's next value goes. */
function placeValues(chunk: Uint32Array, step: number, next: Uint32Array, values: Uint32Array): void {
  for (let at = 0; at < chunk.length;) {
    let value = chunk[at] ?? 0;
    const end = at + RUN_HEAD + (chunk[at + 1] ?? 0);
    for (at += RUN_HEAD; at < end; at++) {
      const key = chunk[at] ?? 0;
      const position = next[key] ?? 0;
      values[position] = value;
      next[key] = position + 1;
      value += step;
    }
  }
}

/**
 * A list of numbers for each key, at four bytes a number. What is added waits in the order in which it came, and is sorted
 * in when a list is asked for: adding to each list at once would wait for memory at every word.
 */
export class Postings {
  /** Where each key's list begins in `#values`, and where the last one ends. */
  #starts = new Uint32Array(1);
  #values = new Uint32Array(0);
  /** The runs that wait: in full chunks, and in the one that is being filled. */
  #full: Uint32Array[] = [];
  #fullBytes = 0;
  #chunk = new Uint32Array(CHUNK);
  #filled = 0;

  /** The keys are the numbers below `keys.size`. From one key of a run to the next, the value grows by `step`. */
  constructor(
    private readonly keys: { readonly size: number },
    private readonly step: 0 | 1,
  ) {}

  get bytes(): number {
    return this.#starts.byteLength + this.#values.byteLength + this.#fullBytes + this.#chunk.byteLength;
  }

  /** Adds a run: one value to the list of each key, as often as the key comes. */
  add(value: number, keys: ArrayLike<number>): void {
    const length = RUN_HEAD + keys.length;
    if (this.#filled + length > this.#chunk.length) {
      this.#full.push(this.#chunk.subarray(0, this.#filled));
      this.#fullBytes += this.#chunk.byteLength;
      this.#chunk = new Uint32Array(Math.max(CHUNK, length));
      this.#filled = 0;
    }
    this.#chunk[this.#filled] = value;
    this.#chunk[this.#filled + 1] = keys.length;
    this.#chunk.set(keys, this.#filled + RUN_HEAD);
    this.#filled += length;
  }

  of(key: number): Uint32Array {
    if (this.#filled > 0) this.#sortIn();
    return this.#values.subarray(this.#starts[key] ?? 0, this.#starts[key + 1] ?? 0);
  }

  /** A counting sort. */
  #sortIn(): void {
    const chunks = [...this.#full, this.#chunk.subarray(0, this.#filled)];
    const counts = new Uint32Array(this.keys.size);
    for (const chunk of chunks) countKeys(chunk, counts);
    const next = this.#makeRoom(counts);
    for (const chunk of chunks) placeValues(chunk, this.step, next, this.#values);
    this.#full = [];
    this.#fullBytes = 0;
    this.#filled = 0;
  }

  /** Lengthens each list by its count, and gives the offsets where the new values begin. */
  #makeRoom(counts: Uint32Array): Uint32Array {
    const starts = new Uint32Array(counts.length + 1);
    const values = new Uint32Array(counts.reduce((sum, count) => sum + count, this.#values.length));
    const next = new Uint32Array(counts.length);
    for (let key = 0, end = 0; key < counts.length; key++) {
      const oldEnd = this.#starts[key + 1] ?? 0;
      for (let at = this.#starts[key] ?? 0; at < oldEnd; at++) values[end++] = this.#values[at] ?? 0;
      next[key] = end;
      end += counts[key] ?? 0;
      starts[key + 1] = end;
    }
    this.#starts = starts;
    this.#values = values;
    return next;
  }
}
