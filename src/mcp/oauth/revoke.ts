import { discoverAuthorizationServerMetadata } from '@modelcontextprotocol/client';
import type { RemoteLaunch } from '../../base/configured-server';
import type { ConnectOptions } from '../../base/connection';
import { Refusal } from '../transport/http-failures';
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

/** Ends a grant at its authorization server (RFC 7009), where that offers it. */
export async function revoke(
  launch: RemoteLaunch,
  stored: string,
  options: Pick<ConnectOptions, 'limits'>,
): Promise<void> {
  const { issuer, grant, entered } = parseCredentials(stored);
  const client = grant?.registered ?? configuredClient(launch) ?? entered;
  if (!issuer || !grant || !client) return;
  const fetchFn = guardedFetch({ serverUrl: new URL(launch.url), options });
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn });
  const endpoint = metadata && 'revocation_endpoint' in metadata ? metadata.revocation_endpoint : undefined;
  if (typeof endpoint !== 'string') return;
  const { headers, fields } = identified(client, metadata?.token_endpoint_auth_methods_supported);
  const tokens = { refresh_token: grant.refreshToken, access_token: grant.accessToken };
  for (const [token_type_hint, token] of Object.entries(tokens)) {
    if (token === undefined) continue;
    const body = new URLSearchParams({ token, token_type_hint, ...fields });
    const response = await fetchFn(endpoint, { method: 'POST', headers, body });
    // Many servers can revoke only a refresh token, and let their access tokens run out.
    if (!response.ok && (token === grant.refreshToken || !grant.refreshToken)) throw new Refusal(response);
  }
}
