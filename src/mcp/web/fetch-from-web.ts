import { lookup } from 'node:dns/promises';
import type { ClientRequest, RequestOptions } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import { unlessAborted } from '../../base/shared-work';
import type { RequestLimits } from '../../base/connection';
import { Failure, isFailure } from '../../base/failure';
import type { RawItem } from '../../base/resource';
import { USER_AGENT } from '../client-info';
import { Deadline } from '../async';
import { discard, readBytes } from '../transport/body';
import { networkFailure, Refusal } from '../transport/http-failures';
import { followRedirects } from '../transport/redirects';
import { requestTo, responseTo } from '../transport/send';
import { bareHost, isInnerName, isPublicAddress } from './public-address';

export interface Network {
  readonly resolve: (hostname: string) => Promise<readonly string[]>;
  readonly request: (url: URL, options: RequestOptions) => ClientRequest;
}

const INTERNET: Network = {
  resolve: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
  request: requestTo,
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
  const name = bareHost(url);
  // Behind a proxy, this machine may resolve no name of the internet at all.
  const resolved = isIP(name) ? Promise.resolve([name]) : network.resolve(name).catch(() => []);
  const addresses = await unlessAborted(resolved, signal);
  if (addresses.length === 0 ? isInnerName(name) : !addresses.every(isPublicAddress)) {
    throw new Failure('denied', `${url.hostname} is a local or private address, so it is not fetched.`);
  }
  const target = new URL(url);
  target.username = target.password = '';
  return responseTo(network.request(target, { headers: HEADERS, lookup: lookupOf(addresses), signal }));
}

/** A proxy gets the name. A direct connection gets what was checked, since a second look-up could answer differently. */
function lookupOf(addresses: readonly string[]): LookupFunction {
  // A network without IPv6 often lets such a connection hang, and one without IPv4 refuses at once.
  const found = addresses.map((address) => ({ address, family: isIP(address) })).sort((a, b) => a.family - b.family);
  return (name, { all }, answer) => {
    const [first] = found;
    if (!first) process.nextTick(answer, Object.assign(new Error(`${name} has no address.`), { code: 'ENOTFOUND' }));
    else process.nextTick(answer, null, all ? found : first.address, first.family);
  };
}

function refusalOf(response: Response, { host }: URL): Failure {
  const { status } = response;
  if (status === 404 || status === 410) return new Failure('not-found', `${host} has no such page (HTTP ${status}).`);
  if (status !== 401 && status !== 403) return new Refusal(response);
  return new Failure('denied', `${host} does not serve this without credentials (HTTP ${status}). Use a browser.`);
}
