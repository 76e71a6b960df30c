import * as z from 'zod';
import type { Slot } from '../../core/model/connection';
import type { RemoteLaunch } from '../../core/model/configured-server';
import { JsonSlot } from '../json-slot';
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
  /** Absent for a configured client, whose secret stays in the configuration. */
  registered: hint(client),
});

/** For a configured client, `issuer` outlives the grant: no other authorization server may see its secret. */
const credentials = z.object({ issuer: hint(z.string()), grant: hint(grant) });

export type OAuthClient = z.infer<typeof client>;
export type Grant = z.infer<typeof grant>;
export type Credentials = JsonSlot<z.infer<typeof credentials>>;

export function openCredentials(slot: Slot): Credentials {
  return new JsonSlot(slot, credentials);
}

export function configuredClient({ oauth }: RemoteLaunch): OAuthClient | undefined {
  return oauth?.clientId ? { client_id: oauth.clientId, client_secret: oauth.clientSecret } : undefined;
}
