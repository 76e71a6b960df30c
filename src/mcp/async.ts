import { cancelled, Failure } from '../base/failure';
import { FOREVER_MS, onAbort } from '../base/signals';

export interface Deferred<T> {
  readonly promise: Promise<T>;
  readonly resolve: (value: T) => void;
  readonly reject: (reason: unknown) => void;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<T = void>(): Deferred<T> {
  let settle!: Omit<Deferred<T>, 'promise'>;
  const promise = new Promise<T>((resolve, reject) => (settle = { resolve, reject }));
  return { promise, ...settle };
}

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
    /** For a time that no setting changes. */
    private readonly advice?: string,
  ) {
    this.#caller = onAbort(caller, () => this.abort(cancelled()));
    this.#start();
  }

  abort(reason: Failure): void {
    this.#controller.abort(reason);
  }

  /** Stops the clock while the user answers a question, and restarts it when `work` is done. */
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
    this.#timer = setTimeout(() => this.abort(this.#timedOut()), Math.min(this.timeoutMs, FOREVER_MS));
  }

  #timedOut(): Failure {
    const cause = `The server did not answer within ${this.timeoutMs / 1000} s.`;
    if (this.advice) return new Failure('timeout', `${cause} ${this.advice}`);
    return new Failure('timeout', cause, { needs: 'longer-timeout' });
  }
}
