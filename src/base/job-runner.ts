import { fork } from 'node:child_process';
import { type EventEmitter, once } from 'node:events';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import pLimit, { type LimitFunction } from 'p-limit';
import { cancelled, Failure, toFailure } from './failure';
import type { JobOutput, JobReply, JobRequest, Jobs, RunJob } from './jobs';
import { anySignal } from './signals';

const IDLE_MS = 15_000;
const DOCUMENTS_AT_ONCE = 3;
const DEADLINES: Readonly<Record<keyof Jobs, readonly [seconds: number, advice: string]>> = {
  findSecrets: [10, 'The scan for secrets was stopped.'],
  findLines: [5, 'Try a simpler expression.'],
  findMatches: [5, 'Try a simpler expression.'],
  gunzip: [10, 'Save the file and unpack it yourself.'],
  // The advice depends on the format.
  readDocument: [30, ''],
  sections: [10, 'Choose a range of lines instead.'],
  difference: [10, 'The versions differ too much. Attach each instead.'],
};

/** A thread or a process that answers each request with one message. */
interface Helper {
  readonly events: EventEmitter;
  post(request: JobRequest): void;
  end(): void;
}

function startThread(script: string): Helper {
  const worker = new Worker(script, { resourceLimits: { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 12 } });
  return { events: worker, post: (request) => worker.postMessage(request), end: () => void worker.terminate() };
}

function startProcess(script: string): Helper {
  const child = fork(join(dirname(script), 'reader-process.js'), [script], {
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    execArgv: [],
    serialization: 'advanced',
    // pdf.js warns there that it cannot draw, which nobody asks of it.
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  return { events: child, post: (request) => child.send(request), end: () => child.kill('SIGKILL') };
}

/** Gives each job a helper to itself. Helpers exist only while there is work. */
class Pool {
  readonly #queue: LimitFunction;
  /** Those that are idle have the timer that will end them. */
  readonly #helpers = new Map<Helper, NodeJS.Timeout | undefined>();

  constructor(
    size: number,
    private readonly start: () => Helper,
  ) {
    this.#queue = pLimit(size);
  }

  run(request: JobRequest, signal: AbortSignal | undefined): Promise<unknown> {
    return this.#queue(() => this.#run(request, signal));
  }

  dispose(): void {
    for (const helper of this.#helpers.keys()) this.#end(helper);
  }

  #end(helper: Helper): void {
    clearTimeout(this.#helpers.get(helper));
    if (this.#helpers.delete(helper)) helper.end();
  }

  #take(): Helper {
    const [idle, timer] = [...this.#helpers].find(([, each]) => each) ?? [];
    clearTimeout(timer);
    const helper = idle ?? this.start();
    if (!idle) {
      helper.events.on('error', () => this.#end(helper));
      helper.events.on('exit', () => helper.events.emit('error', new Error('The work ended unexpectedly. Try again.')));
    }
    this.#helpers.set(helper, undefined);
    return helper;
  }

  async #run(request: JobRequest, signal: AbortSignal | undefined): Promise<unknown> {
    if (signal?.aborted) throw cancelled();
    const [seconds, advice] = DEADLINES[request.name];
    using stop = anySignal(signal);
    const deadline = setTimeout(stop.abort, seconds * 1000);
    const helper = this.#take();
    let reply: JobReply;
    try {
      helper.post(request);
      [reply] = (await once(helper.events, 'message', { signal: stop.signal })) as [JobReply];
    } catch (error) {
      this.#end(helper);
      const isLate = stop.signal.aborted && !signal?.aborted;
      throw isLate ? new Failure('timeout', `That took more than ${seconds} s. ${advice}`.trim()) : toFailure(error);
    } finally {
      clearTimeout(deadline);
    }
    if ('exceeded' in reply) {
      this.#end(helper);
      throw new Failure('too-large', `That took more than ${reply.exceeded} of memory. ${advice}`.trim());
    }
    this.#helpers.set(helper, setTimeout(() => this.#end(helper), IDLE_MS).unref());
    if ('output' in reply) return reply.output;
    // A decoder throws for damaged bytes. Any other job takes every text, so its exception is a fault of ours.
    const isDecoder = request.name === 'readDocument' || request.name === 'gunzip';
    throw new Failure(isDecoder ? 'invalid-encoding' : 'unavailable', reply.error);
  }
}

/** Runs short jobs in a thread, and reads documents in processes of their own, so that none holds up other work. */
export class JobRunner {
  readonly #thread: Pool;
  readonly #readers: Pool;

  constructor(script: string) {
    this.#thread = new Pool(1, () => startThread(script));
    this.#readers = new Pool(DOCUMENTS_AT_ONCE, () => startProcess(script));
  }

  readonly run: RunJob = (name, input, signal) => {
    const pool = name === 'readDocument' ? this.#readers : this.#thread;
    return pool.run({ name, input }, signal) as Promise<JobOutput<typeof name>>;
  };

  dispose(): void {
    this.#thread.dispose();
    this.#readers.dispose();
  }
}
