/** Runs `work` on each item, `width` at a time, until all are done or `shouldStop` says so. */
export async function eachAtMost<T>(
  width: number,
  items: readonly T[],
  work: (item: T, index: number) => Promise<void>,
  shouldStop: () => boolean,
): Promise<void> {
  const pending = items.entries();
  const lane = async (): Promise<void> => {
    for (const [index, item] of pending) {
      if (shouldStop()) return;
      await work(item, index);
    }
  };
  await Promise.all(Array.from({ length: width }, lane));
}

/** Returns a function that runs what it is given after all that it was given before. */
export function oneAtATime(): <T>(work: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.then(
      () => undefined,
      () => undefined,
    );
    return result;
  };
}
