import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 8;
const BATCH = 1024;

/** One clock for all loops: several short ones in a row hold up the editor as a long one does. */
let sliceEnd = 0;

/** For a long loop to await at each step. It lets other work run every few milliseconds. */
export async function giveWay(signal?: AbortSignal): Promise<void> {
  if (performance.now() >= sliceEnd) {
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
  signal?.throwIfAborted();
}

/** Calls `step` for each index from `from` up to `to`, without holding up the extension host. */
export async function inSlices(
  from: number,
  to: number,
  step: (index: number) => void,
  signal?: AbortSignal,
): Promise<void> {
  for (let start = from; start < to; start += BATCH) {
    const end = Math.min(start + BATCH, to);
    for (let index = start; index < end; index++) step(index);
    await giveWay(signal);
  }
}

export function eachInSlices<T>(items: readonly T[], step: (item: T) => unknown): Promise<void> {
  return inSlices(0, items.length, (index) => step(items[index] as T));
}

export async function mapInSlices<T, Result>(items: readonly T[], map: (item: T) => Result): Promise<Result[]> {
  const results: Result[] = [];
  await eachInSlices(items, (item) => results.push(map(item)));
  return results;
}

/** A stable merge sort that gives way as it goes. */
export async function sortInSlices<T>(items: readonly T[], compare: (a: T, b: T) => number): Promise<T[]> {
  const sort = async (from: number, to: number): Promise<T[]> => {
    await giveWay();
    if (to - from <= BATCH) return items.slice(from, to).sort(compare);
    const middle = (from + to) >> 1;
    const left = await sort(from, middle);
    const right = await sort(middle, to);
    const merged: T[] = [];
    let l = 0;
    let r = 0;
    await inSlices(from, to, () => {
      const takeLeft = r === right.length || (l < left.length && compare(left[l] as T, right[r] as T) <= 0);
      merged.push((takeLeft ? left[l++] : right[r++]) as T);
    });
    return merged;
  };
  return sort(0, items.length);
}

/** Pieces of about `size` code units that never split a surrogate pair. */
export function* chunksOf(text: string, size = 1 << 20): Generator<string> {
  for (let start = 0; start < text.length;) {
    const end = characterBoundary(text, Math.min(start + size, text.length));
    yield text.slice(start, end);
    start = end;
  }
}

/** `offset`, or the next one where it falls inside a surrogate pair. */
export function characterBoundary(text: string, offset: number): number {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset + 1 : offset;
}
