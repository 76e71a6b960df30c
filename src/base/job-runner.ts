import { fork } from 'node:child_process';
import type { EventEmitter } from 'node:events';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { cancelled, Failure, toFailure } from './failure';
import type { JobOutput, JobReply, JobRequest, Jobs, RunJob } from './jobs';
import { onAbort } from './signals';

const IDLE_SECONDS = 15;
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

/** A thread or a process that answers each request with one message, in their order. */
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

interface Job {
  readonly request: JobRequest;
  readonly signal: AbortSignal | undefined;
  readonly resolve: (output: unknown) => void;
  readonly reject: (failure: Failure) => void;
}

/** The jobs of one helper, which exists only while there is work. It gets each at once, so it never waits for the next. */
class Lane {
  /** The first is being worked on. */
  readonly #jobs: Job[] = [];
  #helper: Helper | undefined;
  /** Ends the helper: at the deadline of the first job, or when it has been idle. */
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly start: () => Helper) {}

  get isIdle(): boolean {
    return this.#jobs.length === 0;
  }

  run(request: JobRequest, signal: AbortSignal | undefined): Promise<unknown> {
    if (signal?.aborted) return Promise.reject(cancelled());
    const listener = onAbort(signal, () => this.#jobs[0]?.signal?.aborted && this.#fail(cancelled()));
    const output = new Promise((resolve, reject) => this.#post({ request, signal, resolve, reject }));
    return output.finally(() => listener[Symbol.dispose]());
  }

  /** Fails all jobs. The next starts a new helper. */
  dispose(): void {
    for (const { reject } of this.#jobs.splice(0)) reject(cancelled());
    this.#fail(cancelled());
  }

  #post(job: Job): void {
    if (this.#jobs.push(job) === 1) this.#watch();
    this.#helper ??= this.#started();
    this.#helper.post(job.request);
  }

  #started(): Helper {
    const helper = this.start();
    const isOurs = (): boolean => this.#helper === helper;
    helper.events.on('message', (reply: JobReply) => isOurs() && this.#hear(reply));
    helper.events.on('error', (error) => isOurs() && this.#fail(toFailure(error)));
    helper.events.on('exit', () => helper.events.emit('error', new Error('The work ended unexpectedly. Try again.')));
    return helper;
  }

  #watch(): void {
    const [job] = this.#jobs;
    const [seconds, advice] = job ? DEADLINES[job.request.name] : [IDLE_SECONDS, ''];
    const isLate = (): void => this.#fail(new Failure('timeout', `That took more than ${seconds} s. ${advice}`.trim()));
    clearTimeout(this.#timer);
    this.#timer = setTimeout(isLate, seconds * 1000).unref();
    if (job?.signal?.aborted) this.#fail(cancelled());
  }

  #hear(reply: JobReply): void {
    if ('exceeded' in reply) {
      this.#fail(new Failure('too-large', `That took more than ${reply.exceeded} of memory.`));
      return;
    }
    const job = this.#jobs.shift();
    // A decoder throws for damaged bytes. Any other job takes every text, so its exception is a fault of ours.
    const isDecoder = job?.request.name === 'readDocument' || job?.request.name === 'gunzip';
    if ('output' in reply) job?.resolve(reply.output);
    else job?.reject(new Failure(isDecoder ? 'invalid-encoding' : 'unavailable', reply.error));
    this.#watch();
  }

  /** Ends the helper, and with it the first job. The others go to a new one. */
  #fail(failure: Failure): void {
    clearTimeout(this.#timer);
    this.#helper?.end();
    this.#helper = undefined;
    const [first, ...others] = this.#jobs.splice(0);
    first?.reject(failure);
    for (const job of others) {
      if (job.signal?.aborted) job.reject(cancelled());
      else this.#post(job);
    }
  }
}

/** Runs short jobs in a thread, and reads documents in processes of their own, so that none holds up other work. */
export class JobRunner {
  readonly #thread: Lane;
  readonly #readers: readonly Lane[];
  readonly #documents = pLimit(DOCUMENTS_AT_ONCE);

  constructor(script: string) {
    this.#thread = new Lane(() => startThread(script));
    this.#readers = Array.from({ length: DOCUMENTS_AT_ONCE }, () => new Lane(() => startProcess(script)));
  }

  readonly run: RunJob = (name, input, signal) => {
    const runIn = (lane: Lane | undefined): Promise<unknown> | undefined => lane?.run({ name, input }, signal);
    const read = (): Promise<unknown> | undefined => runIn(this.#readers.find(({ isIdle }) => isIdle));
    return (name === 'readDocument' ? this.#documents(read) : runIn(this.#thread)) as Promise<JobOutput<typeof name>>;
  };

  dispose(): void {
    for (const lane of [this.#thread, ...this.#readers]) lane.dispose();
  }
}
