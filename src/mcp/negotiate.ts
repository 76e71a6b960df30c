import type { ConnectOptions } from '../base/connection';
import { cancelled, type Failure, toFailure } from '../base/failure';
import { loadInTurn } from './async';
import type { DiscoveryCache } from './discovery-cache';
import type { Era } from './client/handshake';
import { asConnectFailure, isFinal, mostTelling } from './client/handshake-failures';
import { Link } from './client/link';
import type { McpConnection } from './client/mcp-connection';
import type { Channel, ChannelHost } from './transport/channel';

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
  routes: readonly Route[],
  cache: DiscoveryCache,
  options: ConnectOptions,
): Promise<McpConnection> {
  const known = await cache.get();
  const failures: Failure[] = [];
  const usedLast = routes.filter(({ transport }) => transport === known.transport);
  const others = routes.filter(({ transport }) => transport !== known.transport);
  for (const route of [...usedLast, ...others]) {
    try {
      const connection = await detectEra(route, known.era, cache, options);
      const era = connection.isModern || connection.link.answeredProbeLate ? 'modern' : 'legacy';
      await remember(cache, { transport: route.transport, era });
      return connection;
    } catch (error) {
      const failure = toFailure(error);
      if (isFinal(failure)) throw failure;
      failures.push(failure);
      if (failure.kind === 'timeout') break;
    }
  }
  throw asConnectFailure(mostTelling(failures));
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
      // The schemas of lists and the SDK load while the server's process starts, instead of before it.
      await loadInTurn(() => import('./wire/pages'));
      const { shakeHands } = await loadInTurn(() => import('./client/handshake'));
      return await shakeHands(link, era, waitMs, options);
    } catch (error) {
      const failure = toFailure(error);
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

/** A cache that cannot be written costs one more detection, and nothing else. */
function remember(cache: DiscoveryCache, learned: Parameters<DiscoveryCache['update']>[0]): Promise<void> {
  return cache.update(learned).catch(() => undefined);
}
