import http, { type ClientRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import https from 'node:https';
import { pipeline, Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { proxyFor } from './proxy';

// VS Code replaces `fetch` and `request` to apply its own proxy and certificate settings, so each is looked up at each call.

const DECODERS = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);
const STATUSES_WITHOUT_BODY = [204, 205, 304];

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
