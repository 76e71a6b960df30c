import { Worker } from 'node:worker_threads';
import { type Deferred, deferred } from '../../base/signals';
import { Emitter } from '../../base/emitter';
import { cancelled, Failure, messageOf } from '../../base/failure';
import type { PassageIndex } from './passage-index';

/** Most of what indexing allocates is garbage at once. Left alone, the room for that would grow to 100 MB. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 12 };

type IndexMethods = Omit<PassageIndex, 'bytes'>;

/** The thread takes a list of these, and answers with the list of their results. */
export interface IndexRequest {
  readonly method: keyof IndexMethods;
  readonly args: readonly unknown[];
}

/** The index of passages, in a thread of its own: the worker for jobs is ended when it is idle or late. */
export class IndexClient {
  readonly #emptied = new Emitter();
  /** The thread has ended, and all that was put is gone. */
  readonly onDidEmpty = this.#emptied.event;
  readonly #waiting: Deferred<unknown>[] = [];
  readonly #unsent: IndexRequest[] = [];
  #worker: Worker | undefined;

  constructor(
    private readonly script: string,
    readonly mostBytes: number,
  ) {}

  get isRunning(): boolean {
    return this.#worker !== undefined;
  }

  /** Starting takes a while, which can pass during the first reads. */
  start(): Worker {
    if (this.#worker) return this.#worker;
    const worker = new Worker(this.script, { resourceLimits: RESOURCE_LIMITS, workerData: this.mostBytes });
    worker.on('message', (results: readonly unknown[]) => {
      if (this.#worker === worker) for (const result of results) this.#waiting.shift()?.resolve(result);
    });
    worker.on('error', (error) => {
      if (this.#worker === worker) this.#end(new Failure('unavailable', `The index failed: ${messageOf(error)}`));
    });
    this.#worker = worker;
    return worker;
  }

  call<Method extends keyof IndexMethods>(
    method: Method,
    ...args: Parameters<IndexMethods[Method]>
  ): Promise<ReturnType<IndexMethods[Method]>> {
    this.start();
    // The calls of one turn go in one message, which wakes the thread once.
    if (this.#unsent.push({ method, args }) === 1)
      setImmediate(() => this.#worker?.postMessage(this.#unsent.splice(0)));
    const result = deferred<unknown>();
    this.#waiting.push(result);
    return result.promise as Promise<ReturnType<IndexMethods[Method]>>;
  }

  /** The next call starts an empty one. */
  dispose(): void {
    this.#end(cancelled());
  }

  #end(failure: Failure): void {
    void this.#worker?.terminate();
    this.#worker = undefined;
    this.#unsent.length = 0;
    for (const { reject } of this.#waiting.splice(0)) reject(failure);
    this.#emptied.fire();
  }
}
