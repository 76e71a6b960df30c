import pLimit from 'p-limit';
import { unlessAborted } from '../../base/shared-work';
import { cancelled } from '../../base/failure';

/** Lets one question be open at a time: a second quick pick would dismiss the first. */
export class PromptQueue {
  readonly #inTurn = pLimit(1);

  /** Rejects as soon as `signal` aborts. A dialog cannot be closed from outside, so its turn still lasts. */
  take<Result>(signal: AbortSignal, ask: () => Promise<Result>): Promise<Result> {
    const turn = this.#inTurn(() => (signal.aborted ? Promise.reject(cancelled()) : ask()));
    return unlessAborted(turn, signal);
  }
}
