import * as z from 'zod';
import type { ConnectOptions } from '../base/connection';
import { StoredFields } from './stored-fields';
import { hint } from './wire/schemas';

const discovered = z.object({
  transport: hint(z.enum(['stdio', 'http', 'sse'])),
  era: hint(z.enum(['modern', 'legacy'])),
  /** What the server wanted when it last asked for a sign-in that has not happened yet. */
  challenge: hint(z.object({ scope: hint(z.string()), metadataUrl: hint(z.url()) })),
});

export type DiscoveryCache = StoredFields<z.infer<typeof discovered>>;
export type Challenge = NonNullable<z.infer<typeof discovered>['challenge']>;

/** What earlier connections learned about a server. None of it is secret, and all of it may be out of date. */
export function openCache({ remembered }: ConnectOptions): DiscoveryCache {
  return new StoredFields(remembered, discovered);
}
