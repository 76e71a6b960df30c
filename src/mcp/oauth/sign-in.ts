import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  computeScopeUnion,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  exchangeAuthorization,
  type FetchLike,
  OAuthError,
  registerClient,
  RegistrationRejectedError,
  startAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import type { SignInBrowser } from '../../base/connection';
import { cancelled, Failure, isFailure, messageOf } from '../../base/failure';
import { CLIENT_INFO } from '../client-info';
import type { Challenge } from '../stored-fields';
import { Deadline, unlessAborted } from '../../base/signals';
import { isLoopback } from '../web/public-address';
import { excerpt } from '../wire/schemas';
import { isInnerAddress, PROXY_ADVICE } from '../transport/http-failures';
import { listenForCallback } from './callback';
import { configuredClient, type OAuthClient, type OAuthContext, signInNeeded } from './grant';
import { assertSafeForSignIn, guardedFetch } from './guarded-fetch';

const USER_PATIENCE_MS = 600_000;
const CONFIGURE_CLIENT = `Register a client with it, and put the id in the server's "oauth" settings.`;

/** The context of one sign-in. Its signal also ends its requests. */
type SignInContext = OAuthContext & { readonly signal: AbortSignal; readonly fetchFn: FetchLike };

/** Ends with an account of the front end, or a grant of our own, in the credentials. */
export async function signIn(context: OAuthContext, challenge: Challenge, browser: SignInBrowser): Promise<void> {
  using deadline = new Deadline(USER_PATIENCE_MS, context.options.signal);
  try {
    const { signal } = deadline;
    const attempt = { ...context, signal, fetchFn: guardedFetch(context, signal) };
    const target = await discoverResource(attempt, challenge);
    if (!(await useAccount(attempt, target))) await authorize(attempt, target, browser);
    await context.cache.update({ challenge: undefined });
    context.options.log('Signed in.');
  } catch (error) {
    // So that the next sign-in asks for a client again.
    if (error instanceof OAuthError && error.code === 'invalid_client')
      await context.credentials.update({ entered: undefined });
    if (isFailure(deadline.signal.reason, 'timeout')) throw signInNeeded('The sign-in was not finished in time.');
    throw isFailure(error) ? error : signInNeeded(`The sign-in failed: ${reasonOf(error)}`, error);
  }
}

/** What a server says about the tokens that it takes. */
interface ProtectedResource {
  readonly issuer: string;
  /** False for a server of revision 2025-03-26 that publishes nothing, and is its own authorization server. */
  readonly isDescribed: boolean;
  readonly resource: string;
  readonly scope: string | undefined;
}

interface Authority extends Omit<ProtectedResource, 'isDescribed'> {
  /** Absent for a server of revision 2025-03-26 that relies on the default endpoints. */
  readonly metadata: AuthorizationServerMetadata | undefined;
}

/** Runs anew for each sign-in, so that a change of authorization server is noticed. */
async function discoverResource(context: SignInContext, challenge: Challenge): Promise<ProtectedResource> {
  const { serverUrl, launch, options, fetchFn } = context;
  const where = { resourceMetadataUrl: challenge.metadataUrl };
  const described = await discoverOAuthProtectedResourceMetadata(serverUrl, where, fetchFn).catch((error: unknown) => {
    if (isFailure(error)) throw error;
    options.log('The server publishes no valid metadata about its sign-in.');
    return undefined;
  });
  const configured = launch.oauth?.resource;
  // The query can hold a key, which is no business of the authorization server.
  const resource = configured ?? described?.resource ?? serverUrl.origin + serverUrl.pathname.replace(/^\/$/, '');
  if (configured === undefined) assertNamesServer(new URL(resource), serverUrl);
  const scope =
    computeScopeUnion(launch.oauth?.scopes?.join(' '), challenge.scope) ??
    computeScopeUnion(described?.scopes_supported?.join(' '));
  const issuer = described?.authorization_servers?.[0] ?? new URL('/', serverUrl).href;
  return { issuer, isDescribed: described !== undefined, resource, scope };
}

async function discoverAuthority({ fetchFn }: SignInContext, target: ProtectedResource): Promise<Authority> {
  const { issuer, isDescribed, resource, scope } = target;
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn });
  if (isDescribed && !metadata) {
    throw new Failure('denied', "The server's authorization server publishes no metadata. Tell its operator.");
  }
  // Entra ID and Cognito support S256 without saying so. It is sent in any case.
  if (metadata?.code_challenge_methods_supported?.includes('S256') === false) {
    const message = 'The authorization server does not offer PKCE with S256, so signing in would not be safe.';
    throw new Failure('denied', message);
  }
  const offline = metadata?.scopes_supported?.includes('offline_access') ? 'offline_access' : undefined;
  return { issuer: metadata?.issuer ?? issuer, metadata, resource, scope: scope && computeScopeUnion(scope, offline) };
}

function assertNamesServer(resource: URL, serverUrl: URL): void {
  const configuredResource = resource.href.replace(/\/$/, '');
  if (checkResourceAllowed({ requestedResource: serverUrl, configuredResource })) return;
  const advice = isInnerAddress(resource, serverUrl) ? PROXY_ADVICE : 'Check the configured address.';
  const named = excerpt(`${resource.protocol}//${resource.host}${resource.pathname}`, 200);
  throw new Failure('denied', `The server asks for a token that is meant for another address, ${named}. ${advice}`);
}

