import { lookup } from 'node:dns/promises';
import type { ClientRequest, RequestOptions } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import type { RequestLimits } from '../../base/connection';
import { Failure, isFailure } from '../../base/failure';
import type { RawItem } from '../../base/resource';
import { USER_AGENT } from '../client-info';
import { Deadline, unlessAborted } from '../../base/signals';
import { discard, readBytes } from '../transport/body';
import { networkFailure, Refusal } from '../transport/http-failures';
import { fetchOnce, followRedirects, requestTo, responseTo } from '../transport/send';
import { bareHost, isInnerName, isPublicAddress } from './public-address';

export interface Network {
  readonly resolve: (hostname: string) => Promise<readonly string[]>;
  readonly request: (url: URL, options: RequestOptions) => ClientRequest;
}

const INTERNET: Network = {
  resolve: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
  request: requestTo,
};
const HEADERS = { accept: '*/*', 'accept-encoding': 'gzip, br', 'user-agent': USER_AGENT };
const ICON_LIMITS = { timeoutMs: 10_000, maxResponseBytes: 256 * 1024 };

/** Fetches an address that a server chose, so it reaches only the open internet, and tells it nothing of the user. */
export async function fetchFromWeb(
  url: string,
  { signal, limits }: { signal: AbortSignal; limits: RequestLimits },
  network = INTERNET,
): Promise<RawItem> {
  const { type, bytes } = await download(url, limits, signal, (hop, deadline) => get(hop, network, deadline));
  return { uri: url, mimeType: type, blob: bytes.toString('base64') };
}

/** Fetches an icon from the server's own origin only, so that nobody else learns what the user is looking at. */
export async function fetchIcon(src: string, serverUrl: string, signal: AbortSignal): Promise<Uint8Array> {
  const { bytes } = await download(src, ICON_LIMITS, signal, (hop, deadline) => {
    if (hop.origin === new URL(serverUrl).origin) return fetchOnce(hop, { credentials: 'omit', signal: deadline });
    throw new Failure('denied', "An icon must come from the server's own address.");
  });
  return bytes;
}

/** `request` gets each hop, always over https and without a user name or password. */
async function download(
  address: string,
  { timeoutMs, maxResponseBytes }: RequestLimits,
  signal: AbortSignal,
  request: (hop: URL, deadline: AbortSignal) => Promise<Response>,
): Promise<{ type: string | undefined; bytes: Buffer }> {
  if (!URL.canParse(address)) throw new Failure('denied', 'This is not a valid web address.');
  const start = new URL(address);
  using deadline = new Deadline(timeoutMs, signal);
  try {
    const response = await followRedirects(start, (hop) => {
      if (hop.protocol !== 'https:')
        throw new Failure('denied', `Only https addresses are fetched, not ${hop.protocol}`);
      hop.username = hop.password = '';
      return request(hop, deadline.signal);
    });
    if (!response.ok) {
      discard(response);
      throw refusalOf(response, start);
    }
    const type = response.headers.get('content-type') ?? undefined;
    return { type, bytes: await readBytes(response, maxResponseBytes) };
  } catch (error) {
    deadline.signal.throwIfAborted();
    throw isFailure(error) ? error : networkFailure(error, start.host);
  }
}

async function get(url: URL, network: Network, signal: AbortSignal): Promise<Response> {
  const name = bareHost(url);
  // Behind a proxy, this machine may resolve no name of the internet at all.
  const resolved = isIP(name) ? Promise.resolve([name]) : network.resolve(name).catch(() => []);
  const addresses = await unlessAborted(resolved, signal);
  if (addresses.length === 0 ? isInnerName(name) : !addresses.every(isPublicAddress)) {
    throw new Failure('denied', `${url.hostname} is a local or private address, so it is not fetched.`);
  }
  return responseTo(network.request(url, { headers: HEADERS, lookup: lookupOf(addresses), signal }));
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
