import type { ConnectOptions } from '../core/model/connection';
import { isFailure } from '../core/model/failure';
import type { RemoteLaunch } from '../core/model/configured-server';
import type { Memory } from './memory';
import { negotiate, type Route } from './negotiate';
import { authorizeEndpoint } from './oauth/authorized-endpoint';
import { openCredentials } from './oauth/grant';
import { signIn } from './oauth/sign-in';
import type { Session } from './session/session';
import { type Endpoint, openEndpoint } from './transport/endpoint';
import { openHttpSse } from './transport/http-sse';
import { StreamableHttp } from './transport/streamable-http';

/** One sign-in, and one more if the server then wants a wider scope. */
const MAX_SIGN_INS = 2;

export async function openRemote(launch: RemoteLaunch, memory: Memory, options: ConnectOptions): Promise<Session> {
  const endpoint = openEndpoint(launch);
  // A socket has no origin for a token to be tied to.
  if (endpoint.isSocket) return negotiate(routesTo(endpoint, launch), memory, options);

  const { browser } = options;
  const context = {
    launch,
    serverUrl: endpoint.url,
    credentials: openCredentials(options.credentials),
    memory,
    options,
  };
  const scopesAskedFor: (string | undefined)[] = [];
  let { challenge } = await memory.get();
  for (;;) {
    if (browser && challenge) {
      scopesAskedFor.push(challenge.scope);
      await signIn(context, challenge, browser);
    }
    try {
      return await negotiate(routesTo(await authorizeEndpoint(endpoint, context), launch), memory, options);
    } catch (error) {
      if (!browser || !isFailure(error) || error.needs !== 'sign-in') throw error;
      ({ challenge } = await memory.get());
      const isFutile = scopesAskedFor.includes(challenge?.scope) || scopesAskedFor.length === MAX_SIGN_INS;
      if (!challenge || isFutile) throw error;
    }
  }
}

function routesTo(endpoint: Endpoint, { transport }: RemoteLaunch): Route[] {
  const http: Route = { transport: 'http', open: (host) => new StreamableHttp(endpoint, host) };
  const sse: Route = { transport: 'sse', open: (host) => openHttpSse(endpoint, host) };
  return transport === 'http' ? [http, sse] : [sse, http];
}
