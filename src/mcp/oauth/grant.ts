import * as z from 'zod';
import type { RemoteLaunch } from '../../base/configured-server';
import type { ConnectOptions } from '../../base/connection';
import { Failure } from '../../base/failure';
import type { DiscoveryCache, StoredFields } from '../stored-fields';
import { hint } from '../wire/schemas';

const client = z.object({
  client_id: z.string(),
  client_secret: hint(z.string()),
  token_endpoint_auth_method: hint(z.string()),
});

const grant = z.object({
  accessToken: z.string(),
  refreshToken: hint(z.string()),
  /** What the user was asked for. The server may have granted less. */
  scope: hint(z.string()),
  resource: z.string(),
  redirectUrl: z.string(),
  /** Absent for a client that the user configured or entered. */
  registered: hint(client),
});

/** The user's consent to a token of one of the front end's accounts. The token itself is never stored here. */
const account = z.object({ id: z.string(), issuer: z.string(), scopes: z.array(z.string()) });

/** For the user's own client, `issuer` outlives the grant: no other authorization server may see its secret. */
export const storedCredentials = z.object({
  issuer: hint(z.string()),
  grant: hint(grant),
  entered: hint(client),
  account: hint(account),
});

export type OAuthClient = z.infer<typeof client>;
export type Grant = z.infer<typeof grant>;

export interface OAuthContext {
  readonly launch: RemoteLaunch;
  readonly serverUrl: URL;
  readonly credentials: StoredFields<z.infer<typeof storedCredentials>>;
  readonly cache: DiscoveryCache;
  readonly options: ConnectOptions;
}

export function signInNeeded(message: string, cause?: unknown): Failure {
  return new Failure('denied', message, { needs: 'sign-in', cause });
}

export function configuredClient({ oauth }: RemoteLaunch): OAuthClient | undefined {
  return oauth?.clientId ? { client_id: oauth.clientId, client_secret: oauth.clientSecret } : undefined;
}
