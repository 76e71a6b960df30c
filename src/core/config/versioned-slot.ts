import * as z from 'zod';
import type { Slot } from '../model/connection';

const VERSION = 1;
const envelope = z.object({ version: z.number(), data: z.unknown().optional() });

function unwrap(text: string | undefined): z.output<typeof envelope> | undefined {
  try {
    return envelope.parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

/** A value kept with its format version. What a newer release stored is left alone: ours then lasts for the window. */
export class VersionedSlot<Data> {
  #unsaved: Data | undefined;

  constructor(
    private readonly slot: Slot,
    private readonly schema: z.ZodType<Data>,
  ) {}

  async read(): Promise<Data | undefined> {
    const stored = unwrap(await this.slot.get());
    return stored?.version === VERSION ? this.schema.safeParse(stored.data).data : this.#unsaved;
  }

  async write(data: Data): Promise<void> {
    const stored = unwrap(await this.slot.get());
    if (stored && stored.version > VERSION) this.#unsaved = data;
    else await this.slot.set(JSON.stringify({ version: VERSION, data }));
  }

  /** Only for when the user asks to forget it, since this removes any version. */
  async clear(): Promise<void> {
    this.#unsaved = undefined;
    await this.slot.set(undefined);
  }
}
