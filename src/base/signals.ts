import { setMaxListeners } from 'node:events';
import { cancelled, Failure, toFailure } from './failure';

/** Calls `listener` when, or if already, `signal` is aborted, until it is disposed. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): Disposable {
  // Node takes more than ten listeners for a leak, and warns.
  if (signal) setMaxListeners(0, signal);
  if (signal?.aborted) listener();
  else signal?.addEventListener('abort', listener, { once: true });
  return { [Symbol.dispose]: () => signal?.removeEventListener('abort', listener) };
}

/** Rejects when the signal fires: as cancelled, unless its reason is another failure. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const listener = onAbort(signal, () => reject(toFailure(signal?.reason)));
    work.then(resolve, reject).finally(listener[Symbol.dispose]);
  });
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
