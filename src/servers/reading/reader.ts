import { setTimeout as sleep } from 'node:timers/promises';
import { SharedWork } from '../../base/shared-work';
import { type Origin, ValidatedContent } from '../../content/validated-content';
import type { Connection, ReadReply, ReadRequest } from '../../base/connection';
import { Emitter } from '../../base/emitter';
import { cancelled, Failure, isFailure, messageOf } from '../../base/failure';
import { LIMITS } from '../../base/limits';
import type { Answer, Ask } from '../../base/question';
import type { RawItem, ResourceRef } from '../../base/resource';
import { isLookup } from '../../tools/lookup-uri';
import { maskedEntry } from '../catalog/masking';
import type { Lists } from '../lists';
import type { ServerCache } from '../server-cache';
import type { Intent, Session } from '../session';
import { Watch } from '../watch';
import type { Skills } from '../skills/skills';
import { type Affected, affects } from './body-cache';
import type { Decodings } from './decodings';
import { timed, type TraceEvent } from '../../base/trace-event';

/** News of a resource: it was read, the server said that it changed, or the server no longer has it. */
export type ResourceEvent =
  | { readonly type: 'read'; readonly ref: ResourceRef; readonly content: ValidatedContent }
  | { readonly type: 'announced' | 'missing'; readonly ref: ResourceRef };

export interface ReadOptions extends Intent {
  /** Ask the server, whatever the cache holds. */
  readonly refresh?: boolean;
  /** Puts the server's questions to the user. A read in the background has none. */
  readonly ask?: Ask | undefined;
  /** One of the many reads of a search. Kept as versions, those would push out the ones that the user has seen. */
  readonly isUnseen?: boolean;
  /** The user, the API or an approved set named this very URI. A call can cost money, so no lookup runs without it. */
  readonly mayRunLookup: boolean;
}

interface PendingRead {
  readonly uri: string;
  readonly mayAsk: boolean;
  readonly isNamed: boolean;
  isUnseen: boolean;
}

/** Only for the trace of a read: a search makes thousands. What goes to a model is estimated with care. */
const BYTES_PER_TOKEN = 4;
const NOT_YET = { firstMs: 250, longestMs: 4000 };

type Outcome = Extract<ReadReply, { type: 'contents' }> & { readonly wasAsked: boolean };

/** A round that asks nothing means "not yet". Each pause is longer than the last, until the timeout is used up. */
async function pauseSince(waitingSince: number, timeoutMs: number, signal: AbortSignal): Promise<void> {
  const waitedMs = Date.now() - waitingSince;
  if (waitedMs >= timeoutMs) {
    const message = `The server did not have the resource ready within ${timeoutMs / 1000} s.`;
    throw new Failure('timeout', message, { needs: 'longer-timeout' });
  }
  await sleep(Math.min(NOT_YET.firstMs + waitedMs, NOT_YET.longestMs, timeoutMs - waitedMs), undefined, { signal });
}

/** One read, through as many rounds of questions as the server wants. Without `ask`, a question is a failure. */
async function readInRounds(
  connection: Connection,
  { ask, ...request }: Omit<ReadRequest, 'round'>,
  { record, timeoutMs }: Pick<Session, 'record' | 'timeoutMs'>,
): Promise<Outcome> {
  const { uri, signal } = request;
  const answered: Answer[] = [];
  const askAndNote: Ask | undefined =
    ask &&
    (async (question, cancel) => {
      const answer = await ask(question, cancel);
      if (question.mode !== 'run') answered.push(answer);
      return answer;
    });
  const wasDismissed = (): boolean => answered.some(({ action }) => action === 'cancel');
  let round: ReadRequest['round'];
  let rounds = 0;
  let waitingSince = Date.now();
  for (;;) {
    const reply = await connection.read({ ...request, round, ask: askAndNote }).catch((error: unknown) => {
      throw wasDismissed() ? cancelled() : error;
    });
    if (wasDismissed()) throw cancelled();
    if (reply.type === 'contents') {
      const wasAsked = answered.length > 0;
      return { ...reply, ttlMs: wasAsked || round ? 0 : reply.ttlMs, wasAsked };
    }
    record({ method: 'resources/read', uri, verdict: ['input-required'] });
    if (Object.keys(reply.questions).length === 0) {
      await pauseSince(waitingSince, timeoutMs, signal);
      round = { answers: {}, state: reply.state };
      continue;
    }
    if (rounds === LIMITS.inputRounds) {
      throw new Failure('upstream', `The server asked for input more than ${rounds} times in one read.`);
    }
    const answers: [string, Answer][] = [];
    for (const [key, question] of Object.entries(reply.questions)) {
      if (!askAndNote) throw new Failure('denied', 'The server asks a question first.', { needs: 'answer' });
      answers.push([key, await askAndNote(question, signal)]);
      if (wasDismissed()) throw cancelled();
    }
    rounds++;
    // The user's time is not the server's.
    waitingSince = Date.now();
    round = { answers: Object.fromEntries(answers), state: reply.state };
  }
}

function summary({ items, findings, size }: ValidatedContent): Partial<TraceEvent> {
  const codes = [...findings, ...items.flatMap((item) => item.findings)].map(({ code }) => code);
  const textBytes = items.reduce((sum, item) => sum + (item.kind === 'text' ? item.size : 0), 0);
  const tokens = Math.ceil(textBytes / BYTES_PER_TOKEN);
  return { verdict: [...new Set([...items.map(({ kind }) => kind), ...codes])], bytes: size, tokens };
}

