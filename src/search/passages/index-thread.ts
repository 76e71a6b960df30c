import { parentPort, workerData } from 'node:worker_threads';
import { PassageIndex } from './passage-index';
import type { IndexRequest } from './index-client';

const index = new PassageIndex(workerData as number);

function answer({ method, args }: IndexRequest): unknown {
  const call = index[method].bind(index) as (...given: readonly unknown[]) => unknown;
  return call(...args);
}

parentPort?.on('message', (requests: readonly IndexRequest[]) => parentPort?.postMessage(requests.map(answer)));
