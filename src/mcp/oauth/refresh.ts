import { discoverAuthorizationServerMetadata, OAuthError, refreshAuthorization } from '@modelcontextprotocol/client';
import { Failure, isFailure } from '../../base/failure';
import { configuredClient, type Grant, type OAuthContext } from './grant';
import { guardedFetch } from './guarded-fetch';

const PASSING_ERRORS = ['server_error', 'temporarily_unavailable', 'too_many_requests'];

export type Token = Pick<Grant, 'accessToken' | 'scope'>;

export async function currentToken({ credentials, options }: OAuthContext): Promise<Token | undefined> {
  const { grant, account } = await credentials.get();
  if (!account) return grant;
  const accessToken = await options.accounts?.token(account, account.id);
  return accessToken === undefined ? undefined : { accessToken, scope: account.scopes.join(' ') };
}

/** A token to use in place of one that the server has rejected, if there is one to be had without the user. */
export function replaceToken(context: OAuthContext, rejected: Token | undefined): Promise<Token | undefined> {
  // A refresh token that two windows use at once can revoke the whole grant.
  return context.credentials.exclusively(() => nextToken(context, rejected));
}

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
