import {
  computeScopeUnion,
  discoverAuthorizationServerMetadata,
  extractWWWAuthenticateParams,
  isStrictScopeSuperset,
  OAuthError,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { unlessAborted } from '../../base/signals';
import { Failure, isFailure } from '../../base/failure';
import { discard } from '../transport/body';
import type { Endpoint, HttpRequest } from '../transport/endpoint';
import { configuredClient, type Grant, type OAuthContext, signInNeeded } from './grant';
import { guardedFetch } from './guarded-fetch';

const PASSING_ERRORS = ['server_error', 'temporarily_unavailable', 'too_many_requests'];

type Token = Pick<Grant, 'accessToken' | 'scope'>;

/** Adds the access token, and renews it when it is rejected. What needs the user is noted for the next sign-in. */
export async function authorizeEndpoint(endpoint: Endpoint, context: OAuthContext): Promise<Endpoint> {
  let token = await currentToken(context);
  let renewal: Promise<void> | undefined;

  /** One at a time, in all windows: a refresh token that is used twice can revoke the whole grant. */
  async function renew(): Promise<void> {
    const next = (): Promise<Token | undefined> => nextToken(context, token);
    token = await (context.options.credentials.exclusively?.(next) ?? next()).finally(() => (renewal = undefined));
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

async function currentToken({ credentials, options }: OAuthContext): Promise<Token | undefined> {
  const { grant, account } = await credentials.get();
  if (!account) return grant;
  const accessToken = await options.accounts?.token(account, account.id);
  return accessToken === undefined ? undefined : { accessToken, scope: account.scopes.join(' ') };
}

/** A token to use in place of one that the server has rejected, if there is one to be had without the user. */
async function nextToken(context: OAuthContext, rejected: Token | undefined): Promise<Token | undefined> {
  const { issuer, grant, account } = await context.credentials.get();
  if (account) return currentToken(context);
  // Other windows share the credentials: one of them may have refreshed, signed in or signed out, now or meanwhile.
  if (grant?.accessToken !== rejected?.accessToken) return grant;
  if (!issuer || !grant) return undefined;
  const renewed = await refresh(context, issuer, grant);
  const { grant: latest } = await context.credentials.get();
  if (latest?.accessToken !== grant.accessToken) return latest;
  await context.credentials.update({ grant: renewed, issuer: renewed || !grant.registered ? issuer : undefined });
  context.options.log(renewed ? 'Refreshed the access token.' : 'The sign-in has expired.');
  return renewed;
}

async function refresh(context: OAuthContext, issuer: string, grant: Grant): Promise<Grant | undefined> {
  const { refreshToken, resource } = grant;
  const clientInformation =
    grant.registered ?? configuredClient(context.launch) ?? (await context.credentials.get()).entered;
  if (!refreshToken || !clientInformation) return undefined;
  // Never cancelled: a rotated token that nobody stores would sign the user out.
  const fetchFn = guardedFetch(context);
  try {
    const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn });
    const tokens = await refreshAuthorization(issuer, { metadata, clientInformation, refreshToken, resource, fetchFn });
    return { ...grant, accessToken: tokens.access_token, refreshToken: tokens.refresh_token };
  } catch (cause) {
    if (cause instanceof OAuthError && !PASSING_ERRORS.includes(cause.code)) return undefined;
    const reason = isFailure(cause) ? cause.message : 'Try again later, or sign out and in.';
    throw new Failure('unavailable', `The sign-in could not be renewed. ${reason}`);
  }
}
