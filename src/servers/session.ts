import { SharedWork } from '../base/shared-work';
import type { Connection, ConnectOptions, ServerInfo } from '../base/connection';
import { Emitter } from '../base/emitter';
import { cancelled, Failure, toFailure } from '../base/failure';
import { maskText, maskUri } from '../secrets/mask';
import { type ConfiguredServer, originOf } from '../base/configured-server';
import type { GuardedLauncher, PreparedLaunch } from '../config/starting/launcher';
import type { Settings } from '../config/settings';
import { recordsOf, takeSignIn } from './connection-records';
import type { Platform } from './platform';
import { ToolApprovals } from '../tools/approvals';
import { withTools } from '../tools/with-tools';
import { MessageLog } from './trace/message-log';
import { type Recorder, timed } from '../base/trace-event';
import type { Trace } from './trace/trace';
import { WORKSPACE } from './workspace/workspace';

const STDERR_PREFIX = '[stderr] ';
const SLOW_START_MS = 10_000;

/** What a server needs from the world. */
export interface ServerPorts extends Pick<Platform, 'store' | 'prompts' | 'browser' | 'accounts' | 'log'> {
  readonly launcher: Pick<GuardedLauncher, 'prepare'>;
  readonly settings: Pick<Settings, 'requestLimits' | 'idleMs'>;
  readonly trace: Trace;
  readonly openWorkspace: () => Promise<Connection>;
}

export interface Intent {
  /** Whether the user is waiting for it, and so may be asked for approval and inputs. */
  readonly interactive: boolean;
  readonly signal?: AbortSignal;
}

/** `idle`: disconnected for lack of use, with its lists still on show. */
export type SessionState = 'stopped' | 'connecting' | 'connected' | 'idle' | 'failed';

/** The life of one configured server's connection. */
export class Session {
  readonly #changed = new Emitter();
  readonly #launched = new Emitter();
  readonly #restarted = new Emitter();
  readonly onDidChange = this.#changed.event;
  /** It was started afresh on purpose, and is now connected or has failed. */
  readonly onDidRestart = this.#restarted.event;
  readonly messages = new MessageLog(() => this.secrets);
  state: SessionState = 'stopped';
  failure: Failure | undefined;
  info: ServerInfo | undefined;
  isSignedIn = false;
  /** While it starts, the last line that it wrote to stderr, or that it has not answered. */
  startOutput: string | undefined;
  /** The connection, while the state is `connected`. */
  connection: Connection | undefined;
  #attempt: SharedWork<Connection> | undefined;
  #prepared: PreparedLaunch | undefined;
  #closing: Promise<void> = Promise.resolve();
  #recorder: Recorder;
  #holders = 0;
  #idleTimer: NodeJS.Timeout | undefined;

  /** `onNewIdentity` hears that the definition or the credentials changed, so that what was read no longer holds. */
  constructor(
    public server: ConfiguredServer,
    private readonly ports: ServerPorts,
    private readonly onNewIdentity: () => void,
  ) {
    this.#recorder = ports.trace.recorderFor(server);
  }

  /** The secret values that the server was last started with. */
  get secrets(): readonly string[] {
    return this.#prepared?.secrets ?? [];
  }

  get timeoutMs(): number {
    return this.ports.settings.requestLimits.timeoutMs;
  }

  /** The address of a remote server that has been started. */
  get url(): string | undefined {
    const launch = this.#prepared?.launch;
    return launch && 'url' in launch ? launch.url : undefined;
  }

  readonly record: Recorder = (event) => this.#recorder(event);

  /** Runs `work` on the connection, connecting first where needed. */
  async use<T>(intent: Intent, work: (connection: Connection) => Promise<T>): Promise<T> {
    const release = this.hold();
    try {
      return await work(await this.connect(intent));
    } catch (error) {
      const failure = this.#masked(error);
      if (failure.needs === 'sign-in') await this.#checkSignIn();
      if (failure.needs === 'sign-in' && this.connection) void this.#end('failed', failure);
      throw failure;
    } finally {
      release();
    }
  }

