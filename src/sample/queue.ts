import type { ReadResourceResult, Resource } from '@modelcontextprotocol/server';
import { JSON_TYPE, jsonContents } from './json-contents';

export const QUEUE: Resource = {
  uri: 'status://order-queue.json',
  name: 'order-queue.json',
  title: 'Order queue',
  description: 'Changes every few seconds, and announces it.',
  mimeType: JSON_TYPE,
};

const CHANGE_EVERY_MS = 3000;
const BACKLOG_FROM = 60;

/** An invented backlog that swells and drains. */
export class OrderQueue {
  #step = 0;
  #measuredAt = new Date();

  /** Returns the function that stops it. */
  start(onChange: () => void): () => void {
    const timer = setInterval(() => {
      this.#step++;
      this.#measuredAt = new Date();
      onChange();
    }, CHANGE_EVERY_MS).unref();
    return () => clearInterval(timer);
  }

  read(): ReadResourceResult {
    const waiting = Math.round(42 + 30 * Math.sin(this.#step / 3));
    const status = {
      queue: 'orders',
      state: waiting < BACKLOG_FROM ? 'healthy' : 'backlog',
      waiting,
      workers: waiting < BACKLOG_FROM ? 4 : 6,
      packedToday: 1280 + 7 * this.#step,
      measuredAt: this.#measuredAt.toISOString(),
    };
    return { contents: jsonContents(QUEUE.uri, status), ttlMs: 0, cacheScope: 'public' };
  }
}
