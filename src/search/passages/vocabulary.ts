import { KIND, KINDS } from './words';

/** Unknown to a server, so that it cannot simply compute words that collide. */
const SEED = Math.floor(Math.random() * 2 ** 30);
/** Two hashes and the number plus one. */
const SLOT = 3;

function mixFirst(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

function mixSecond(hash: number, code: number): number {
  return Math.imul((hash >>> 15) ^ hash ^ code, 0x5bd1e995);
}

/** The slot that holds these hashes, or else the empty one where they belong. */
function slotOf(slots: Int32Array, mask: number, first: number, second: number): number {
  for (let at = first ^ (second >>> 8); ; at++) {
    const slot = SLOT * (at & mask);
    if ((slots[slot] === first && slots[slot + 1] === second) || slots[slot + 2] === 0) return slot;
  }
}

interface Room {
  readonly codes: Uint16Array;
  readonly bytes: Buffer;
  readonly numbers: Uint32Array;
}

function roomFor(length: number): Room {
  const codes = new Uint16Array(length);
  return { codes, bytes: Buffer.from(codes.buffer), numbers: new Uint32Array(length) };
}

/**
 * Numbers strings from zero. It keeps two hashes of each and not the string, so a word need not be cut out of its text.
 * With a `Map` of strings, indexing takes three times as long.
 */
export class Vocabulary {
  /** At most three quarters of them are in use. */
  #slots = new Int32Array(SLOT << 10);
  #mask = (1 << 10) - 1;
  /** Used again for each text. A loop over an array takes a fraction of the time of one over a slice of a string. */
  #room = roomFor(0);
  size = 0;

  get bytes(): number {
    return this.#slots.byteLength;
  }

  find(text: string): number | undefined {
    const number = this.#numberOf(text, false);
    return number < 0 ? undefined : number;
  }

  /** A new string gets the next number. */
  add(text: string): number {
    return this.#numberOf(text, true);
  }

  /** As `add`, for each word of a text that `spaced` has made. The result holds until the next call. */
  addWords(text: string, onNew: (spelling: string, word: number) => void): Uint32Array {
    const { length } = text;
    if (this.#room.codes.length <= length) this.#room = roomFor(2 * length + 1);
    const { codes, bytes, numbers } = this.#room;
    bytes.write(text, 'utf16le');
    codes[length] = 0;
    const { gap, letter } = KIND;
    const kinds = KINDS;
    let count = 0;
    for (let at = 0; at < length;) {
      const start = at;
      let code = codes[at++] ?? 0;
      const kind = kinds[code];
      if (kind === gap) continue;
      let first = mixFirst(SEED, code);
      let second = mixSecond(~SEED, code);
      for (; kind === letter && kinds[(code = codes[at] ?? 0)] === letter; at++) {
        first = mixFirst(first, code);
        second = mixSecond(second, code);
      }
      const slot = slotOf(this.#slots, this.#mask, first, second);
      let number = (this.#slots[slot + 2] ?? 0) - 1;
      if (number < 0) {
        number = this.#fill(slot, first, second);
        onNew(text.slice(start, at), number);
      }
      numbers[count++] = number;
    }
    return numbers.subarray(0, count);
  }

  #numberOf(text: string, mayAdd: boolean): number {
    let first = SEED;
    let second = ~SEED;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      first = mixFirst(first, code);
      second = mixSecond(second, code);
    }
    const slot = slotOf(this.#slots, this.#mask, first, second);
    const number = (this.#slots[slot + 2] ?? 0) - 1;
    return number < 0 && mayAdd ? this.#fill(slot, first, second) : number;
  }

  /** Gives the new number. */
  #fill(slot: number, first: number, second: number): number {
    const number = this.size++;
    this.#slots[slot] = first;
    this.#slots[slot + 1] = second;
    this.#slots[slot + 2] = number + 1;
    if (4 * number > 3 * this.#mask) this.#grow();
    return number;
  }

  #grow(): void {
    const old = this.#slots;
    const slots = new Int32Array(2 * old.length);
    const mask = 2 * this.#mask + 1;
    for (let from = 0; from < old.length; from += SLOT) {
      if (old[from + 2] === 0) continue;
      const to = slotOf(slots, mask, old[from] ?? 0, old[from + 1] ?? 0);
      for (let field = 0; field < SLOT; field++) slots[to + field] = old[from + field] ?? 0;
    }
    this.#slots = slots;
    this.#mask = mask;
  }
}