  connect({ interactive, signal }: Intent, signIn = false): Promise<Connection> {
    if (this.connection) return Promise.resolve(this.connection);
    if (!this.#attempt || this.#attempt.isCancelled) {
      const attempt: SharedWork<Connection> = new SharedWork((cancel) =>
        this.#open(interactive, signIn, cancel).catch((error: unknown) => {
          const failure = cancel.aborted ? cancelled() : this.#masked(error);
          if (this.#attempt !== attempt) throw failure;
          if (failure.kind === 'cancelled') void this.disconnect();
          else void this.#end('failed', failure);
          throw failure;
        }),
      );
      this.#attempt = attempt;
      this.#enter('connecting');
    }
    return this.#attempt.join(signal);
  }

  /** Connects for the user, and resolves as soon as no approval or input is wanted from them any more. */
  start(): Promise<unknown> {
    return new Promise((resolve) => {
      const listener = this.#launched.event(resolve);
      void Promise.allSettled([this.connect({ interactive: true })])
        .then(resolve)
        .finally(() => listener.dispose());
    });
  }

  /** Keeps the server from being disconnected as idle, until the result is called. */
  hold(): () => void {
    this.#holders++;
    clearTimeout(this.#idleTimer);
    return () => {
      this.#holders--;
      this.#awaitIdleness();
    };
  }

  disconnect(): Promise<void> {
    return this.#end('stopped');
  }

  async restart(intent: Intent = { interactive: true }): Promise<void> {
    void this.#end('connecting');
    try {
      await this.connect(intent);
    } finally {
      // Otherwise it was disconnected, or restarted once more.
      if (this.connection ?? this.failure) this.#restarted.fire();
    }
  }

  /** Disconnects, and drops all that was read. */
  forget(): Promise<void> {
    const closing = this.disconnect();
    this.onNewIdentity();
    return closing;
  }

  async signIn(signal: AbortSignal): Promise<void> {
    void this.forget();
    await this.connect({ interactive: true, signal }, true);
  }

  /** Resolves with the reason, where the token could not be revoked. */
  async signOut(): Promise<string | undefined> {
    this.isSignedIn = false;
    const [stored] = await Promise.all([takeSignIn(this.ports.store, this.server), this.forget()]);
    if (!stored) return undefined;
    // Only the definition names a configured client.
    const silently = { interactive: false, signal: AbortSignal.timeout(this.timeoutMs) };
    const prepared =
      this.#prepared ?? (await this.ports.launcher.prepare(this.server, silently).catch(() => undefined));
    const launch = prepared?.fingerprint === stored.fingerprint ? prepared.launch : undefined;
    const remote = launch?.transport === 'stdio' ? undefined : launch;
    const { revokeSignIn } = await import('../mcp/index');
    return revokeSignIn(remote, stored.value, { limits: () => this.ports.settings.requestLimits }).then(
      () => undefined,
      (error: unknown) => this.#masked(error).message,
    );
  }

  /** Where the user has signed out in another window, nothing that was read with the token stays here either. */
  async #checkSignIn(): Promise<void> {
    const wasSignedIn = this.isSignedIn;
    const { credentials } = recordsOf(this.ports.store, this.server, this.#prepared?.fingerprint ?? '');
    this.isSignedIn = this.url !== undefined && (await credentials.get()) !== undefined;
    if (wasSignedIn && !this.isSignedIn) this.onNewIdentity();
  }

  async #open(interactive: boolean, signIn: boolean, signal: AbortSignal): Promise<Connection> {
    // A server that holds a port or a lock must be gone before its successor starts.
    await this.#closing;
    const connection = await (this.server === WORKSPACE
      ? this.ports.openWorkspace()
      : this.#launch(interactive, signIn, signal));
    if (signal.aborted) {
      await connection.close();
      throw cancelled();
    }
    this.#attempt = undefined;
    this.connection = connection;
    this.info = connection.info;
    this.#recorder = this.ports.trace.recorderFor(this.server, this.info, this.#prepared?.fingerprint);
    void connection.ended.then((cause) => {
      if (this.connection === connection) void this.#end('failed', this.#masked(cause ?? 'The connection ended.'));
    });
    this.#enter('connected');
    this.#awaitIdleness();
    return connection;
  }

  async #launch(interactive: boolean, signIn: boolean, signal: AbortSignal): Promise<Connection> {
    const { ports, server } = this;
    if (server.unusable)
      throw new Failure(server.unusable.reason === 'disabled' ? 'denied' : 'unavailable', server.unusable.message);
    const prepared = await ports.launcher.prepare(server, { interactive, signal });
    signal.throwIfAborted();
    if (this.#prepared && this.#prepared.fingerprint !== prepared.fingerprint) this.onNewIdentity();
    this.#prepared = prepared;
    this.#recorder = ports.trace.recorderFor(server, this.info, prepared.fingerprint);
    this.#launched.fire();
    const options: ConnectOptions = {
      ...recordsOf(ports.store, server, prepared.fingerprint),
      signal,
      limits: () => ports.settings.requestLimits,
      log: (line) => this.log(line),
      onMessage: (direction, text, head) => this.messages.record(direction, text, head),
      onNoReply: (id, reason) => this.messages.recordFailure(id, reason),
      record: this.record,
      browser: signIn ? ports.browser : undefined,
      askForClient: ports.prompts.askForClient,
      accounts: ports.accounts,
    };
    const connecting = timed(this.record, { method: 'connect' }, async () =>
      (await import('../mcp/index')).connect(prepared.launch, options),
    );
    // An attempt that is given up has ended its process by the time that it fails.
    this.#closing = Promise.allSettled([connecting]).then(() => undefined);
    if (!signIn) this.#awaitSlowStart();
    // An account that the server refuses must be able to sign out too.
    const bare = await connecting.finally(() => this.#checkSignIn());
    return withTools(bare, new ToolApprovals(ports.store, originOf(server).id));
  }

  #end(state: SessionState, failure?: Failure): Promise<void> {
    clearTimeout(this.#idleTimer);
    if (!failure) this.#attempt?.cancel();
    if (this.connection) this.#closing = this.connection.close();
    this.#attempt = undefined;
    this.connection = undefined;
    this.#enter(state, failure);
    return this.#closing;
  }

  #enter(state: SessionState, failure?: Failure): void {
    if (state === this.state && !failure && this.startOutput === undefined) return;
    this.state = state;
    this.failure = failure;
    this.startOutput = undefined;
    this.log(failure ? `Failed: ${failure.message}` : `State: ${state}`);
    this.#changed.fire();
  }

  #awaitSlowStart(): void {
    const attempt = this.#attempt;
    const noteSlowStart = (): void => {
      if (this.#attempt !== attempt) return;
      this.startOutput = ['no answer yet', this.startOutput].filter(Boolean).join(' · ');
      this.#changed.fire();
    };
    setTimeout(noteSlowStart, Math.min(SLOW_START_MS, this.timeoutMs)).unref();
  }

  #awaitIdleness(): void {
    clearTimeout(this.#idleTimer);
    const idleMs = this.ports.settings.idleMs;
    if (this.#holders > 0 || !this.connection || idleMs <= 0) return;
    this.#idleTimer = setTimeout(() => void this.#end('idle'), idleMs).unref();
  }

  log(line: string): void {
    const masked = this.mask(line);
    this.ports.log.server(this.server, masked);
    if (this.state !== 'connecting' || !masked.startsWith(STDERR_PREFIX)) return;
    this.startOutput = masked.slice(STDERR_PREFIX.length);
    this.#changed.fire();
  }

  /** Text from the server, without the secrets that it was started with. */
  mask(text: string): string {
    return maskText(text, this.secrets);
  }

  maskUri(uri: string): string {
    return this.mask(maskUri(uri));
  }

  #masked(error: unknown): Failure {
    const { kind, message, code, data, needs } = toFailure(error);
    return new Failure(kind, this.mask(message), { code, data: data && this.mask(data), needs });
  }
}
