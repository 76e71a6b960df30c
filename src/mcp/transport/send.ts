import http, { type ClientRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import { pipeline, Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { isLoopback } from '../web/public-address';
import { Failure } from '../../base/failure';
import { discard } from './body';
import { isInnerAddress } from './http-failures';

// VS Code replaces `fetch` and `request` to apply its own proxy and certificate settings, so each is looked up at each call.

const DECODERS = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);
const STATUSES_WITHOUT_BODY = [204, 205, 304];
const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 5;

/** Sends a request of `node:http`, for what `fetch` cannot do: a socket file, a proxy, a guarded look-up, a quiet stream. */
export async function responseTo(request: ClientRequest, body?: string): Promise<Response> {
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    request.on('response', resolve).on('error', reject).end(body);
  });
  const status = incoming.statusCode ?? 0;
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(incoming.headersDistinct)) {
    for (const value of values) headers.append(name, value);
  }
  if (STATUSES_WITHOUT_BODY.includes(status)) {
    incoming.resume();
    return new Response(null, { status, headers });
  }
  const decoder = DECODERS.get(incoming.headers['content-encoding']?.toLowerCase());
  // The reader of the last stream hears of an error in either.
  const decoded: Readable = decoder ? pipeline(incoming, decoder(), () => undefined) : incoming;
  return new Response(Readable.toWeb(decoded), { status, headers });
}

function variable(name: string): string {
  return [process.env[name], process.env[name.toUpperCase()]].find(Boolean)?.trim() ?? '';
}

/** An entry of `NO_PROXY` stands for a domain and all under it, with or without a leading dot, and may name a port. */
function isExempt(url: URL, entry: string): boolean {
  const [, domain = '', port] = /^\*?\.?(.*?)\.?(?:(?<!:):(\d+))?$/.exec(entry.toLowerCase()) ?? [];
  const ownPort = url.port || (url.protocol === 'https:' ? '443' : '80');
  const host = `.${url.hostname.replace(/\.$/, '')}`;
  return entry === '*' || ((port ?? ownPort) === ownPort && host.endsWith(`.${domain}`));
}

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` name, read as curl reads them. None can reach this machine's own servers. */
export function proxyFor(url: URL): string | undefined {
  const proxy = variable(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy') || variable('all_proxy');
  const exemptions = variable('no_proxy').split(/[,\s]+/);
  if (!proxy || isLoopback(url) || exemptions.some((entry) => isExempt(url, entry))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

export function requestTo(url: URL, options: RequestOptions): ClientRequest {
  const isSecure = url.protocol === 'https:';
  const proxy = proxyFor(url);
  const agent = proxy ? new (isSecure ? HttpsProxyAgent : HttpProxyAgent)(proxy) : undefined;
  return (isSecure ? https : http).request(url, { ...options, agent });
}

/** `fetch` without following redirects, through the proxy of the environment, which Node's own ignores. */
export async function fetchOnce(url: URL, init: RequestInit): Promise<Response> {
  if (!proxyFor(url)) return globalThis.fetch(url, { ...init, redirect: 'manual' });
  const request = new Request(url, init);
  const options = {
    method: request.method,
    headers: Object.fromEntries(request.headers),
    signal: init.signal ?? undefined,
  };
  return responseTo(requestTo(url, options), request.body ? await request.text() : undefined);
}

/** Hands each hop to `request`, which can refuse it before anything is sent there. */
export async function followRedirects(start: URL, request: (url: URL) => Promise<Response>): Promise<Response> {
  let url = start;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const response = await request(url);
    const location = response.headers.get('location');
    if (!REDIRECTS.includes(response.status) || location === null || !URL.canParse(location, url.href)) return response;
    discard(response);
    const target = new URL(location, url);
    // Behind a proxy, a framework that only wants a slash added names the scheme and host that it sees itself.
    const addsSlash = target.pathname === `${url.pathname}/` && isInnerAddress(target, url);
    url = addsSlash ? new URL(url.origin + target.pathname + target.search) : target;
  }
  throw new Failure('upstream', `${start.host} redirects more than ${MAX_REDIRECTS} times.`);
}
