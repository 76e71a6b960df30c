import { computeScopeUnion, extractWWWAuthenticateParams, isStrictScopeSuperset } from '@modelcontextprotocol/client';
import { unlessAborted } from '../../base/shared-work';
import { Failure } from '../../base/failure';
import { discard } from '../transport/body';
import type { Endpoint, HttpRequest } from '../transport/endpoint';
import { type OAuthContext, signInNeeded } from './grant';
import { currentToken, replaceToken, type Token } from './refresh';

/** Adds the access token, and renews it when it is rejected. What needs the user is noted for the next sign-in. */
export async function authorizeEndpoint(endpoint: Endpoint, context: OAuthContext): Promise<Endpoint> {
  let token = await currentToken(context);
  let renewal: Promise<void> | undefined;

  /** One at a time: a refresh token that is used twice can revoke the whole grant. */
  async function renew(): Promise<void> {
    token = await replaceToken(context, token).finally(() => (renewal = undefined));
  }

  function send(url: URL, request: HttpRequest): Promise<Response> {
    const bearer = token && { authorization: `Bearer ${token.accessToken}` };
    return endpoint.request(url, { ...request, headers: { ...request.headers, ...bearer } });
  }

  return {
    ...endpoint,
    async request(url, request) {
      if (token) await assertSignedIn(context);
      const used = token;
      let response = await send(url, request);
      if (response.status === 401) {
        discard(response);
        if (token === used) {
          renewal ??= renew();
          await unlessAborted(renewal, request.signal);
        }
        if (token) response = await send(url, request);
      }
      if (response.status === 401 || response.status === 403) await noteChallenge(response, token, endpoint, context);
      return response;
    },
  };
}

/** Every window shares the credentials, and the user may have signed out in another. */
async function assertSignedIn({ credentials }: OAuthContext): Promise<void> {
  const { grant, account } = await credentials.get();
  if (!grant && !account) throw signInNeeded('You are signed out.');
}

/** Throws if a sign-in could help. */
async function noteChallenge(
  response: Response,
  token: Token | undefined,
  endpoint: Endpoint,
  context: OAuthContext,
): Promise<void> {
  const { error, scope: required, resourceMetadataUrl } = extractWWWAuthenticateParams(response);
  const needsScope = error === 'insufficient_scope';
  if (response.status === 403 && !needsScope) return;
  discard(response);
  if (!token && endpoint.hasConfiguredCredentials && !context.launch.oauth) {
    throw new Failure('denied', `The server refused the configured credentials (HTTP ${response.status}). Check them.`);
  }
  if (token && needsScope && !isStrictScopeSuperset(required, token.scope)) {
    throw new Failure('denied', 'Your account lacks a permission that this needs (HTTP 403). Ask for access.');
  }
  const { challenge: earlier } = await context.cache.get();
  const scope = computeScopeUnion(token?.scope, earlier?.scope, required);
  await context.cache.update({ challenge: { scope, metadataUrl: resourceMetadataUrl?.href ?? earlier?.metadataUrl } });
  throw signInNeeded(
    needsScope
      ? 'The server needs more permissions than the sign-in gave (HTTP 403).'
      : 'The server needs a sign-in (HTTP 401).',
  );
}
