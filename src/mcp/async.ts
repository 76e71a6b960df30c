import { setMaxListeners } from 'node:events';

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

/** Calls `listener` when, or if already, `signal` is aborted, until it is disposed. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): Disposable {
  if (signal?.aborted) listener();
  else signal?.addEventListener('abort', listener, { once: true });
  return { [Symbol.dispose]: () => signal?.removeEventListener('abort', listener) };
}

/** For any number of requests at once: Node takes more than ten listeners for a leak, and warns. */
export function sharedAbortController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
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
