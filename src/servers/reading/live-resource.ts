import { throttle } from '../../base/throttle';
import type { ValidatedContent } from '../../content/validated-content';
import { Emitter, type Disposable } from '../../base/emitter';
import { type Failure, toFailure } from '../../base/failure';
import { isLookup } from '../../tools/lookup-uri';
import type { Server } from '../server';
import type { Liveness, Watch } from '../watch';

/** At most a few reads a second, however many changes are announced. */
const UPDATE_REST_MS = 350;

export type ViewState =
  | { readonly type: 'dormant' }
  | { readonly type: 'loading' }
  | { readonly type: 'failed'; readonly failure: Failure }
  | { readonly type: 'content'; readonly content: ValidatedContent };

/** One resource on show: reads it, and follows it while it is visible. */
export class LiveResource implements Disposable {
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  state: ViewState = { type: 'dormant' };
  /** Why the last read behind the content failed. */
  refreshFailure: Failure | undefined;
  #holds = { paused: false, selecting: false };
  /** `maybe`: there was a gap in the subscription, or a new connection. */
  #outdated: 'no' | 'maybe' | 'yes' = 'no';
  #needsAnswer = false;
  #isVisible = true;
  #watch: Watch | undefined;
  #reading: AbortController | undefined;
  readonly #listeners: Disposable[];
  /** Takes the content off the screen when the cache that it came with is discarded. */
  #ownership: Disposable | undefined;

  constructor(
    readonly server: Server,
    readonly uri: string,
  ) {
    const { session } = server;
    const onChange = session.onDidChange(() => {
      if (session.state === 'connected' && !this.#reading)
        void this.#watch?.settled().then(() => this.#outdate('maybe'));
      this.#changed.fire();
    });
    // A server that is restarted on purpose has likely been changed, and may serve what it failed to.
    const onRestart = session.onDidRestart(() => {
      if (this.state.type === 'failed' || !this.#isVisible) this.#outdate('maybe');
    });
    this.#listeners = [onChange, onRestart];
  }

  get content(): ValidatedContent | undefined {
    return this.state.type === 'content' ? this.state.content : undefined;
  }

  get liveness(): Liveness | 'paused' {
    const liveness = this.#watch?.liveness ?? 'off';
    return this.#holds.paused && liveness === 'live' ? 'paused' : liveness;
  }

  get isReading(): boolean {
    return this.#reading !== undefined;
  }

  /** A newer version waits for the user. */
  get isChanged(): boolean {
    return this.#outdated === 'yes' && this.#isHeld;
  }

  get #isOnRequest(): boolean {
    return isLookup(this.uri) || this.content?.origin.entry?.isOnRequest === true;
  }

  get #isHeld(): boolean {
    return this.#holds.paused || this.#holds.selecting || this.#needsAnswer;
  }

