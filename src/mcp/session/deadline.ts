import { cancelled, Failure } from '../../core/model/failure';
import { onAbort } from '../async';

/** A longer delay would make a timer fire at once. */
export const FOREVER_MS = 2 ** 31 - 1;

/** Aborts, with a `Failure` as the reason, when time is up or the caller cancels. */
export class Deadline implements Disposable {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly #caller: Disposable;
  #timer: NodeJS.Timeout | undefined;
  #disposed = false;

  constructor(
    private readonly timeoutMs: number,
    caller?: AbortSignal,
    private readonly advice = 'Try again, or raise mcpResources.requestTimeoutSeconds.',
  ) {
    this.#caller = onAbort(caller, () => this.abort(cancelled()));
    this.#start();
  }

  abort(reason: Failure): void {
    this.#controller.abort(reason);
  }

  /** The user's time is not the server's: the clock starts afresh when `work` is done. */
  async suspendedFor<T>(work: Promise<T>): Promise<T> {
    clearTimeout(this.#timer);
    return work.finally(() => this.#start());
  }

  [Symbol.dispose](): void {
    this.#disposed = true;
    clearTimeout(this.#timer);
    this.#caller[Symbol.dispose]();
  }

  #start(): void {
    if (this.#disposed) return;
    const message = `The server did not answer within ${this.timeoutMs / 1000} s. ${this.advice}`;
    this.#timer = setTimeout(() => this.abort(new Failure('timeout', message)), Math.min(this.timeoutMs, FOREVER_MS));
  }
}
