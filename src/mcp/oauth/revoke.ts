import {
  discoverAuthorizationServerMetadata,
  type FetchLike,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { RemoteLaunch } from '../../base/configured-server';
import type { ConnectOptions } from '../../base/connection';
import { parseJson } from '../../base/exact-json';
import { Failure } from '../../base/failure';
import { Refusal } from '../transport/http-failures';
import { hint } from '../wire/schemas';
import { configuredClient, storedCredentials } from './grant';
import { guardedFetch } from './guarded-fetch';

const metadataFields = z.object({
  revocation_endpoint: hint(z.string()),
  token_endpoint_auth_methods_supported: z.array(z.string()).catch([]),
});

/** The SDK finds and checks the document, but drops the endpoint for revocation from OpenID's. */
async function wholeMetadata(issuer: string, fetchFn: FetchLike): Promise<z.output<typeof metadataFields>> {
  let last: Response | undefined;
  const keeping: FetchLike = async (url, init) => (last = await fetchFn(url, init)).clone();
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn: keeping });
  return metadataFields.parse(metadata ? await last?.json() : {});
}

/** Ends a grant at its authorization server (RFC 7009), or fails with the reason. Without `launch`, the server is not as it was. */
export async function revoke(
  launch: RemoteLaunch | undefined,
  stored: string,
  options: Pick<ConnectOptions, 'limits'>,
): Promise<void> {
  const { issuer, grant, entered } = storedCredentials.safeParse(parseJson(stored)).data ?? {};
  if (!issuer || !grant) return;
  const client = grant.registered ?? entered ?? (launch && configuredClient(launch));
  if (!client) throw new Failure('unavailable', 'The client that it was given to is no longer configured.');
  const fetchFn = guardedFetch({ serverUrl: new URL(launch?.url ?? grant.resource), options });
  const metadata = await wholeMetadata(issuer, fetchFn);
  const endpoint = metadata.revocation_endpoint;
  if (endpoint === undefined) throw new Failure('unavailable', 'Its authorization server offers no way to revoke it.');
  // The client identifies itself as it does at the token endpoint.
  const way = selectClientAuthMethod(client, metadata.token_endpoint_auth_methods_supported);
  const { client_id, client_secret = '' } = client;
  const basic = `Basic ${Buffer.from(`${client_id}:${client_secret}`).toString('base64')}`;
  const headers = way === 'client_secret_basic' ? { authorization: basic } : undefined;
  const fields = { ...(!headers && { client_id }), ...(way === 'client_secret_post' && { client_secret }) };
  const tokens = { refresh_token: grant.refreshToken, access_token: grant.accessToken };
  for (const [token_type_hint, token] of Object.entries(tokens)) {
    if (token === undefined) continue;
    const body = new URLSearchParams({ token, token_type_hint, ...fields });
    const response = await fetchFn(endpoint, { method: 'POST', headers, body });
    // Many servers can revoke only a refresh token, and let their access tokens run out.
    if (!response.ok && (token === grant.refreshToken || !grant.refreshToken)) throw new Refusal(response);
  }
}
