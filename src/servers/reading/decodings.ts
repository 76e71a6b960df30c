import { hash } from 'node:crypto';
import * as z from 'zod';
import type { Decoding, ValidatedContent } from '../../content/validated-content';
import { maskUri } from '../../secrets/mask';
import { type Store, StoredValue } from '../../base/store';

const MOST = 500;

const schema = z.object({
  /** The newest first. */
  choices: z.array(z.object({ id: z.string(), encoding: z.string().optional(), isBase64: z.boolean().optional() })),
});

type Stored = z.infer<typeof schema>;

function byId(stored: Stored | undefined): ReadonlyMap<string, Decoding> {
  return new Map(stored?.choices.map((choice) => [choice.id, choice]));
}

/** How the user chose to read some of one server's resources. No URI is stored, only a hash. */
export class Decodings {
  readonly #stored: StoredValue<Stored>;
  /** Read once, since every read asks. Only this object changes the choices for its server. */
  #byId: ReadonlyMap<string, Decoding> | undefined;

  constructor(
    store: Store,
    private readonly server: string,
  ) {
    this.#stored = new StoredValue(store, { area: 'workspace', key: 'decodings', schema });
  }

  /** Adds to what was chosen for that item before. */
  async choose(uri: string, decoding: Decoding): Promise<void> {
    const id = this.#idOf(uri);
    const stored = await this.#stored.update(({ choices } = { choices: [] }) => {
      const choice = { ...choices.find((each) => each.id === id), ...decoding, id };
      return { choices: [choice, ...choices.filter((each) => each.id !== id)].slice(0, MOST) };
    });
    this.#byId = byId(stored);
  }

  async apply(content: ValidatedContent): Promise<ValidatedContent> {
    const choices = (this.#byId ??= byId(await this.#stored.read()));
    return choices.size === 0 ? content : content.decoded((uri) => choices.get(this.#idOf(uri)));
  }

  #idOf(uri: string): string {
    return hash('sha256', `${this.server}\n${maskUri(uri)}`, 'base64url');
  }
}
