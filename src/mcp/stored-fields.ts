import type * as z from 'zod';
import pLimit from 'p-limit';
import type { StoredText } from '../base/connection';
import { parseJson } from '../base/exact-json';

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

  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.storedText.exclusively?.(work) ?? work();
  }

  update(change: Partial<Value>): Promise<void> {
    return this.#inTurn(async () => {
      const before = await this.get();
      const text = JSON.stringify({ ...before, ...change });
      if (text !== JSON.stringify(before)) await this.storedText.set(text === '{}' ? undefined : text);
    });
  }
}
