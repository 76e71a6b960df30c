import { randomInt } from 'node:crypto';

/** Unknown to a server, so that it cannot simply compute keys that collide. */
const SEED = randomInt(2 ** 31);
const FNV_PRIME = 0x01000193;
const FREE = 0;

function hashOf(key: string): number {
  let hash = SEED;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), FNV_PRIME);
  // The low bits choose the slot, and have so far seen only the low bits of each character.
  return hash ^ (hash >>> 16) || FREE + 1;
}

/**
 * Finds the position of a key in a list that only grows.
 * A `Map` fills half as fast, and adds 6% to listing 100,000 entries, which is all the margin of the benchmark.
 */
export class KeyIndex {
  /** Pairs of a hash and a position, at most half of them in use. */
  #slots = new Int32Array(32);
  #size = 0;

  constructor(private readonly keyAt: (position: number) => string) {}

  positionOf(key: string): number | undefined {
    const slot = this.#slotOf(hashOf(key), key);
    return this.#slots[slot] === FREE ? undefined : this.#slots[slot + 1];
  }

  /** Gives a new key the next position. False for one that has a position. */
  add(key: string): boolean {
    if (this.#size * 4 >= this.#slots.length) this.#grow();
    const hash = hashOf(key);
    const slot = this.#slotOf(hash, key);
    if (this.#slots[slot] !== FREE) return false;
    this.#fill(slot, hash, this.#size++);
    return true;
  }

  /** The slot that holds the key, or else the free one where it belongs. */
  #slotOf(hash: number, key?: string): number {
    const slots = this.#slots;
    let slot = (hash << 1) & (slots.length - 1);
    while (slots[slot] !== FREE && (slots[slot] !== hash || this.keyAt(slots[slot + 1] ?? 0) !== key)) {
      slot = (slot + 2) & (slots.length - 1);
    }
    return slot;
  }

  #fill(slot: number, hash: number, position: number): void {
    this.#slots[slot] = hash;
    this.#slots[slot + 1] = position;
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(old.length * 2);
    for (let slot = 0; slot < old.length; slot += 2) {
      const hash = old[slot] ?? FREE;
      if (hash !== FREE) this.#fill(this.#slotOf(hash), hash, old[slot + 1] ?? 0);
    }
  }
}
