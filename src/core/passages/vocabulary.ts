import { randomInt } from 'node:crypto';

/** Unknown to a server, so that it cannot simply compute words that collide. */
const SEED = randomInt(2 ** 31);
const SLOT = 3;

/**
 * Numbers strings from zero. It keeps two hashes of each and not the string, so a look-up touches one place in memory
 * where a `Map` touches three, and no word keeps the text alive that it was cut from.
 */
export class Vocabulary {
  /** Two hashes and the number plus one, with at most half of the slots in use. */
  #slots = new Int32Array(SLOT << 10);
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
    if (2 * SLOT * this.size >= this.#slots.length) this.#grow();
    return this.#numberOf(text, true);
  }

  #numberOf(text: string, mayAdd: boolean): number {
    let first = SEED;
    let second = ~SEED;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      first = Math.imul(first ^ code, 0x01000193);
      second = Math.imul((second >>> 15) ^ second ^ code, 0x5bd1e995);
    }
    const slot = this.#slotOf(first, second);
    if (mayAdd && this.#slots[slot + 2] === 0) this.#fill(slot, first, second, ++this.size);
    return (this.#slots[slot + 2] ?? 0) - 1;
  }

  #slotOf(first: number, second: number): number {
    const slots = this.#slots;
    let slot = SLOT * ((first ^ (second >>> 8)) & (slots.length / SLOT - 1));
    while (slots[slot + 2] !== 0 && (slots[slot] !== first || slots[slot + 1] !== second)) {
      slot = (slot + SLOT) % slots.length;
    }
    return slot;
  }

  #fill(slot: number, first: number, second: number, stored: number): void {
    this.#slots[slot] = first;
    this.#slots[slot + 1] = second;
    this.#slots[slot + 2] = stored;
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(2 * old.length);
    for (let slot = 0; slot < old.length; slot += SLOT) {
      const first = old[slot] ?? 0;
      const second = old[slot + 1] ?? 0;
      const stored = old[slot + 2] ?? 0;
      if (stored !== 0) this.#fill(this.#slotOf(first, second), first, second, stored);
    }
  }
}
