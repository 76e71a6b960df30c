import {
  exchangeAuthorization,
  type FetchLike,
  OAuthError,
  registerClient,
  RegistrationRejectedError,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import { unlessAborted } from '../../core/async/shared-work';
import type { SignInBrowser } from '../../core/model/connection';
import { cancelled, isFailure, messageOf } from '../../core/model/failure';
import { CLIENT_INFO } from '../client-info';
import type { Challenge } from '../discovery-cache';
import { Deadline } from '../async';
import { excerpt } from '../wire/schemas';
import { listenForCallback } from './callback';
import { type OAuthContext, signInNeeded } from './context';
import { type Authority, discover } from './discovery';
import { configuredClient, type OAuthClient } from './grant';
import { assertSafeForSignIn, guardedFetch } from './guarded-fetch';

const USER_PATIENCE_MS = 600_000;
const CONFIGURE_CLIENT = `Register a client with it, and put the id in the server's "oauth" settings.`;

/** The authorization code flow with PKCE, in the user's browser. It ends with a grant in the credentials. */
export async function signIn(context: OAuthContext, challenge: Challenge, browser: SignInBrowser): Promise<void> {
  using deadline = new Deadline(USER_PATIENCE_MS, context.options.signal);
  try {
    await authorize(context, challenge, browser, deadline.signal);
    await context.cache.update({ challenge: undefined });
    context.options.log('Signed in.');
  } catch (error) {
    if (isFailure(deadline.signal.reason, 'timeout')) throw signInNeeded('The sign-in was not finished in time.');
    throw isFailure(error) ? error : signInNeeded(`The sign-in failed: ${reasonOf(error)}`, error);
  }
}

async function authorize(
  context: OAuthContext,
  challenge: Challenge,
  browser: SignInBrowser,
  signal: AbortSignal,
): Promise<void> {
  const fetchFn = guardedFetch(context, signal);
  const authority = await discover(context, challenge, fetchFn);
  const { issuer, metadata, resource, scope } = authority;
  using callback = await listenForCallback(context.launch.oauth?.callbackPort);
  const redirectUrl = await unlessAborted(browser.reachable(callback.url), signal);
  const clientInformation = await clientFor(context, authority, redirectUrl, fetchFn);

  const request = { metadata, clientInformation, resource };
  const { state } = callback;
  const { authorizationUrl, codeVerifier } = await startAuthorization(issuer, {
    ...request,
    redirectUrl,
    scope,
    state,
  });
  assertSafeForSignIn(authorizationUrl, context.serverUrl);
  context.options.log(`Signing in at ${authorizationUrl.origin}.`);
  if (!(await unlessAborted(browser.open(authorizationUrl.href), signal))) throw cancelled();

  const answer = codeFrom(await unlessAborted(callback.received, signal), authority);
  const exchange = { ...request, ...answer, codeVerifier, redirectUri: redirectUrl, fetchFn };
  const { access_token: accessToken, refresh_token: refreshToken } = await exchangeAuthorization(issuer, exchange);
  const registered = configuredClient(context.launch) ? undefined : clientInformation;
  const grant = { accessToken, refreshToken, scope, resource, redirectUrl, registered };
  await context.credentials.update({ issuer, grant });
}

async function clientFor(
  context: OAuthContext,
  authority: Authority,
  redirectUrl: string,
  fetchFn: FetchLike,
): Promise<OAuthClient> {
  const { issuer, metadata, scope } = authority;
  const { issuer: knownIssuer = issuer, grant } = await context.credentials.get();
  const configured = configuredClient(context.launch);
  if (configured && knownIssuer !== issuer) {
    throw signInNeeded('The server has changed its authorization server. Check the configured client, then sign out.');
  }
  if (configured) return configured;
  // A registration can be tied to its redirect address and its scope.
  if (grant?.registered && knownIssuer === issuer && grant.redirectUrl === redirectUrl && grant.scope === scope) {
    return grant.registered;
  }
  if (metadata && !metadata.registration_endpoint) {
    throw signInNeeded(`The authorization server does not register clients by itself. ${CONFIGURE_CLIENT}`);
  }
  const clientMetadata = {
    client_name: CLIENT_INFO.title,
    application_type: 'native',
    redirect_uris: [redirectUrl],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: metadata?.token_endpoint_auth_methods_supported?.find((method) => method === 'none'),
  };
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- its successor needs a metadata document on a web site
  return registerClient(issuer, { metadata, clientMetadata, scope, fetchFn });
}

function codeFrom(query: URLSearchParams, { metadata }: Authority): { authorizationCode: string; iss?: string } {
  const authorizationCode = query.get('code');
  const iss = query.get('iss') ?? undefined;
  // First, because an error from another issuer is not to be believed either.
  const issParameterSupported = metadata?.authorization_response_iss_parameter_supported === true;
  validateAuthorizationResponseIssuer({ iss, expectedIssuer: metadata?.issuer, issParameterSupported });
  if (authorizationCode) return { authorizationCode, iss };
  throw new Error(query.get('error_description') ?? query.get('error') ?? 'the authorization server sent no code.');
}

/** The SDK quotes whole response bodies, which can hold a token. */
function reasonOf(error: unknown): string {
  if (error instanceof RegistrationRejectedError) {
    return `the authorization server refused to register this extension (HTTP ${error.status}). ${CONFIGURE_CLIENT}`;
  }
  if (error instanceof OAuthError) return `the authorization server answered "${excerpt(error.code, 80)}".`;
  if (error instanceof SyntaxError || (error instanceof Error && error.name === 'ZodError')) {
    return 'the authorization server sent a malformed answer.';
  }
  return excerpt(messageOf(error), 300);
}
