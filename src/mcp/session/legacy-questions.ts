import { ProtocolError } from '@modelcontextprotocol/client';
import type { ReadRequest } from '../../core/model/connection';
import { cancelled, Failure, toFailure } from '../../core/model/failure';
import type { Answer, Ask } from '../../core/model/question';
import { anySignal, untilAborted } from '../async';
import { parseQuestion } from '../wire/questions';
import type { Deadline } from './deadline';
import { ERROR_CODES } from './failures';
import type { Call, Session } from './session';

interface Read {
  readonly ask: Ask | undefined;
  readonly deadline: Deadline;
  readonly finished: AbortController;
  asked: boolean;
  asking: boolean;
}

interface Outcome {
  readonly result: Record<string, unknown>;
  readonly asked: boolean;
}

const AMBIGUOUS = new Failure('upstream', 'The server asked a question without saying for which read. Try again.');

/**
 * Before 2026-07-28 a question is a request of the server's, and names no read. When it could be for several, it is
 * dismissed and those reads run again one by one, so that a background read never raises a question.
 */
export class LegacyQuestions {
  readonly #reads = new Set<Read>();
  #reruns: Promise<unknown> = Promise.resolve();

  constructor(private readonly session: Session) {
    // The handler for the method itself would refuse a whole form for one sloppy field.
    session.client.fallbackRequestHandler = async ({ method, params }, context) => {
      if (method === 'elicitation/create') return { ...(await this.#answer(params, context.mcpReq.signal)) };
      throw new ProtocolError(ERROR_CODES.methodNotFound, 'Method not found');
    };
  }

  async read(call: Call, request: ReadRequest): Promise<Outcome> {
    const after = (turn: Promise<unknown>): Promise<Outcome> =>
      untilAborted(turn, request.signal).then(
        () => this.#run(call, request),
        () => Promise.reject(cancelled()),
      );
    return after(this.#reruns).catch((error: unknown) => {
      if (error !== AMBIGUOUS) throw error;
      const rerun = after(this.#reruns);
      this.#reruns = Promise.allSettled([this.#reruns, rerun]).then(() => undefined);
      return rerun;
    });
  }

  async #run(call: Call, { ask, signal }: ReadRequest): Promise<Outcome> {
    using deadline = this.session.deadline(signal);
    const read = { ask, deadline, finished: new AbortController(), asked: false, asking: false };
    this.#reads.add(read);
    try {
      // Many servers ask on the notification stream, which may have dropped since the last read.
      this.session.link.channel.openNotifications?.().catch(() => undefined);
      return { result: await this.session.requestWithin(deadline, call), asked: read.asked };
    } finally {
      this.#reads.delete(read);
      read.finished.abort();
    }
  }

  async #answer(params: unknown, withdrawn: AbortSignal): Promise<Answer> {
    const candidates = [...this.#reads].filter(({ asking }) => !asking);
    const [read] = candidates;
    if (!read || candidates.length > 1) {
      for (const { deadline } of candidates) deadline.abort(AMBIGUOUS);
      return { action: 'cancel' };
    }
    read.asked = read.asking = true;
    try {
      if (!read.ask) throw new Failure('denied', 'The server has a question. Open the resource.', { needs: 'answer' });
      using abort = anySignal(read.finished.signal, withdrawn);
      const answer = await read.deadline.suspendedFor(read.ask(parseQuestion(params), abort.signal));
      if (answer.action === 'cancel' && !withdrawn.aborted) throw cancelled();
      return answer;
    } catch (error) {
      if (!withdrawn.aborted) read.deadline.abort(toFailure(error));
      return { action: 'cancel' };
    } finally {
      read.asking = false;
    }
  }
}
