import { computeScopeUnion, extractWWWAuthenticateParams, isStrictScopeSuperset } from '@modelcontextprotocol/client';
import { unlessAborted } from '../../core/async/shared-work';
import { Failure } from '../../core/model/failure';
import { discard } from '../transport/body';
import type { Endpoint, HttpRequest } from '../transport/endpoint';
import { type OAuthContext, signInNeeded } from './context';
import type { Grant } from './grant';
import { replaceGrant } from './refresh';

/** Adds the access token, and renews it when it is rejected. What needs the user is noted for the next sign-in. */
export async function authorizeEndpoint(endpoint: Endpoint, context: OAuthContext): Promise<Endpoint> {
  let { grant } = await context.credentials.get();
  let renewal: Promise<void> | undefined;

  /** One at a time: a refresh token that is used twice can revoke the whole grant. */
  async function renew(): Promise<void> {
    grant = await replaceGrant(context, grant).finally(() => (renewal = undefined));
  }

  function send(url: URL, request: HttpRequest): Promise<Response> {
    const token = grant && { authorization: `Bearer ${grant.accessToken}` };
    return endpoint.request(url, { ...request, headers: { ...request.headers, ...token } });
  }

  return {
    ...endpoint,
    async request(url, request) {
      const used = grant;
      let response = await send(url, request);
      if (response.status === 401) {
        discard(response);
        if (grant === used) {
          renewal ??= renew();
          await unlessAborted(renewal, request.signal);
        }
        if (grant) response = await send(url, request);
      }
      if (response.status === 401 || response.status === 403) await noteChallenge(response, grant, endpoint, context);
      return response;
    },
  };
}

/** Throws if a sign-in could help. */
async function noteChallenge(
  response: Response,
  grant: Grant | undefined,
  endpoint: Endpoint,
  context: OAuthContext,
): Promise<void> {
  const { error, scope: required, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
  const needsScope = error === 'insufficient_scope';
  if (response.status === 403 && !needsScope) return;
  discard(response);
  if (!grant && endpoint.hasConfiguredCredentials && !context.launch.oauth) {
    throw new Failure('denied', `The server refused the configured credentials (HTTP ${response.status}). Check them.`);
  }
  if (grant && needsScope && !isStrictScopeSuperset(required, grant.scope)) {
    throw new Failure('denied', 'Your account lacks a permission that this needs (HTTP 403). Ask for access.');
  }
  const { challenge: earlier } = await context.cache.get();
  const scope = computeScopeUnion(grant?.scope, earlier?.scope, required);
  await context.cache.update({ challenge: { scope, metadataUrl: resourceMetadataUrl?.href ?? earlier?.metadataUrl } });
  throw signInNeeded(
    needsScope
      ? 'The server needs more permissions (HTTP 403). Sign in again to grant them.'
      : 'The server needs you to sign in (HTTP 401).',
  );
}
