import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection, ReadRequest } from '../model/connection';
import { cancelled, Failure } from '../model/failure';
import { LIMITS } from '../model/limits';
import type { Answer, Ask } from '../model/question';
import type { RawItem } from '../model/resource';
import type { Recorder } from '../trace/trace';

/** A round that asks nothing means "not yet". */
const NOT_YET_MS = 250;

export interface Outcome {
  readonly items: readonly RawItem[];
  readonly ttlMs: number;
  readonly wasAsked: boolean;
}

/** One read, through as many rounds of questions as the server wants. Without `ask`, a question is a failure. */
export async function readInRounds(
  connection: Connection,
  { uri, signal, ask }: Omit<ReadRequest, 'round'>,
  record: Recorder,
): Promise<Outcome> {
  const answered: Answer[] = [];
  const askAndNote: Ask | undefined =
    ask &&
    (async (question, cancel) => {
      const answer = await ask(question, cancel);
      answered.push(answer);
      return answer;
    });
  const wasDismissed = (): boolean => answered.some(({ action }) => action === 'cancel');
  let round: ReadRequest['round'];
  for (let rounds = 0; ; rounds++) {
    const reply = await connection.read({ uri, signal, round, ask: askAndNote }).catch((error: unknown) => {
      throw wasDismissed() ? cancelled() : error;
    });
    if (wasDismissed()) throw cancelled();
    if (reply.type === 'contents') {
      const wasAsked = answered.length > 0;
      return { items: reply.items, ttlMs: wasAsked || round ? 0 : reply.ttlMs, wasAsked };
    }
    record({ method: 'resources/read', uri, verdict: ['input-required'] });
    if (rounds === LIMITS.inputRounds) {
      throw new Failure('upstream', `The server asked for input more than ${rounds} times in one read.`);
    }
    const answers: [string, Answer][] = [];
    for (const [key, question] of Object.entries(reply.questions)) {
      if (!askAndNote) {
        throw new Failure('denied', 'The server asks a question first. Open the resource to answer it.', {
          needs: 'answer',
        });
      }
      answers.push([key, await askAndNote(question, signal)]);
      if (wasDismissed()) throw cancelled();
    }
    if (answers.length === 0) await sleep(NOT_YET_MS, undefined, { signal });
    round = { answers: Object.fromEntries(answers), state: reply.state };
  }
}
