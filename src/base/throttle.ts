import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Runs `work` at once, then rests. However many calls come during a run or a rest, they make one more run, so the last
 * state is never missed. `work` must not reject.
 */
export function throttle(restMs: number | (() => number), work: () => Promise<void> | void): () => void {
  let isWanted = false;
  let isBusy = false;
  const run = async (): Promise<void> => {
    isBusy = true;
    while (isWanted) {
      isWanted = false;
      await work();
      await sleep(typeof restMs === 'number' ? restMs : restMs(), undefined, { ref: false });
    }
    isBusy = false;
  };
  return () => {
    isWanted = true;
    if (!isBusy) void run();
  };
}
