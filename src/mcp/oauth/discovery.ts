import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  computeScopeUnion,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
} from '@modelcontextprotocol/client';
import { Failure, isFailure } from '../../base/failure';
import type { Challenge } from '../stored-fields';
import { isInnerAddress, PROXY_ADVICE } from '../transport/http-failures';
import { excerpt } from '../wire/schemas';
import type { SignInContext } from './grant';

/** What a server says about the tokens that it takes. */
export interface ProtectedResource {
  readonly issuer: string;
  /** False for a server of revision 2025-03-26 that publishes nothing, and is its own authorization server. */
  readonly isDescribed: boolean;
  readonly resource: string;
  readonly scope: string | undefined;
}

export interface Authority extends Omit<ProtectedResource, 'isDescribed'> {
  /** Absent for a server of revision 2025-03-26 that relies on the default endpoints. */
  readonly metadata: AuthorizationServerMetadata | undefined;
}

/** Runs anew for each sign-in, so that a change of authorization server is noticed. */
export async function discoverResource(context: SignInContext, challenge: Challenge): Promise<ProtectedResource> {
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

export async function discoverAuthority({ fetchFn }: SignInContext, target: ProtectedResource): Promise<Authority> {
  const { issuer, isDescribed, resource, scope } = target;
  const metadata = await discoverAuthorizationServerMetadata(issuer, { fetchFn });
  if (isDescribed && !metadata) {
    throw new Failure('denied', "The server's authorization server publishes no metadata. Tell its operator.");
  }
  // Entra ID and Cognito support S256 without saying so. It is sent in any case.
  if (metadata?.code_challenge_methods_supported?.includes('S256') === false) {
    throw new Failure(
      'denied',
      'The authorization server does not offer PKCE with S256, so signing in would not be safe.',
    );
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
