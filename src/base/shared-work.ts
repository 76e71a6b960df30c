import { unlessAborted } from './signals';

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
