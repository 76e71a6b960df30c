import {
  type AuthorizationServerMetadata,
  checkResourceAllowed,
  computeScopeUnion,
  discoverOAuthServerInfo,
  type FetchLike,
} from '@modelcontextprotocol/client';
import { Failure } from '../../core/model/failure';
import type { Challenge } from '../discovery-cache';
import type { OAuthContext } from './context';

export interface Authority {
  readonly issuer: string;
  /** Absent for a server of revision 2025-03-26 that relies on the default endpoints. */
  readonly metadata: AuthorizationServerMetadata | undefined;
  readonly resource: string;
  readonly scope: string | undefined;
}

/** Runs anew for each sign-in, so that a change of authorization server is noticed. */
export async function discover(
  { serverUrl, launch }: OAuthContext,
  challenge: Challenge,
  fetchFn: FetchLike,
): Promise<Authority> {
  const resourceMetadataUrl = challenge.metadataUrl ? new URL(challenge.metadataUrl) : undefined;
  const found = await discoverOAuthServerInfo(serverUrl, { resourceMetadataUrl, fetchFn });
  const { authorizationServerMetadata: metadata, resourceMetadata } = found;

  if (resourceMetadata && !metadata) {
    throw new Failure('denied', "The server's authorization server publishes no metadata. Tell its operator.");
  }
  if (metadata && !metadata.code_challenge_methods_supported?.includes('S256')) {
    throw new Failure('denied', 'The authorization server does not offer PKCE, so signing in would not be safe.');
  }
  // The query can hold a key, which is no business of the authorization server.
  const resource = resourceMetadata?.resource ?? serverUrl.origin + serverUrl.pathname.replace(/^\/$/, '');
  if (!checkResourceAllowed({ requestedResource: serverUrl, configuredResource: resource })) {
    throw new Failure('denied', 'The server asks for a token that is meant for another address.');
  }

  const wanted =
    computeScopeUnion(launch.oauth?.scopes?.join(' '), challenge.scope) ??
    computeScopeUnion(resourceMetadata?.scopes_supported?.join(' '));
  const offline = metadata?.scopes_supported?.includes('offline_access') ? 'offline_access' : undefined;
  const scope = wanted && computeScopeUnion(wanted, offline);
  return { issuer: metadata?.issuer ?? found.authorizationServerUrl, metadata, resource, scope };
}
