import { parentPort } from 'node:worker_threads';
import { LIMITS } from '../core/model/limits';
import { PassageIndex } from '../core/passages/passage-index';
import type { IndexRequest } from './index-messages';

const index = new PassageIndex(LIMITS.passageIndexBytes);

parentPort?.on('message', ({ method, args }: IndexRequest) => {
  const call = index[method].bind(index) as (...given: readonly unknown[]) => unknown;
  parentPort?.postMessage(call(...args));
});
