import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { cancelled, Failure, toFailure } from './failure';
import type { JobOutput, Jobs, RunJob } from './jobs';
import type { JobReply, JobRequest } from './job-messages';

const IDLE_MS = 15_000;
/** Its output is not passed on: pdf.js warns there that it cannot draw, which nobody asks of it. */
const WORKER_OPTIONS = { stdout: true, stderr: true, resourceLimits: { maxOldGenerationSizeMb: 1024 } };
const DEADLINES: Readonly<Record<keyof Jobs, readonly [seconds: number, advice: string]>> = {
  findSecrets: [10, 'The scan for secrets was stopped.'],
  findLines: [5, 'Try a simpler expression.'],
  findSpans: [5, 'Try a simpler expression.'],
  findInCells: [5, 'Try a simpler expression.'],
  gunzip: [10, 'Save the file and unpack it yourself.'],
  readWord: [30, 'Save the document and open it in a word processor.'],
  readWorkbook: [30, 'Save the workbook and export the sheet that you need.'],
  readNotebook: [10, 'Save the notebook and clear its outputs.'],
  pdfText: [30, 'Save the PDF and extract the pages that you need.'],
  markdownSections: [10, 'Choose a range of lines instead.'],
  difference: [10, 'The versions differ too much. Attach each instead.'],
};

/** Runs jobs one at a time in a worker thread, which exists only while there is work. */
export class JobRunner {
  readonly #queue = pLimit(1);
  #worker: Worker | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly script: string) {}

  readonly run: RunJob = (name, input, signal) =>
    this.#queue(() => this.#run({ name, input }, signal)) as Promise<JobOutput<typeof name>>;

  dispose(): void {
    clearTimeout(this.#idleTimer);
    void this.#worker?.terminate();
    this.#worker = undefined;
  }

  async #run(request: JobRequest, signal: AbortSignal | undefined): Promise<unknown> {
    if (signal?.aborted) throw cancelled();
    clearTimeout(this.#idleTimer);
    const [seconds, advice] = DEADLINES[request.name];
    const deadline = AbortSignal.timeout(seconds * 1000);
    this.#worker ??= new Worker(this.script, WORKER_OPTIONS);
    this.#worker.postMessage(request);
    let reply: JobReply;
    try {
      const stop = AbortSignal.any(signal ? [signal, deadline] : [deadline]);
      [reply] = (await once(this.#worker, 'message', { signal: stop })) as [JobReply];
    } catch (error) {
      this.dispose();
      throw deadline.aborted ? new Failure('timeout', `That took more than ${seconds} s. ${advice}`) : toFailure(error);
    }
    this.#idleTimer = setTimeout(() => this.dispose(), IDLE_MS).unref();
    if ('error' in reply) throw new Failure('invalid-encoding', reply.error);
    return reply.output;
  }
}
