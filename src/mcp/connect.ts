import type { Connect, ConnectOptions } from '../core/model/connection';
import { cancelled, toFailure } from '../core/model/failure';
import type { Launch } from '../core/model/server';
import { openMemory } from './memory';
import { negotiate } from './negotiate';
import { openRemote } from './remote';
import { createConnection } from './session/connection';
import type { Session } from './session/session';
import { openStdio } from './transport/stdio';

export const connect: Connect = async (launch, options) => {
  try {
    const connection = createConnection(await openSession(launch, options));
    options.log(`Connected with MCP ${connection.info.revision}.`);
    return connection;
  } catch (error) {
    throw options.signal.aborted ? cancelled() : toFailure(error);
  }
};

function openSession(launch: Launch, options: ConnectOptions): Promise<Session> {
  const memory = openMemory(options.remembered);
  if (launch.transport !== 'stdio') return openRemote(launch, memory, options);
  return negotiate([{ transport: 'stdio', open: (host) => openStdio(launch, host) }], memory, options);
}
