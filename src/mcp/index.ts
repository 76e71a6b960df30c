import { setTimeout as sleep } from 'node:timers/promises';
import type { BareConnection, ConnectOptions, RequestLimits } from '../base/connection';
import { cancelled, toFailure } from '../base/failure';
import type { Launch } from '../base/configured-server';
import type { revoke } from './oauth/revoke';
import { MAX_TEXT_BYTES } from './transport/framing';

export { runHeaderHelper } from './header-helper';
export { fetchFromWeb, fetchIcon } from './web/fetch-from-web';

export async function connect(launch: Launch, options: ConnectOptions): Promise<BareConnection> {
  try {
    const connection = await open(launch, { ...options, limits: () => attainable(options.limits()) });
    options.log(`Connected with MCP ${connection.info.revision}.`);
    return connection;
  } catch (error) {
    throw options.signal.aborted ? cancelled() : toFailure(error);
  }
}

/** The code loads late and in several turns, since all at once it holds up the editor. Only a remote server needs the SDK. */
async function open(launch: Launch, options: ConnectOptions): Promise<BareConnection> {
  await sleep(0);
  const { negotiate } = await import('./negotiate');
  await sleep(0);
  if (launch.transport !== 'stdio') return (await import('./remote')).openRemote(launch, options);
  const { openStdio } = await import('./transport/stdio');
  return negotiate([{ transport: 'stdio', open: (host) => openStdio(launch, host) }], options);
}

function attainable({ timeoutMs, maxResponseBytes }: RequestLimits): RequestLimits {
  return { timeoutMs, maxResponseBytes: Math.min(maxResponseBytes, MAX_TEXT_BYTES) };
}

/** Loaded late, like all that needs the SDK. */
export const revokeSignIn: typeof revoke = async (...args) => (await import('./oauth/revoke')).revoke(...args);
