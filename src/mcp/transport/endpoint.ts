import { request } from 'node:http';
import { unescape } from 'node:querystring';
import { Failure, isFailure } from '../../core/model/failure';
import type { RemoteLaunch } from '../../core/model/configured-server';
import { networkFailure } from './http-failures';
import { responseTo } from './node-request';
import { followRedirects } from './redirects';

export interface HttpRequest {
  readonly method: 'GET' | 'POST' | 'DELETE';
  /** With names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly signal: AbortSignal;
}

/** A server's address. Its configured headers go to its origin and nowhere else. */
export interface Endpoint {
  readonly url: URL;
  readonly isSocket: boolean;
  readonly hasConfiguredCredentials: boolean;
  request(url: URL, request: HttpRequest): Promise<Response>;
}

export function openEndpoint(launch: RemoteLaunch): Endpoint {
  const { url: home, socketPath } = parseAddress(launch.url);
  const configured = configuredHeaders(launch.headers, home);
  home.username = '';
  home.password = '';

  function send(url: URL, { method, headers: own, body, signal }: HttpRequest): Promise<Response> {
    if (!staysAt(home, url)) {
      throw new Failure('unavailable', `The server points to ${url.origin}. If you trust it, configure that address.`);
    }
    const headers = { ...configured, ...own };
    return socketPath
      ? responseTo(request({ socketPath, path: url.pathname + url.search, method, headers, signal }), body)
      : // Looked up on each call: VS Code replaces it to apply its proxy and certificate settings.
        globalThis.fetch(url, { method, headers, body, signal, redirect: 'manual' });
  }

  return {
    url: home,
    isSocket: socketPath !== undefined,
    hasConfiguredCredentials: 'authorization' in configured,
    request: (url, init) =>
      followRedirects(url, (hop) => send(hop, init)).catch((error: unknown) => {
        throw isFailure(error) || init.signal.aborted ? error : networkFailure(error, socketPath ?? home.host);
      }),
  };
}

/** The same origin, or its upgrade to HTTPS. */
function staysAt(home: URL, url: URL): boolean {
  return url.host === home.host && (url.protocol === home.protocol || url.protocol === 'https:');
}

function parseAddress(address: string): { url: URL; socketPath?: string } {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return { url };
  if (url?.protocol !== 'unix:' && url?.protocol !== 'pipe:') {
    throw new Failure('unavailable', 'The address is not a valid http, https, unix or pipe URL. Correct it.');
  }
  const path = unescape(url.pathname);
  return {
    url: new URL(`http://localhost/${url.hash.replace(/^#\/?/, '')}`),
    socketPath: url.protocol === 'pipe:' ? `\\\\.${path.replaceAll('/', '\\')}` : path,
  };
}

function configuredHeaders(written: RemoteLaunch['headers'], { username, password }: URL): Record<string, string> {
  const headers = new Headers();
  if (username || password) {
    headers.set('authorization', `Basic ${Buffer.from(unescape(`${username}:${password}`)).toString('base64')}`);
  }
  for (const [name, value] of Object.entries(written)) {
    try {
      headers.set(name, value);
    } catch {
      // The original error quotes the value.
      throw new Failure('unavailable', `The header "${name}" has a character that HTTP does not allow. Correct it.`);
    }
  }
  return Object.fromEntries(headers);
}
