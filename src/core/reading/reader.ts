import { SharedWork } from '../async/shared-work';
import { estimateTokens } from '../content/tokens';
import { ValidatedContent } from '../content/validated-content';
import { cancelled } from '../model/failure';
import type { Ask } from '../model/question';
import type { Lists } from '../servers/lists';
import type { Intent } from '../servers/ports';
import type { Session } from '../servers/session';
import { Watch } from '../servers/watch';
import type { TraceEvent } from '../trace/trace';
import { timed } from '../trace/traced-connection';
import type { BodyCache } from './body-cache';
import { readInRounds } from './rounds';

export interface ReadOptions extends Intent {
  /** Ask the server, whatever the cache holds. */
  readonly refresh?: boolean;
  /** Puts the server's questions to the user. A read in the background has none. */
  readonly ask?: Ask;
}

interface Flight {
  readonly uri: string;
  readonly mayAsk: boolean;
  readonly work: SharedWork<ValidatedContent>;
}

function summary({ items, findings, size }: ValidatedContent): Partial<TraceEvent> {
  const codes = [...findings, ...items.flatMap((item) => item.findings)].map(({ code }) => code);
  const texts = items.filter((item) => item.kind === 'text');
  // The start of the largest text stands for all, because the user is waiting for the content.
  const largest = texts.reduce((a, b) => (a && a.size >= b.size ? a : b), texts[0]);
  const textBytes = texts.reduce((sum, item) => sum + item.size, 0);
  const sample = largest?.text.slice(0, 2048);
  const tokens = sample ? Math.round((estimateTokens(sample) * textBytes) / Buffer.byteLength(sample)) : 0;
  return { verdict: [...new Set([...items.map(({ kind }) => kind), ...codes])], bytes: size, tokens };
}

/** The way of a read from one server: cache, a request shared by all who want it, questions, checks. */
export class Reader {
  /** The reads that others may join, and whose results may be cached. */
  readonly #flights = new Set<Flight>();
  #credentialChanges = 0;

  constructor(
    private readonly session: Session,
    private readonly lists: Lists,
    private readonly memory: BodyCache,
  ) {
    // Nobody hears of changes between two connections.
    session.onDidChange(() => {
      if (session.state !== 'connected' && session.state !== 'connecting') this.#expire(() => true);
      else if (session.state === 'connecting') memory.expire(({ server }) => server === session.server.key);
    });
    lists.onDidAnnounce(() => this.#expire(() => true));
    session.onDidForget(() => {
      this.#credentialChanges++;
      memory.forget(session.server.key);
    });
  }

  read(uri: string, options: ReadOptions): Promise<ValidatedContent> {
    const { refresh, ask, signal } = options;
    const recorded = (cache: TraceEvent['cache'], work: () => Promise<ValidatedContent>): Promise<ValidatedContent> =>
      timed(this.session.record, { method: 'resources/read', uri, cache }, work, summary);
    if (refresh) this.#expire((other) => other === uri);
    const cached = this.memory.fresh({ server: this.session.server.key, uri });
    if (cached) return recorded('hit', () => Promise.resolve(cached));

    const mayAsk = ask !== undefined;
    const shared = [...this.#flights].find((f) => f.uri === uri && f.mayAsk === mayAsk && !f.work.isCancelled);
    if (shared) return recorded('joined', () => shared.work.join(signal));
    const flight: Flight = {
      uri,
      mayAsk,
      work: new SharedWork((cancel) =>
        this.#fetch(uri, { ...options, signal: cancel }, () => this.#flights.has(flight)).finally(() =>
          this.#flights.delete(flight),
        ),
      ),
    };
    this.#flights.add(flight);
    return recorded(refresh ? 'bypassed' : 'miss', () => flight.work.join(signal));
  }

  /** Subscribes to a resource. The cached copy is gone by the time that `onUpdate` is called. */
  watch(uri: string, { onUpdate, onLiveness }: { onUpdate: () => void; onLiveness: () => void }): Watch {
    const server = this.session.server.key;
    const updated = (changed: string): void => {
      this.#expire((other) => other === uri || changed.startsWith(other) || other.startsWith(changed));
      this.memory.announce({ server, uri });
      onUpdate();
    };
    let wasInterrupted = false;
    const watch: Watch = new Watch(this.session, {
      subscribe: (connection) => connection.watchResource(uri, updated),
      keepsAlive: true,
      onLiveness: () => {
        if (wasInterrupted) this.#expire((other) => other.startsWith(uri));
        wasInterrupted = watch.liveness === 'reconnecting';
        onLiveness();
      },
    });
    return watch;
  }

  #fetch(
    uri: string,
    options: ReadOptions & { signal: AbortSignal },
    isCurrent: () => boolean,
  ): Promise<ValidatedContent> {
    const { session } = this;
    return session.use(options, async (connection) => {
      const credentialChanges = this.#credentialChanges;
      const { signal, ask } = options;
      const { items, ttlMs, wasAsked } = await readInRounds(connection, { uri, signal, ask }, session.record);
      const content = await ValidatedContent.from(items, {
        ref: { server: session.server.key, uri },
        entry: await this.lists.entryOf(uri),
        readAt: Date.now(),
        way: wasAsked ? 'answered' : 'read',
      });
      if (credentialChanges !== this.#credentialChanges) throw cancelled('The credentials changed during the read.');
      this.memory.remember(content, isCurrent() ? ttlMs : 0);
      return content;
    });
  }

  #expire(isAffected: (uri: string) => boolean): void {
    const { key } = this.session.server;
    this.memory.expire(({ server, uri }) => server === key && isAffected(uri));
    for (const flight of this.#flights) if (isAffected(flight.uri)) this.#flights.delete(flight);
  }
}
