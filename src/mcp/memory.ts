import * as z from 'zod';
import type { Slot } from '../core/model/connection';
import { JsonSlot } from './json-slot';
import { hint } from './wire/hints';

const memory = z.object({
  transport: hint(z.enum(['stdio', 'http', 'sse'])),
  era: hint(z.enum(['modern', 'legacy'])),
  /** What the server wanted when it last asked for a sign-in that has not happened yet. */
  challenge: hint(z.object({ scope: hint(z.string()), metadataUrl: hint(z.url()) })),
});

export type Memory = JsonSlot<z.infer<typeof memory>>;
export type Challenge = NonNullable<z.infer<typeof memory>['challenge']>;

/** What earlier connections learned about a server. None of it is secret, and all of it may be out of date. */
export function openMemory(slot: Slot): Memory {
  return new JsonSlot(slot, memory);
}
