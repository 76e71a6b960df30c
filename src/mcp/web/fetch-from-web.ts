import { lookup } from 'node:dns/promises';
import type { ClientRequest } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import { unlessAborted } from '../../base/shared-work';
import type { RequestLimits } from '../../base/connection';
import { Failure, isFailure } from '../../base/failure';
import type { RawItem } from '../../base/resource';
import { USER_AGENT } from '../client-info';
import { Deadline } from '../async';
import { discard, readBytes } from '../transport/body';
import { networkFailure, Refusal, Unreachable } from '../transport/http-failures';
import { responseTo } from '../transport/node-request';
import { followRedirects } from '../transport/redirects';
import { isPublicAddress } from './public-address';

export interface Network {
  readonly resolve: (hostname: string) => Promise<readonly string[]>;
  readonly request: (options: RequestOptions) => ClientRequest;
}

const INTERNET: Network = {
  resolve: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
  request: (options) => request(options),
};
const HEADERS = {
  accept: '*/*',
  'accept-encoding': 'gzip, br',
  'user-agent': USER_AGENT,
};

/** Fetches an address that a server chose, so it reaches only the open internet, and tells it nothing of the user. */
export async function fetchFromWeb(
  url: string,
  { signal, limits }: { signal: AbortSignal; limits: RequestLimits },
  network = INTERNET,
): Promise<RawItem> {
  if (!URL.canParse(url)) throw new Failure('denied', 'This is not a valid web address.');
  const start = new URL(url);
  using deadline = new Deadline(limits.timeoutMs, signal);
  try {
    const response = await followRedirects(start, (hop) => get(hop, network, deadline.signal));
    if (!response.ok) {
      discard(response);
      throw refusalOf(response, start);
    }
    const bytes = await readBytes(response, limits.maxResponseBytes);
    return { uri: url, mimeType: response.headers.get('content-type') ?? undefined, blob: bytes.toString('base64') };
  } catch (error) {
    deadline.signal.throwIfAborted();
    throw isFailure(error) ? error : networkFailure(error, start.host);
  }
}

async function get(url: URL, network: Network, signal: AbortSignal): Promise<Response> {
  if (url.protocol !== 'https:') throw new Failure('denied', `Only https addresses are fetched, not ${url.protocol}`);
  const name = url.hostname.replace(/^\[|\]$/g, '');
  const addresses = isIP(name) ? [name] : await unlessAborted(network.resolve(name), signal);
  if (!addresses.every(isPublicAddress)) {
    throw new Failure('denied', `${url.hostname} is a local or private address, so it is not fetched.`);
  }
  let failure: Failure = new Unreachable('unavailable', `${url.hostname} has no address.`);
  // A network without IPv6 often lets such a connection hang, and one without IPv4 refuses at once.
  for (const address of addresses.toSorted((a, b) => isIP(a) - isIP(b))) {
    // Connecting by address leaves no second look-up that could answer differently.
    const target = { host: address, port: url.port || 443, servername: isIP(name) ? undefined : name };
    const headers = { ...HEADERS, host: url.host };
    try {
      return await responseTo(network.request({ ...target, path: url.pathname + url.search, headers, signal }));
    } catch (error) {
      signal.throwIfAborted();
      failure = networkFailure(error, url.host);
    }
  }
  throw failure;
}

function refusalOf(response: Response, { host }: URL): Failure {
  const { status } = response;
  if (status === 404 || status === 410) return new Failure('not-found', `${host} has no such page (HTTP ${status}).`);
  if (status !== 401 && status !== 403) return new Refusal(response);
  return new Failure('denied', `${host} does not serve this without credentials (HTTP ${status}). Use a browser.`);
}
