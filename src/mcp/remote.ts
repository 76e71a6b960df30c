import type { ConnectOptions } from '../base/connection';
import { isFailure } from '../base/failure';
import type { RemoteLaunch } from '../base/configured-server';
import type { McpConnection } from './client/mcp-connection';
import { openCache, StoredFields } from './stored-fields';
import { negotiate, type Route } from './negotiate';
import { authorizeEndpoint } from './oauth/authorized-endpoint';
import { storedCredentials } from './oauth/grant';
import { signIn } from './oauth/sign-in';
import { type Endpoint, openEndpoint, waitingOutRateLimits } from './transport/endpoint';
import { openHttpSse } from './transport/http-sse';
import { StreamableHttp } from './transport/streamable-http';

/** One sign-in, and one more if the server then wants a wider scope. */
const MAX_SIGN_INS = 2;

export async function openRemote(launch: RemoteLaunch, options: ConnectOptions): Promise<McpConnection> {
  const endpoint = waitingOutRateLimits(openEndpoint(launch), options);
  // A socket has no origin for a token to be tied to.
  if (endpoint.isSocket) return negotiate(routesTo(endpoint, launch), options);

  const { browser } = options;
  const cache = openCache(options);
  const credentials = new StoredFields(options.credentials, storedCredentials);
  const context = { launch, serverUrl: endpoint.url, credentials, cache, options };
  const scopesAskedFor: (string | undefined)[] = [];
  let { challenge } = await cache.get();
  for (;;) {
    if (browser && challenge) {
      scopesAskedFor.push(challenge.scope);
      await signIn(context, challenge, browser);
    }
    try {
      return await negotiate(routesTo(await authorizeEndpoint(endpoint, context), launch), options, cache);
    } catch (error) {
      if (!browser || !isFailure(error) || error.needs !== 'sign-in') throw error;
      ({ challenge } = await cache.get());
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
