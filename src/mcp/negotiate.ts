import type { ConnectOptions } from '../base/connection';
import { cancelled, Failure, toFailure } from '../base/failure';
import { type Era, NotModern, shakeHands } from './client/handshake';
import { Link } from './client/link';
import { McpConnection } from './client/mcp-connection';
import { type DiscoveryCache, openCache } from './stored-fields';
import type { Channel, ChannelHost } from './transport/channel';
import { Refusal, Unreachable } from './transport/http-failures';
import { ERROR_CODES } from './wire/messages';

export interface Route {
  readonly transport: Channel['kind'];
  readonly open: (host: ChannelHost) => Channel;
}

/** Long enough for a package runner to install the server first. */
const START_UP_MS = 120_000;
/** How long `server/discover` may take before `initialize` is sent. A silent server is either old or slow. */
const PROBE_MS = 3000;
const LONG_PROBE_MS = 10_000;

/** Finds the transport and era that a server speaks, beginning with what worked last time. */
export async function negotiate(
  routes: Route[],
  options: ConnectOptions,
  cache = openCache(options),
): Promise<McpConnection> {
  const known = await cache.get();
  const failures: Failure[] = [];
  const usedLast = routes.filter(({ transport }) => transport === known.transport);
  const others = routes.filter(({ transport }) => transport !== known.transport);
  for (const route of [...usedLast, ...others]) {
    try {
      const connection = await detectEra(route, known.era, cache, options);
      const era = connection.link.envelope || connection.link.answeredProbeLate ? 'modern' : 'legacy';
      await remember(cache, { transport: route.transport, era });
      return connection;
    } catch (error) {
      const failure = toFailure(error);
      if (isFinal(failure)) throw failure;
      failures.push(failure);
      if (failure.kind === 'timeout') break;
    }
  }
  const failure = mostTelling(failures);
  throw failure.kind === 'upstream' ? new Failure('unavailable', failure.message, failure) : failure;
}

async function detectEra(
  route: Route,
  known: Era | undefined,
  cache: DiscoveryCache,
  options: ConnectOptions,
): Promise<McpConnection> {
  const { timeoutMs } = options.limits();
  const patience = route.transport === 'stdio' ? Math.max(timeoutMs, START_UP_MS) : timeoutMs;
  const plan = planFor(route, known, patience);
  const failures: Failure[] = [];
  let link: Link | undefined;
  for (const { era, waitMs } of plan) {
    if (options.signal.aborted) break;
    if (link?.failure) await link.end();
    if (!link || link.failure) link = new Link(route.open, options);
    try {
      return new McpConnection(link, await shakeHands(link, era, waitMs, options), options);
    } catch (error) {
      const failure = link.failure ?? toFailure(error);
      options.log(`${era === 'modern' ? 'server/discover' : 'initialize'} over ${route.transport}: ${failure.message}`);
      // A server that was only slow gets the probe again, should it refuse `initialize`.
      if (failure.kind === 'timeout' && waitMs < patience) plan.push({ era, waitMs: patience });
      else failures.unshift(failure);
      if (failure.kind === 'timeout' && waitMs === patience) {
        // A few old servers stop answering after `server/discover`, so the next start skips it.
        await remember(cache, { era: known === 'legacy' ? undefined : 'legacy' });
        break;
      }
      if (isFinal(failure)) break;
    }
  }
  await link?.end();
  throw options.signal.aborted ? cancelled() : mostTelling(failures);
}

function planFor({ transport }: Route, known: Era | undefined, patience: number): { era: Era; waitMs: number }[] {
  const legacy = { era: 'legacy', waitMs: patience } as const;
  if (transport === 'sse') return [legacy];
  if (known === 'legacy') return [legacy, { era: 'modern', waitMs: patience }];
  const expectsAnswer = known === 'modern' || transport === 'http';
  return [{ era: 'modern', waitMs: Math.min(expectsAnswer ? LONG_PROBE_MS : PROBE_MS, patience / 2) }, legacy];
}

/** Whether no other era or transport could fare better. */
function isFinal(failure: Failure): boolean {
  return failure instanceof Unreachable || failure.kind === 'cancelled' || failure.needs === 'sign-in';
}

/** Picks the failure to report. One that only shows a wrong guess of era or transport ranks last. */
function mostTelling(failures: readonly Failure[]): Failure {
  return failures.toSorted((a, b) => weight(b) - weight(a))[0] ?? cancelled();
}

function weight(failure: Failure): number {
  if (isFinal(failure)) return 5;
  if (failure.kind === 'denied') return 4;
  if (failure instanceof NotModern) return 0;
  if (failure instanceof Refusal && [400, 404, 405].includes(failure.status)) return 1;
  return failure.code === ERROR_CODES.unsupportedRevision ? 2 : 3;
}

/** A cache that cannot be written costs one more detection, and nothing else. */
function remember(cache: DiscoveryCache, learned: Parameters<DiscoveryCache['update']>[0]): Promise<void> {
  return cache.update(learned).catch(() => undefined);
}
