import http from 'node:http';
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { Cookie, CookieJar } from 'tough-cookie';
import type { RemoteLaunch } from '../../base/configured-server';
import { Failure, isFailure } from '../../base/failure';
import { USER_AGENT } from '../client-info';
import type { ConnectOptions } from '../../base/connection';
import { isInnerAddress, networkFailure, PROXY_ADVICE, retryAfterMs } from './http-failures';
import { fetchOnce, followRedirects, requestTo, responseTo } from './send';
import { discard } from './body';

/** Keeps routers from forgetting a quiet stream, and finds out when the other end is gone. */
const TCP_KEEP_ALIVE_MS = 60_000;
const SHORTEST_WAIT_MS = 250;
/** For a server that refuses with HTTP 429, and does not say how long to wait. */
const GUESSED_WAITS_MS = [500, 1000, 2000];
const MAX_COOKIES = 50;

export interface HttpRequest {
  readonly method: 'GET' | 'POST' | 'DELETE';
  /** With names in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly signal: AbortSignal;
  /** Its response is a stream that may say nothing for hours. */
  readonly isLongLived?: boolean;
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

  const cookies = new Cookies(configured.cookie);

  async function send(url: URL, request: HttpRequest): Promise<Response> {
    if (!staysAt(home, url)) {
      const advice = isInnerAddress(url, home) ? PROXY_ADVICE : 'If you trust it, configure that address.';
      throw new Failure('unavailable', `The server points to ${url.origin}. ${advice}`);
    }
    const headers = { 'user-agent': USER_AGENT, ...configured, ...cookies.headerFor(url), ...request.headers };
    const response = await transmit(url, { ...request, headers }, socketPath);
    cookies.take(response, url);
    return response;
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

/**
 * Sends a request again after HTTP 429, unless the wait would outlast the request timeout. The other requests wait
 * too, so that a batch of reads does not use up the next allowance at once.
 */
export function waitingOutRateLimits(endpoint: Endpoint, { limits }: Pick<ConnectOptions, 'limits'>): Endpoint {
  let resumeAt = 0;
  return {
    ...endpoint,
    async request(url, request) {
      const giveUpAt = Date.now() + limits().timeoutMs;
      for (let refusals = 0; ; refusals++) {
        if (resumeAt > Date.now()) await sleep(resumeAt - Date.now(), undefined, { signal: request.signal });
        const response = await endpoint.request(url, request);
        // A refused stream holds up nothing else, and whoever wants it asks again.
        if (response.status !== 429 || request.method !== 'POST') return response;
        const waitMs = retryAfterMs(response) ?? GUESSED_WAITS_MS[refusals] ?? Infinity;
        const retryAt = Date.now() + Math.max(waitMs, SHORTEST_WAIT_MS);
        if (retryAt >= giveUpAt) return response;
        discard(response);
        resumeAt = Math.max(resumeAt, retryAt);
      }
    },
  };
}

function transmit(url: URL, request: HttpRequest, socketPath: string | undefined): Promise<Response> {
  const { method, headers, body, signal, isLongLived } = request;
  if (!socketPath && !isLongLived) return fetchOnce(url, { method, headers, body, signal });
  // `fetch` breaks off a body after 300 s of silence, and VS Code's replacement drops the option that prevents it.
  const options = { method, headers, signal };
  const path = url.pathname + url.search;
  const outgoing = socketPath ? http.request({ ...options, socketPath, path }) : requestTo(url, options);
  outgoing.setSocketKeepAlive(true, TCP_KEEP_ALIVE_MS);
  return responseTo(outgoing, body);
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

/** What a server or its load balancer asked to get back. It lives in memory, for one connection. */
export class Cookies {
  readonly #jar = new CookieJar();
  readonly #names = new Set<string>();

  /** `configured` is the Cookie header of the configuration. A cookie that the server renews replaces its namesake. */
  constructor(private readonly configured = '') {}

  headerFor(url: URL): { cookie?: string } {
    const received = this.#jar.getCookiesSync(url.href);
    if (received.length === 0) return {};
    const isRenewed = (pair: string): boolean => received.some(({ key }) => pair.startsWith(`${key}=`));
    const kept = this.configured.split(/;\s*/).filter((pair) => pair !== '' && !isRenewed(pair));
    return { cookie: [...kept, ...received.map((cookie) => cookie.cookieString())].join('; ') };
  }

  take(response: Response, url: URL): void {
    for (const header of response.headers.getSetCookie()) {
      const cookie = Cookie.parse(header);
      if (!cookie) continue;
      const name = `${cookie.key} ${cookie.domain ?? ''} ${cookie.path ?? ''}`;
      if (this.#names.size < MAX_COOKIES) this.#names.add(name);
      // One that names a foreign domain is passed over, as a browser does.
      if (this.#names.has(name)) this.#jar.setCookieSync(cookie, url.href, { ignoreError: true });
    }
  }
}