/** False where the front end has no account for this issuer, or the user has a client of their own. */
async function useAccount(context: SignInContext, { issuer, scope }: ProtectedResource): Promise<boolean> {
  const { launch, serverUrl, credentials, options, signal } = context;
  const { entered } = await credentials.get();
  const isPrivateChannel = serverUrl.protocol === 'https:' || isLoopback(serverUrl);
  if (!options.accounts || configuredClient(launch) || entered || !isPrivateChannel) return false;
  const request = { issuer, scopes: scope?.split(' ') ?? [] };
  const id = await unlessAborted(options.accounts.choose(request, serverUrl.host), signal);
  if (id === undefined) return false;
  await credentials.update({ account: { ...request, id }, issuer: undefined, grant: undefined });
  return true;
}

/** The authorization code flow with PKCE, in the user's browser. */
async function authorize(context: SignInContext, target: ProtectedResource, browser: SignInBrowser): Promise<void> {
  const { signal, fetchFn } = context;
  const authority = await discoverAuthority(context, target);
  const { issuer, metadata, resource, scope } = authority;
  using callback = await listenForCallback(context.launch.oauth);
  const redirectUrl = await unlessAborted(browser.reachable(callback.url), signal);
  const { source, client: clientInformation } = await clientFor(context, authority, redirectUrl);

  const request = { metadata, clientInformation, resource };
  const start = { ...request, redirectUrl, scope, state: callback.state };
  const { authorizationUrl, codeVerifier } = await startAuthorization(issuer, start);
  assertSafeForSignIn(authorizationUrl, context.serverUrl);
  context.options.log(`Signing in at ${authorizationUrl.origin}.`);
  if (!(await unlessAborted(browser.open(authorizationUrl.href), signal))) throw cancelled();

  const answer = codeFrom(await unlessAborted(callback.received, signal), authority);
  const exchange = { ...request, ...answer, codeVerifier, redirectUri: redirectUrl, fetchFn };
  const { access_token: accessToken, refresh_token: refreshToken } = await exchangeAuthorization(issuer, exchange);
  const registered = source === 'registered' ? clientInformation : undefined;
  const entered = source === 'entered' ? clientInformation : undefined;
  const grant = { accessToken, refreshToken, scope, resource, redirectUrl, registered };
  await context.credentials.update({ issuer, grant, entered, account: undefined });
}

async function clientFor(
  context: SignInContext,
  authority: Authority,
  redirectUrl: string,
): Promise<{ source: 'configured' | 'entered' | 'registered'; client: OAuthClient }> {
  const { issuer, scope } = authority;
  const { issuer: knownIssuer = issuer, grant, entered } = await context.credentials.get();
  const isSameIssuer = knownIssuer === issuer;
  const configured = configuredClient(context.launch);
  if (configured && !isSameIssuer) {
    throw signInNeeded('The server has changed its authorization server. Check the configured client, then sign out.');
  }
  if (configured) return { source: 'configured', client: configured };
  if (entered && isSameIssuer) return { source: 'entered', client: entered };
  // A registration can be tied to its redirect address and its scope.
  if (grant?.registered && isSameIssuer && grant.redirectUrl === redirectUrl && grant.scope === scope) {
    return { source: 'registered', client: grant.registered };
  }
  const registered = await register(context, authority, redirectUrl);
  if (registered) return { source: 'registered', client: registered };

  const { askForClient } = context.options;
  if (!askForClient) {
    throw signInNeeded(`The authorization server does not register this client by itself. ${CONFIGURE_CLIENT}`);
  }
  const answer = await askForClient({ issuer, redirectUrl }, context.signal);
  if (!answer) throw cancelled();
  return { source: 'entered', client: { client_id: answer.id, client_secret: answer.secret } };
}

/** Undefined where the authorization server has no registration, or none for us. */
async function register(
  context: SignInContext,
  { issuer, metadata, scope }: Authority,
  redirectUrl: string,
): Promise<OAuthClient | undefined> {
  if (metadata && !metadata.registration_endpoint) return undefined;
  const clientMetadata = {
    client_name: CLIENT_INFO.title,
    application_type: 'native',
    redirect_uris: [redirectUrl],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: metadata?.token_endpoint_auth_methods_supported?.find((method) => method === 'none'),
  };
  try {
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- its successor needs a metadata document on a web site
    return await registerClient(issuer, { metadata, clientMetadata, scope, fetchFn: context.fetchFn });
  } catch (error) {
    if (!(error instanceof RegistrationRejectedError)) throw error;
    if (error.status >= 500)
      throw signInNeeded(`The authorization server answered HTTP ${error.status}. Try again later.`);
    context.options.log(`The authorization server refused to register this client (HTTP ${error.status}).`);
    return undefined;
  }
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
  if (error instanceof OAuthError) return `the authorization server answered "${excerpt(error.code, 80)}".`;
  if (error instanceof SyntaxError || (error instanceof Error && error.name === 'ZodError')) {
    return 'the authorization server sent a malformed answer.';
  }
  return excerpt(messageOf(error), 300);
}
