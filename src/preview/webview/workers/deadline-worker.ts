import type { Colour } from '../../runs';
import { VIEW_LIMITS } from '../../view-limits';
import { assetUrl } from '../host';
import type { Code } from './highlight';

const scripts = new Map<string, Promise<string>>();

async function fetchScript(name: string): Promise<string> {
  const response = await fetch(assetUrl(name));
  if (!response.ok) throw new Error(`Could not load ${name}.`);
  return URL.createObjectURL(new Blob([await response.text()], { type: 'text/javascript' }));
}

/** A webview can start a worker only from a blob. */
export async function startWorker(name: string, options?: WorkerOptions): Promise<Worker> {
  const script = scripts.get(name) ?? fetchScript(name);
  scripts.set(name, script);
  return new Worker(await script, options);
}

/** Runs one job in a worker of its own, which ends with the answer, at the deadline, or when nobody wants it. */
export async function runInWorker<Result>(name: string, job: unknown, signal: AbortSignal): Promise<Result> {
  const worker = await startWorker(name);
  const over = AbortSignal.any([signal, AbortSignal.timeout(VIEW_LIMITS.workerDeadlineMs)]);
  try {
    signal.throwIfAborted();
    return await new Promise((resolve, reject) => {
      over.onabort = () => reject(new Error(`It took more than ${VIEW_LIMITS.workerDeadlineMs / 1000} s to render.`));
      worker.onerror = (event) => {
        event.preventDefault();
        reject(new Error('It could not be rendered.'));
      };
      worker.onmessage = ({ data }: MessageEvent<Result>) => resolve(data);
      worker.postMessage(job);
    });
  } finally {
    over.onabort = null;
    worker.terminate();
  }
}

/** Colours for each piece of code. None where the highlighter fails or runs out of time: plain text will do. */
export function colour(code: readonly Code[], signal: AbortSignal): Promise<Colour[][]> {
  return runInWorker<Colour[][]>('highlight.js', code, signal).catch(() => []);
}
