import type { BlockSource } from './block-window';

const AHEAD = 2;
const KEPT = 64;

/** A source whose blocks cost a round trip: it asks for the neighbours too, and keeps the latest. */
export function readAhead<Data>(count: number, fetch: (index: number) => Promise<Data>): BlockSource<Data> {
  const kept = new Map<number, Promise<Data>>();
  const get = (index: number): Promise<Data> => {
    const block = kept.get(index) ?? fetch(index);
    kept.delete(index);
    kept.set(index, block);
    for (const oldest of kept.keys()) if (kept.size > KEPT) kept.delete(oldest);
    return block;
  };
  return {
    count,
    load(index) {
      const block = get(index);
      for (let near = Math.max(0, index - 1); near <= Math.min(count - 1, index + AHEAD); near++) {
        // Nobody waits for it yet. It is asked for again, and its failure shown, when it comes into view.
        get(near).catch(() => kept.delete(near));
      }
      return block;
    },
  };
}
