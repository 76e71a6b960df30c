import { discoverAuthorizationServerMetadata, type FetchLike } from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { RemoteLaunch } from '../../base/configured-server';
import type { ConnectOptions } from '../../base/connection';
import { Failure } from '../../base/failure';
import { Refusal } from '../transport/http-failures';
import { hint } from '../wire/schemas';
import { configuredClient, type OAuthClient, parseCredentials } from './grant';
import { guardedFetch } from './guarded-fetch';

/** As at the token endpoint: a secret goes in the header, unless the client or the server says otherwise. */
function identified(
  client: OAuthClient,
  methods: readonly string[] = [],
): { headers?: Record<string, string>; fields: Record<string, string> } {
  const { client_id, client_secret, token_endpoint_auth_method: own } = client;
  if (client_secret === undefined || own === 'none') return { fields: { client_id } };
  const isInBody = own ? own === 'client_secret_post' : methods.length > 0 && !methods.includes('client_secret_basic');
  if (isInBody) return { fields: { client_id, client_secret } };
  return {
    headers: { authorization: `Basic ${Buffer.from(`${client_id}:${client_secret}`).toString('base64')}` },
    fields: {},
  };
}

const metadataFields = z.object({
  revocation_endpoint: hint(z.string()),
  token_endpoint_auth_methods_supported: hint(z.array(z.string())),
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
  const { issuer, grant, entered } = parseCredentials(stored);
  if (!issuer || !grant) return;
  const client = grant.registered ?? entered ?? (launch && configuredClient(launch));
  if (!client) throw new Failure('unavailable', 'The client that it was given to is no longer configured.');
  const fetchFn = guardedFetch({ serverUrl: new URL(launch?.url ?? grant.resource), options });
  const { revocation_endpoint: endpoint, token_endpoint_auth_methods_supported: methods } = await wholeMetadata(
    issuer,
    fetchFn,
  );
  if (endpoint === undefined) throw new Failure('unavailable', 'Its authorization server offers no way to revoke it.');
  const { headers, fields } = identified(client, methods);
  const tokens = { refresh_token: grant.refreshToken, access_token: grant.accessToken };
  for (const [token_type_hint, token] of Object.entries(tokens)) {
    if (token === undefined) continue;
    const body = new URLSearchParams({ token, token_type_hint, ...fields });
    const response = await fetchFn(endpoint, { method: 'POST', headers, body });
    // Many servers can revoke only a refresh token, and let their access tokens run out.
    if (!response.ok && (token === grant.refreshToken || !grant.refreshToken)) throw new Refusal(response);
  }
}
