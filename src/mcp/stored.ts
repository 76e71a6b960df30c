import type * as z from 'zod';
import type { Slot } from '../core/model/connection';
import { parseJson } from './wire/messages';

/** A slot that holds an object of optional fields. Whatever else it holds counts as empty. */
export class Stored<Value extends object> {
  #writes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly slot: Slot,
    private readonly schema: z.ZodType<Value>,
  ) {}

  async get(): Promise<Partial<Value>> {
    return this.schema.safeParse(parseJson((await this.slot.get()) ?? '')).data ?? {};
  }

  update(change: Partial<Value>): Promise<void> {
    const write = async (): Promise<void> => {
      const before = await this.get();
      const text = JSON.stringify({ ...before, ...change });
      if (text !== JSON.stringify(before)) await this.slot.set(text === '{}' ? undefined : text);
    };
    const written = this.#writes.then(write, write);
    this.#writes = written;
    return written;
  }
}
