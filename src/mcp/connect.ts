import type { Connect, ConnectOptions, RequestLimits } from '../core/model/connection';
import { cancelled, toFailure } from '../core/model/failure';
import type { Launch } from '../core/model/configured-server';
import { openMemory } from './memory';
import { negotiate } from './negotiate';
import type { Session } from './session/session';
import { openStdio } from './transport/stdio';
import { MAX_TEXT_BYTES } from './transport/text-collector';

/** Whatever needs the SDK is imported late, so that a server's process can start first. */
export const connect: Connect = async (launch, options) => {
  try {
    const session = await openSession(launch, { ...options, limits: () => attainable(options.limits()) });
    const { createConnection } = await import('./session/connection');
    const connection = createConnection(session);
    options.log(`Connected with MCP ${connection.info.revision}.`);
    return connection;
  } catch (error) {
    throw options.signal.aborted ? cancelled() : toFailure(error);
  }
};

async function openSession(launch: Launch, options: ConnectOptions): Promise<Session> {
  const memory = openMemory(options.remembered);
  if (launch.transport !== 'stdio') return (await import('./remote')).openRemote(launch, memory, options);
  return negotiate([{ transport: 'stdio', open: (host) => openStdio(launch, host) }], memory, options);
}

function attainable({ timeoutMs, maxResponseBytes }: RequestLimits): RequestLimits {
  return { timeoutMs, maxResponseBytes: Math.min(maxResponseBytes, MAX_TEXT_BYTES) };
}
