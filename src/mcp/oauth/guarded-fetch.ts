import type { FetchLike } from '@modelcontextprotocol/client';
import { Failure, isFailure } from '../../base/failure';
import { Deadline } from '../../base/signals';
import { readBytes } from '../transport/body';
import { isInnerAddress, networkFailure, PROXY_ADVICE } from '../transport/http-failures';
import { fetchOnce } from '../transport/send';
import { isLoopback, isPrivateAddress } from '../web/public-address';
import type { ConnectOptions } from '../../base/connection';

const MAX_BYTES = 2 ** 20;

/** For discovery, registration and tokens. It knows none of the server's configured headers, so it cannot leak one. */
export function guardedFetch(
  { serverUrl, options }: { serverUrl: URL; options: Pick<ConnectOptions, 'limits'> },
  signal?: AbortSignal,
): FetchLike {
  return async (address, init) => {
    const url = new URL(address);
    // A server on plain HTTP can describe itself only there. Nothing secret goes out with a GET.
    const describesServer = url.origin === serverUrl.origin && (init?.method ?? 'GET') === 'GET';
    if (!describesServer) assertSafeForSignIn(url, serverUrl);
    using deadline = new Deadline(options.limits().timeoutMs, signal);
    try {
      const response = await fetchOnce(url, { ...init, signal: deadline.signal });
      const bytes = await readBytes(response, MAX_BYTES);
      return new Response(bytes.length > 0 ? bytes : null, response);
    } catch (error) {
      deadline.signal.throwIfAborted();
      if (isFailure(error)) throw new Failure('upstream', `${url.host} sent too large an answer for a sign-in.`);
      throw networkFailure(error, url.host);
    }
  };
}

/** A server chooses these addresses, and must not use them to reach further into the user's network than it is. */
export function assertSafeForSignIn(url: URL, server: URL): void {
  const onThisMachine = isLoopback(url) && isLoopback(server) && /^https?:$/.test(url.protocol);
  const reachesIn = isLoopback(url) || (isPrivateAddress(url) && !isPrivateAddress(server) && !isLoopback(server));
  if (onThisMachine || (url.protocol === 'https:' && !reachesIn)) return;
  const refusal = `The server sends its sign-in to ${url.protocol}//${url.host}, which is not safe.`;
  throw new Failure('denied', isInnerAddress(url, server) ? `${refusal} ${PROXY_ADVICE}` : refusal);
}
