/** The values of one segment. Growing a single array for all would hold each value twice meanwhile. */
const SEGMENT = 1 << 20;
/** A run begins with its value and the count of its keys. */
const RUN_HEAD = 2;

interface Segment {
  /** Where each key's list begins in `values`, and where the last one ends. */
  readonly starts: Uint32Array;
  readonly values: Uint32Array;
}

/** Takes a range and no view of it, of which a question would make a hundred thousand. True stops the visit. */
export type Visit = (values: Uint32Array, from: number, to: number) => boolean | undefined;

const EMPTY: Segment = { starts: new Uint32Array(1), values: new Uint32Array(0) };

/** At the place after each key, how often it comes. */
function countKeys(runs: Uint32Array, keyCount: number): Uint32Array {
  const counts = new Uint32Array(keyCount + 1);
  for (let at = 0; at < runs.length;) {
    const end = at + RUN_HEAD + (runs[at + 1] ?? 0);
    for (at += RUN_HEAD; at < end; at++) {
      const after = (runs[at] ?? 0) + 1;
      counts[after] = (counts[after] ?? 0) + 1;
    }
  }
  return counts;
}

/** `next` says where each key's next value goes. */
function placeValues(runs: Uint32Array, step: number, next: Uint32Array, values: Uint32Array): void {
  for (let at = 0; at < runs.length;) {
    let value = runs[at] ?? 0;
    const end = at + RUN_HEAD + (runs[at + 1] ?? 0);
    for (at += RUN_HEAD; at < end; at++) {
      const key = runs[at] ?? 0;
      const position = next[key] ?? 0;
      values[position] = value;
      next[key] = position + 1;
      value += step;
    }
  }
}

/** A counting sort. One array holds the counts, then where each key's new values go, and at last where its list ends. */
function withRuns(old: Segment, runs: Uint32Array, keyCount: number, step: number): Segment {
  const starts = countKeys(runs, keyCount);
  const next = starts.subarray(1);
  const values = new Uint32Array(next.reduce((sum, count) => sum + count, old.values.length));
  for (let key = 0, end = 0; key < keyCount; key++) {
    const oldEnd = old.starts[key + 1] ?? 0;
    for (let at = old.starts[key] ?? 0; at < oldEnd; at++) values[end++] = old.values[at] ?? 0;
    const count = next[key] ?? 0;
    next[key] = end;
    end += count;
  }
  placeValues(runs, step, next, values);
  return { starts, values };
}

/**
 * A list of numbers for each key, at four bytes a number. What is added waits in the order in which it came, and is sorted
 * in when a list is asked for or a segment is full: adding to each list at once would wait for memory at every word.
 */
export class Postings {
  readonly #segments: Segment[] = [];
  #waiting = new Uint32Array(1 << 10);
  #filled = 0;

  /** The keys are the numbers below `keys.size`. From one key of a run to the next, the value grows by `step`. */
  constructor(
    private readonly keys: { readonly size: number },
    private readonly step: 0 | 1,
  ) {}

  get bytes(): number {
    const count = this.#segments.reduce((sum, { starts, values }) => sum + starts.length + values.length, 0);
    return count * Uint32Array.BYTES_PER_ELEMENT + this.#waiting.byteLength;
  }

  /** Adds a run: one value to the list of each key, as often as the key comes. */
  add(value: number, keys: ArrayLike<number>): void {
    const length = RUN_HEAD + keys.length;
    if (this.#filled + length > SEGMENT) this.#sortIn();
    if (this.#filled + length > this.#waiting.length) {
      const larger = new Uint32Array(Math.max(2 * this.#waiting.length, this.#filled + length));
      larger.set(this.#waiting);
      this.#waiting = larger;
    }
    this.#waiting[this.#filled] = value;
    this.#waiting[this.#filled + 1] = keys.length;
    this.#waiting.set(keys, this.#filled + RUN_HEAD);
    this.#filled += length;
  }

  /** Shows the key's list to `visit` in parts that follow each other, until it is told to stop. True where it was. */
  visit(key: number, visit: Visit): boolean {
    if (this.#filled > 0) this.#sortIn();
    for (const { starts, values } of this.#segments) {
      const from = starts[key] ?? 0;
      const to = starts[key + 1] ?? 0;
      if (from < to && visit(values, from, to)) return true;
    }
    return false;
  }

  #sortIn(): void {
    const runs = this.#waiting.subarray(0, this.#filled);
    const isLastOpen = (this.#segments.at(-1)?.values.length ?? SEGMENT) < SEGMENT / 2;
    const old = (isLastOpen ? this.#segments.pop() : undefined) ?? EMPTY;
    this.#segments.push(withRuns(old, runs, this.keys.size, this.step));
    this.#filled = 0;
  }
}
