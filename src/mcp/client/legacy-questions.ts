import { setTimeout as sleep } from 'node:timers/promises';
import type { AskableRequest } from '../../base/connection';
import { cancelled, Failure, isFailure, toFailure } from '../../base/failure';
import type { Answer, Ask } from '../../base/question';
import { anySignal, type Deadline, deferred, unlessAborted } from '../../base/signals';
import type { Fields } from '../wire/messages';
import { parseQuestion } from '../wire/questions';
import type { Call, Requester } from './requester';

const STREAM_PATIENCE_MS = 300;

interface Read {
  readonly ask: Ask | undefined;
  readonly deadline: Deadline;
  readonly finished: Promise<void>;
  /** `unsure`: a question that may have been its own was dismissed, so its reply is worthless. */
  question: 'none' | 'open' | 'answered' | 'unsure';
}

/**
 * Before 2026-07-28 a question is a request of the server's, and names no read. When it could be for several, it is
 * dismissed and those reads run again one by one, so that a background read never raises a question.
 */
export class LegacyQuestions {
  readonly #reads = new Set<Read>();
  /** What any read has to wait for, so that those that run again run alone. */
  #queue: Promise<unknown> | undefined;

  constructor(private readonly requester: Requester) {
    requester.link.onQuestion = (params, withdrawn) => this.#answer(params, withdrawn);
    void this.#listen();
  }

  /** A result that a question may have shaped is not to be cached. */
  async read(call: Call, request: AskableRequest): Promise<Fields> {
    const first = await this.#run(call, request);
    if (first) return first;
    const rerun = this.#run(call, request);
    this.#enqueue(rerun);
    const second = await rerun;
    if (second) return second;
    throw new Failure('upstream', 'The server asked a question without saying for which read. Try again.');
  }

  /** Over HTTP, many servers ask on the notification stream, and the question is lost unless that is open. */
  async #listen(): Promise<void> {
    // Without the stream a read still works, unless the server asks there.
    const opening = this.requester.link.channel.openNotifications?.().catch(() => undefined);
    if (opening) await Promise.race([opening, sleep(STREAM_PATIENCE_MS, undefined, { ref: false })]);
  }

  #enqueue(work: Promise<unknown>): void {
    const queue = Promise.allSettled([this.#queue, work]).then(() => {
      if (this.#queue === queue) this.#queue = undefined;
    });
    this.#queue = queue;
  }

  /** Undefined when the read has to run again. */
  async #run(call: Call, { ask, signal }: AskableRequest): Promise<Fields | undefined> {
    if (this.#queue) await unlessAborted(this.#queue, signal);
    using deadline = this.requester.deadline(signal);
    const finished = deferred();
    const read: Read = { ask, deadline, finished: finished.promise, question: 'none' };
    this.#reads.add(read);
    try {
      await this.#listen();
      const result = await this.requester.requestWithin(deadline, call);
      if (read.question === 'unsure') return undefined;
      return read.question === 'none' ? result : { ...result, ttlMs: 0 };
    } catch (error) {
      if (read.question === 'unsure' && isFailure(error) && error.code !== undefined) return undefined;
      throw error;
    } finally {
      this.#reads.delete(read);
      finished.resolve();
    }
  }

  async #answer(params: unknown, withdrawn: AbortSignal): Promise<Answer> {
    const candidates = [...this.#reads].filter(({ question }) => question !== 'open');
    const [read] = candidates;
    if (read && read.question !== 'unsure' && candidates.length === 1) return putToUser(read, params, withdrawn);
    for (const candidate of candidates) {
      candidate.question = 'unsure';
      this.#enqueue(candidate.finished);
    }
    return { action: 'cancel' };
  }
}

async function putToUser(read: Read, params: unknown, withdrawn: AbortSignal): Promise<Answer> {
  using dialog = anySignal(withdrawn);
  void read.finished.then(dialog.abort);
  read.question = 'open';
  try {
    if (!read.ask) throw new Failure('denied', 'The server asks a question first.', { needs: 'answer' });
    const answer = await read.deadline.suspendedFor(read.ask(parseQuestion(params), dialog.signal));
    if (answer.action === 'cancel') throw cancelled();
    return answer;
  } catch (error) {
    if (!withdrawn.aborted) read.deadline.abort(toFailure(error));
    return { action: 'cancel' };
  } finally {
    read.question = 'answered';
  }
}
