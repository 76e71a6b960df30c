import type * as z from 'zod';
import pLimit from 'p-limit';
import type { Slot } from '../core/model/connection';
import { parseJson } from './wire/messages';

/** A slot that holds an object of optional fields. Whatever else it holds counts as empty. */
export class JsonSlot<Value extends object> {
  readonly #inTurn = pLimit(1);

  constructor(
    private readonly slot: Slot,
    private readonly schema: z.ZodType<Value>,
  ) {}

  async get(): Promise<Partial<Value>> {
    return this.schema.safeParse(parseJson((await this.slot.get()) ?? '')).data ?? {};
  }

  update(change: Partial<Value>): Promise<void> {
    return this.#inTurn(async () => {
      const before = await this.get();
      const text = JSON.stringify({ ...before, ...change });
      if (text !== JSON.stringify(before)) await this.slot.set(text === '{}' ? undefined : text);
    });
  }
}