  /** A read that the user asked for. */
  async load(refresh: boolean, mayRunLookup: boolean): Promise<void> {
    await this.#read(async (signal) => {
      await this.server.session.connect({ interactive: true, signal });
      // A watch that has given up gets another try.
      if (this.liveness === 'off') this.#unfollow();
      this.#follow(true);
      await this.#watch?.settled();
      const started = Date.now();
      this.#outdated = 'no';
      const content = await this.server.reader.read(this.uri, {
        interactive: true,
        refresh,
        mayRunLookup,
        ask: this.server.ask,
        signal,
      });
      // A cached copy is shown at once, but it is older than the subscription that calls it live.
      if (content.origin.readAt < started && this.liveness === 'live') this.#outdate('maybe');
      return content;
    });
  }

  /** Shows content that comes another way, such as from the web. */
  async loadFrom(source: (signal: AbortSignal) => Promise<ValidatedContent>): Promise<void> {
    await this.#read(source);
  }

  cancel(): void {
    this.#reading?.abort();
  }

  hold(holds: { paused?: boolean; selecting?: boolean }): void {
    this.#holds = { ...this.#holds, ...holds };
    this.#update();
    this.#changed.fire();
  }

  setVisible(isVisible: boolean): void {
    if (isVisible === this.#isVisible) return;
    this.#isVisible = isVisible;
    this.#holds.selecting = false;
    this.#follow();
    this.#update();
    this.#changed.fire();
  }

  dispose(): void {
    this.cancel();
    this.setVisible(false);
    this.state = { type: 'dormant' };
    for (const listener of this.#listeners) listener.dispose();
    this.#ownership?.dispose();
  }

  readonly #update = throttle(UPDATE_REST_MS, async () => {
    const isDue = this.#outdated !== 'no' && !this.#isHeld && !this.#reading && this.#isVisible;
    const isShown = this.#watch !== undefined || this.state.type === 'failed';
    if (!isDue || !isShown || !this.server.session.connection) return;
    this.#outdated = 'no';
    // A file on show may be one that opens only for whoever names it, such as an ignored one.
    const mayRunLookup = this.content !== undefined && !this.#isOnRequest;
    const options = { interactive: false, refresh: true, mayRunLookup };
    await this.#read((signal) => this.server.reader.read(this.uri, { ...options, signal }), true);
  });

  #outdate(how: 'maybe' | 'yes'): void {
    if (this.#outdated === 'yes' || this.#outdated === how || this.#isOnRequest) return;
    this.#outdated = how;
    this.#update();
    if (this.#isHeld) this.#changed.fire();
  }

  async #read(source: (signal: AbortSignal) => Promise<ValidatedContent>, isUnasked = false): Promise<void> {
    this.cancel();
    const reading = new AbortController();
    this.#reading = reading;
    if (!this.content && !isUnasked) this.state = { type: 'loading' };
    this.#changed.fire();
    const outcome = await source(reading.signal).catch((error: unknown) => toFailure(error));
    if (this.#reading !== reading) return;
    this.#reading = undefined;
    if (!(outcome instanceof Error)) {
      const isNews = !this.content?.isSameAs(outcome);
      if (isUnasked && this.#isHeld) this.#outdated = isNews ? 'yes' : 'no';
      else this.state = { type: 'content', content: outcome };
      this.#needsAnswer = outcome.origin.way === 'answered';
      this.refreshFailure = undefined;
    } else if (outcome.needs === 'answer' && this.content) {
      this.#needsAnswer = true;
      this.#outdated = 'yes';
    } else if (this.content) this.refreshFailure = outcome.kind === 'cancelled' ? undefined : outcome;
    else if (this.state.type !== 'dormant') this.state = { type: 'failed', failure: outcome };
    this.#enter(this.state);
    if (this.#outdated !== 'no') this.#update();
  }

  #enter(state: ViewState): void {
    this.state = state;
    this.#ownership?.dispose();
    if (state.type === 'content' || state.type === 'failed')
      this.#ownership = this.server.cache.own(() => this.#drop());
    this.#follow();
    this.#changed.fire();
  }

  #drop(): void {
    // A read that is still connecting will use the new credentials.
    const goesOn = this.isReading && this.server.session.state === 'connecting';
    if (!goesOn) this.cancel();
    this.#enter({ type: goesOn ? 'loading' : 'dormant' });
  }

  #follow(isAboutToRead = false): void {
    const isFromServer = this.content !== undefined && this.content.origin.way !== 'web';
    if (this.#isVisible && (isFromServer || isAboutToRead)) {
      this.#watch ??= this.server.reader.watch(this.uri, {
        onUpdate: () => this.#outdate('yes'),
        onLiveness: () => {
          if (this.#watch?.liveness === 'live') this.#outdate('maybe');
          this.#changed.fire();
        },
      });
    } else this.#unfollow();
  }

  #unfollow(): void {
    this.#watch?.dispose();
    this.#watch = undefined;
  }
}
