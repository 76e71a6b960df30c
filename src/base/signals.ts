import { setMaxListeners } from 'node:events';
import { unlessAborted } from './shared-work';

/** Calls `listener` when, or if already, `signal` is aborted, until it is disposed. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): Disposable {
  // Node takes more than ten listeners for a leak, and warns.
  if (signal) setMaxListeners(0, signal);
  if (signal?.aborted) listener();
  else signal?.addEventListener('abort', listener, { once: true });
  return { [Symbol.dispose]: () => signal?.removeEventListener('abort', listener) };
}

interface JointSignal extends Disposable {
  readonly signal: AbortSignal;
  readonly abort: () => void;
}

/** Like `AbortSignal.any`, which in Node 20 leaks on a long-lived signal and can be collected while in use. */
export function anySignal(...sources: (AbortSignal | undefined)[]): JointSignal {
  const controller = new AbortController();
  const listeners = sources.map((source) => onAbort(source, () => controller.abort(source?.reason)));
  return {
    signal: controller.signal,
    abort: () => controller.abort(),
    [Symbol.dispose]: () => listeners.forEach((listener) => listener[Symbol.dispose]()),
  };
}

/** A longer delay would make a timer fire at once. */
export const FOREVER_MS = 2 ** 31 - 1;

/** Undefined where the work is not done in time. It goes on, also after the signal. */
export async function ifDoneWithin<T>(work: Promise<T>, ms: number, signal: AbortSignal): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, Math.min(Math.max(ms, 0), FOREVER_MS), undefined);
  });
  return unlessAborted(Promise.race([work, timeUp]), signal).finally(() => clearTimeout(timer));
}
