import { setMaxListeners } from 'node:events';
import { toFailure } from './failure';

/** Rejects when the signal fires: as cancelled, unless its reason is another failure. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  // Many reads wait on one signal. Node takes more than ten listeners for a leak, and warns on stderr.
  setMaxListeners(0, signal);
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(toFailure(signal.reason));
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** One piece of work for any number of callers. It is cancelled when the last of them gives up. */
export class SharedWork<T> {
  readonly #controller = new AbortController();
  readonly #result: Promise<T>;
  #waiting = 0;

  constructor(work: (signal: AbortSignal) => Promise<T>) {
    this.#result = work(this.#controller.signal);
  }

  get isCancelled(): boolean {
    return this.#controller.signal.aborted;
  }

  async join(signal?: AbortSignal): Promise<T> {
    this.#waiting++;
    try {
      return await unlessAborted(this.#result, signal);
    } finally {
      if (--this.#waiting === 0 && signal?.aborted) this.cancel();
    }
  }

  cancel(): void {
    this.#controller.abort();
  }
}
