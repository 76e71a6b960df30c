import { cancelled } from '../../model/failure';

/** Lets one question be open at a time: a second quick pick would dismiss the first. */
export class Turns {
  #last: Promise<unknown> = Promise.resolve();

  /** Rejects as soon as `signal` aborts. A dialog cannot be closed from outside, so its turn still lasts. */
  take<Result>(signal: AbortSignal, ask: () => Promise<Result>): Promise<Result> {
    if (signal.aborted) return Promise.reject(cancelled());
    const turn = this.#last.then(() => (signal.aborted ? Promise.reject(cancelled()) : ask()));
    this.#last = turn.catch(() => undefined);
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(cancelled());
      signal.addEventListener('abort', abort);
      turn.finally(() => signal.removeEventListener('abort', abort)).then(resolve, reject);
    });
  }
}
