import type { BareConnection, Connect, ConnectOptions, RequestLimits } from '../base/connection';
import { cancelled, toFailure } from '../base/failure';
import type { Launch } from '../base/configured-server';
import { loadInTurn } from './async';
import { MAX_TEXT_BYTES } from './transport/framing';

/** Whatever needs the SDK is imported late, so that a server's process can start first. */
export const connect: Connect = async (launch, options) => {
  try {
    const connection = await open(launch, { ...options, limits: () => attainable(options.limits()) });
    options.log(`Connected with MCP ${connection.info.revision}.`);
    return connection;
  } catch (error) {
    throw options.signal.aborted ? cancelled() : toFailure(error);
  }
};

async function open(launch: Launch, options: ConnectOptions): Promise<BareConnection> {
  const { openDiscoveryCache } = await loadInTurn(() => import('./discovery-cache'));
  const cache = openDiscoveryCache(options.remembered);
  if (launch.transport !== 'stdio') {
    const { openRemote } = await loadInTurn(() => import('./remote'));
    return openRemote(launch, cache, options);
  }
  const { negotiate } = await loadInTurn(() => import('./negotiate'));
  const { openStdio } = await import('./transport/stdio');
  return negotiate([{ transport: 'stdio', open: (host) => openStdio(launch, host) }], cache, options);
}

function attainable({ timeoutMs, maxResponseBytes }: RequestLimits): RequestLimits {
  return { timeoutMs, maxResponseBytes: Math.min(maxResponseBytes, MAX_TEXT_BYTES) };
}
