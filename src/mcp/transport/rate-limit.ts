import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectOptions } from '../../base/connection';
import { discard } from './body';
import type { Endpoint } from './endpoint';
import { retryAfterMs } from './http-failures';

const SHORTEST_WAIT_MS = 250;
/** For a server that does not say how long to wait. */
const GUESSED_WAITS_MS = [500, 1000, 2000];

/**
 * Sends a request again after HTTP 429, unless the wait would outlast the request timeout. The other requests wait
 * too, so that a batch of reads does not use up the next allowance at once.
 */
export function waitingOutRateLimits(endpoint: Endpoint, { limits }: Pick<ConnectOptions, 'limits'>): Endpoint {
  let resumeAt = 0;
  return {
    ...endpoint,
    async request(url, request) {
      const giveUpAt = Date.now() + limits().timeoutMs;
      for (let refusals = 0; ; refusals++) {
        if (resumeAt > Date.now()) await sleep(resumeAt - Date.now(), undefined, { signal: request.signal });
        const response = await endpoint.request(url, request);
        // A refused stream holds up nothing else, and whoever wants it asks again.
        if (response.status !== 429 || request.method !== 'POST') return response;
        const waitMs = retryAfterMs(response) ?? GUESSED_WAITS_MS[refusals] ?? Infinity;
        const retryAt = Date.now() + Math.max(waitMs, SHORTEST_WAIT_MS);
        if (retryAt >= giveUpAt) return response;
        discard(response);
        resumeAt = Math.max(resumeAt, retryAt);
      }
    },
  };
}
