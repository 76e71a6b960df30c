import pLimit from 'p-limit';
import * as z from 'zod';
import type { ConnectOptions, StoredText } from '../base/connection';
import { parseJson } from '../base/exact-json';
import { hint } from './wire/schemas';

/** An object of optional fields, stored as JSON. Whatever else is stored counts as empty. */
export class StoredFields<Value extends object> {
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly storedText: StoredText,
    private readonly schema: z.ZodType<Value>,
  ) {}

  async get(): Promise<Partial<Value>> {
    return this.schema.safeParse(parseJson((await this.storedText.get()) ?? '')).data ?? {};
  }

  update(change: Partial<Value>): Promise<void> {
    return this.#inTurn(async () => {
      const before = await this.get();
      const text = JSON.stringify({ ...before, ...change });
      if (text !== JSON.stringify(before)) await this.storedText.set(text === '{}' ? undefined : text);
    });
  }
}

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
