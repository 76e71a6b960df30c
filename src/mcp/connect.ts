import type { Connect, ConnectOptions } from '../core/model/connection';
import { cancelled, toFailure } from '../core/model/failure';
import type { Launch, RemoteLaunch } from '../core/model/server';
import { type Memory, openMemory } from './memory';
import { negotiate, type Route } from './negotiate';
import { createConnection } from './session/connection';
import type { Session } from './session/session';
import { openEndpoint } from './transport/endpoint';
import { openHttpSse } from './transport/http-sse';
import { openStdio } from './transport/stdio';
import { StreamableHttp } from './transport/streamable-http';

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

async function openRemote(launch: RemoteLaunch, memory: Memory, options: ConnectOptions): Promise<Session> {
  const endpoint = openEndpoint(launch);
  const http: Route = { transport: 'http', open: (host) => new StreamableHttp(endpoint, host) };
  const sse: Route = { transport: 'sse', open: (host) => openHttpSse(endpoint, host) };
  return negotiate(launch.transport === 'http' ? [http, sse] : [sse, http], memory, options);
}
