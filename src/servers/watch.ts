import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection, Subscription } from '../base/connection';
import type { Disposable } from '../base/emitter';
import type { Session } from './session';

export type Liveness = 'off' | 'live' | 'reconnecting';

const BACKOFF = { firstMs: 250, longestMs: 30_000, attempts: 12, steadyAfterMs: 10_000 };
/** How long a read waits for its subscription, to leave no gap in which a change could be missed. */
const PATIENCE_MS = 400;

export interface WatchOptions {
  readonly subscribe: (connection: Connection) => Promise<Subscription | undefined>;
  /** Whether the server is in use: it then stays connected, and is started again after a crash. */
  readonly keepsAlive: boolean;
  readonly onLiveness: () => void;
}

/** Keeps one subscription standing across dropped streams and new connections. It never starts a stopped server. */
export class Watch implements Disposable {
  liveness: Liveness = 'off';
  subscription: Subscription | undefined;
  readonly #listener: Disposable;
  #connection: Connection | undefined;
  #subscribing: Promise<void> = Promise.resolve();
  #release: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #liveSince = Infinity;
  #failures = 0;
  #isDisposed = false;

  constructor(
    private readonly session: Session,
    private readonly options: WatchOptions,
  ) {
    this.#listener = session.onDidChange(() => this.#follow());
    this.#follow();
  }

  /** Resolves once the server has answered the subscription, or has taken too long to wait for. */
  async settled(): Promise<void> {
    await Promise.race([this.#subscribing, sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#listener.dispose();
    this.#drop();
    this.#release?.();
    this.#release = undefined;
  }

  #follow(): void {
    const { connection, state, failure } = this.session;
    if (connection && connection === this.#connection) return;
    this.#drop();
    this.#connection = connection;
    const wasInUse = this.liveness !== 'off';
    if (connection) this.#subscribing = this.#subscribe(connection);
    else if (state === 'connecting') this.#become(wasInUse ? 'reconnecting' : 'off');
    else if (wasInUse && this.options.keepsAlive && failure && failure.kind !== 'denied') {
      // The session logs a failure and announces it, which leads here again.
      this.#retry(() => Promise.allSettled([this.session.connect({ interactive: false })]));
    } else this.#become('off');
  }

  async #subscribe(connection: Connection): Promise<void> {
    const isCurrent = (): boolean => this.#connection === connection && !this.#isDisposed;
    const again = (): void => {
      if (!isCurrent()) return;
      this.#drop();
      this.#connection = connection;
      this.#retry(() => {
        this.#subscribing = this.#subscribe(connection);
      });
    };
    try {
      const subscription = await this.options.subscribe(connection);
      if (!isCurrent()) {
        subscription?.close();
        return;
      }
      this.subscription = subscription;
      if (subscription) this.#liveSince = performance.now();
      this.#become(subscription ? 'live' : 'off');
      void subscription?.ended.then(again);
    } catch {
      // The trace has the failure.
      again();
    }
  }

  #retry(action: () => unknown): void {
    if (this.#failures >= BACKOFF.attempts) {
      this.#failures = 0;
      this.#become('off');
      return;
    }
    const delay = Math.min(BACKOFF.firstMs * 2 ** this.#failures++, BACKOFF.longestMs);
    this.#timer = setTimeout(action, delay * (0.75 + Math.random() / 2)).unref();
    this.#become('reconnecting');
  }

  #drop(): void {
    clearTimeout(this.#timer);
    if (performance.now() - this.#liveSince > BACKOFF.steadyAfterMs) this.#failures = 0;
    this.#liveSince = Infinity;
    this.#connection = undefined;
    this.subscription?.close();
    this.subscription = undefined;
  }

  #become(liveness: Liveness): void {
    if (liveness === this.liveness) return;
    this.liveness = liveness;
    this.#release?.();
    this.#release = liveness !== 'off' && this.options.keepsAlive ? this.session.hold() : undefined;
    this.options.onLiveness();
  }
}
