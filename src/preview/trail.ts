import type { Direction } from './page-messages';

const MOST_PLACES = 50;

/** The places that Back and Forward lead to, as in a browser. */
export class Trail<Place> {
  readonly #places: Record<Direction, Place[]> = { back: [], forward: [] };

  /** `exists` says whether a place can still be shown. */
  constructor(private readonly exists: (place: Place) => boolean) {}

  get canGo(): Record<Direction, boolean> {
    return { back: this.#places.back.some(this.exists), forward: this.#places.forward.some(this.exists) };
  }

  leave(place: Place): void {
    this.#places.back = [...this.#places.back.slice(1 - MOST_PLACES), place];
    this.#places.forward = [];
  }

  go(direction: Direction, from: Place): Place | undefined {
    this.#places[direction] = this.#places[direction].filter(this.exists);
    const next = this.#places[direction].pop();
    if (next) this.#places[direction === 'back' ? 'forward' : 'back'].push(from);
    return next;
  }
}