/** Reads from one server: it tries the cache, shares requests in flight, passes on questions and validates the reply. */
export class Reader {
  /** The reads that others may join, and whose results may be cached. A `Map` would keep their bodies for long after. */
  #pending: readonly { readonly read: PendingRead; readonly work: SharedWork<ValidatedContent> }[] = [];
  readonly #events = new Emitter<ResourceEvent>();
  readonly onResourceEvent = this.#events.event;

  constructor(
    private readonly session: Session,
    private readonly lists: Lists,
    private readonly cache: () => ServerCache,
    private readonly decodings: Decodings,
    private readonly skills: Skills,
  ) {
    // Nobody hears of changes between two connections.
    session.onDidChange(() => {
      if (session.state !== 'connected' && session.state !== 'connecting') this.#expire(() => true);
      else if (session.state === 'connecting') cache().bodies.expire(() => true);
    });
    lists.onDidAnnounce(({ uri, isFolder }) => this.#expire(isFolder ? (other) => other.startsWith(uri) : uri));
  }

  read(uri: string, options: ReadOptions): Promise<ValidatedContent> {
    const { refresh, ask, signal, isUnseen = false, mayRunLookup: isNamed } = options;
    if (isLookup(uri) && !isNamed) {
      return Promise.reject(new Failure('denied', 'This is a lookup, which runs only when the user starts it.'));
    }
    const recorded = (cache: TraceEvent['cache'], work: () => Promise<ValidatedContent>): Promise<ValidatedContent> =>
      timed(this.session.record, { method: 'resources/read', uri, cache }, work, summary);
    if (refresh) this.#expire(uri);
    const cached = this.cache().bodies.fresh(uri);
    if (cached && !isUnseen) this.cache().bodies.keepVersion(cached);
    if (cached) return recorded('hit', () => Promise.resolve(cached));

    const mayAsk = ask !== undefined;
    for (const { read: other, work } of this.#pending) {
      if (other.uri !== uri || other.mayAsk !== mayAsk || other.isNamed !== isNamed || work.isCancelled) continue;
      other.isUnseen &&= isUnseen;
      return recorded('joined', () => work.join(signal));
    }
    const pending = { uri, mayAsk, isNamed, isUnseen };
    const work = new SharedWork((cancel) => this.#fetch(pending, { ...options, signal: cancel }));
    this.#pending = [...this.#pending, { read: pending, work }];
    return recorded(refresh ? 'bypassed' : 'miss', () => work.join(signal));
  }

  /** Subscribes to a resource. The cached copy is gone by the time that `onUpdate` is called. */
  watch(uri: string, { onUpdate, onLiveness }: { onUpdate: () => void; onLiveness: () => void }): Watch {
    const server = this.session.server.key;
    const updated = (changed: string): void => {
      this.#expire((other) => other === uri || changed.startsWith(other) || other.startsWith(changed));
      this.#events.fire({ type: 'announced', ref: { server, uri } });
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

  async #fetch(pending: PendingRead, options: ReadOptions & { signal: AbortSignal }): Promise<ValidatedContent> {
    const { session } = this;
    const { uri, isNamed } = pending;
    const ref = { server: session.server.key, uri };
    try {
      return await session.use(options, async (connection) => {
        const cache = this.cache();
        const { signal, ask, refresh } = options;
        const held = cache.bodies.held(uri);
        const request = { uri, signal, ask, refresh, isNamed, heldStamp: held?.origin.stamp };
        const read = (): Promise<Outcome> => readInRounds(connection, request, session);
        const outcome = await (isLookup(uri) ? session.messages.keepingFailure(read) : read());
        const { items, ttlMs, wasAsked, tool, stamp } = outcome;
        const entry = outcome.entry ? maskedEntry(outcome.entry, session.secrets) : await this.lists.entryOf(uri);
        const origin: Origin = { ref, entry, readAt: Date.now(), way: wasAsked ? 'answered' : 'read', tool, stamp };
        const isUnchanged = held && stamp !== undefined && stamp === held.origin.stamp;
        const content = isUnchanged ? held.readAgain(origin) : await this.#checked(items, origin, signal);
        if (cache.isDiscarded) throw cancelled('The credentials changed during the read.');
        const isCurrent = this.#pending.some(({ read }) => read === pending);
        cache.bodies.remember(content, isCurrent ? (ttlMs ?? 0) : 0, isCurrent && this.lists.followsContent(uri));
        if (!pending.isUnseen) cache.bodies.keepVersion(content);
        if (!wasAsked) this.#events.fire({ type: 'read', ref, content });
        return content;
      });
    } catch (error) {
      if (!isFailure(error, 'cancelled')) session.log(`Could not read ${session.maskUri(uri)}. ${messageOf(error)}`);
      if (isFailure(error, 'not-found')) this.#events.fire({ type: 'missing', ref });
      throw error;
    } finally {
      this.#pending = this.#pending.filter(({ read }) => read !== pending);
    }
  }

  async #checked(items: readonly RawItem[], origin: Origin, signal: AbortSignal): Promise<ValidatedContent> {
    const checked = await ValidatedContent.from(items, origin);
    const mismatches = await this.skills.verify(origin.ref.uri, checked.items, { interactive: false, signal });
    return this.decodings.apply(checked.withFindings(mismatches));
  }

  #expire(affected: Affected): void {
    this.cache().bodies.expire(affected);
    this.#pending = this.#pending.filter(({ read }) => !affects(affected, read.uri));
  }
}
