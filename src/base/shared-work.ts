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

/** One answer for callers that come together, as the reads of a search do. It is kept for `keptMs`, and a failure is not. */
export class SharedAnswer<T> {
  #work: SharedWork<T> | undefined;
  #isDone = false;

  constructor(
    private readonly fetch: (signal: AbortSignal) => Promise<T>,
    private readonly keptMs = 2000,
  ) {}

  /** With `refresh`, only an answer that is still to come is shared. */
  get({ refresh, signal }: { readonly refresh?: boolean; readonly signal?: AbortSignal }): Promise<T> {
    if (!this.#work || this.#work.isCancelled || (refresh && this.#isDone)) this.#work = this.#start();
    return this.#work.join(signal);
  }

  forget(): void {
    this.#work = undefined;
  }

  #start(): SharedWork<T> {
    const work: SharedWork<T> = new SharedWork(async (signal) => {
      const drop = (): void => {
        if (this.#work === work) this.#work = undefined;
      };
      try {
        const answer = await this.fetch(signal);
        if (this.#work === work) this.#isDone = true;
        if (this.keptMs < Infinity) setTimeout(drop, this.keptMs).unref();
        return answer;
      } catch (error) {
        drop();
        throw error;
      }
    });
    this.#isDone = false;
    return work;
  }
}
