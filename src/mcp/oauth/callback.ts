import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { RemoteLaunch } from '../../base/configured-server';
import { Failure } from '../../base/failure';
import { deferred } from '../../base/signals';

/** The port of VS Code's own sign-in, which a client that was registered for VS Code already allows. */
const USUAL_PORT = 33418;
const PAGE_HEADERS = { 'content-type': 'text/plain; charset=utf-8', 'cache-control': 'no-store', connection: 'close' };

export interface Callback extends Disposable {
  readonly url: string;
  readonly state: string;
  /** The query of the first request that knows `state`. */
  readonly received: Promise<URLSearchParams>;
}

/** The address that a client of the user's own is registered with. */
function configuredAddress({ redirectUri, callbackPort }: RemoteLaunch['oauth'] = {}): string | undefined {
  // The formats that have a callback port register it in this spelling.
  if (redirectUri === undefined)
    return callbackPort === undefined ? undefined : `http://localhost:${callbackPort}/callback`;
  if (/^http:\/\/(?:localhost|127\.0\.0\.1):\d+(?:\/|$)/.test(redirectUri) && URL.canParse(redirectUri))
    return redirectUri;
  throw new Failure('unavailable', 'The "redirectUri" of this server must start with http://localhost and a port.');
}

export async function listenForCallback(oauth: RemoteLaunch['oauth']): Promise<Callback> {
  const configured = configuredAddress(oauth);
  const configuredPort = configured === undefined ? undefined : Number(new URL(configured).port || 80);
  const state = randomBytes(32).toString('base64url');
  const received = deferred<URLSearchParams>();
  const server = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ''));
    if (query.get('state') !== state) {
      response.writeHead(400, PAGE_HEADERS).end('This is not the sign-in that MCP Resource Browser is waiting for.');
      return;
    }
    response.once('close', () => received.resolve(query));
    response.writeHead(200, PAGE_HEADERS).end('You can close this page and return to the editor.');
  });

  const port = await listen(server, configuredPort ?? USUAL_PORT).catch((cause: unknown) => {
    if (configuredPort === undefined) return listen(server, 0);
    const message = `The sign-in needs port ${configuredPort}, which is not free. Close the program that uses it.`;
    throw new Failure('unavailable', message, { needs: 'sign-in', cause });
  });
  return {
    url: configured ?? `http://127.0.0.1:${port}/`,
    state,
    received: received.promise,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}
