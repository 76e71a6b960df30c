import { hash } from 'node:crypto';
import * as z from 'zod';
import { type ConfiguredServer, originOf } from '../base/configured-server';
import type { ConnectOptions, StoredText } from '../base/connection';
import { type Store, StoredValue } from '../base/store';

const schema = z.object({ fingerprint: z.string(), value: z.string() });

type Stored = z.output<typeof schema>;
type Kind = 'era' | 'sign-in';

/** Every repository may have a `workspace/wiki`, so the file is part of the name. */
function nameOf(server: ConfiguredServer): string {
  const { file = '', key } = originOf(server);
  return hash('sha256', `${file}\n${key}`).slice(0, 24);
}

/** A server's stored era and sign-in. Under another fingerprint they read as empty, and what is stored replaces them. */
export class ConnectionRecords {
  readonly #values = new Map<string, StoredValue<Stored>>();

  constructor(
    private readonly store: Store,
    private readonly server: () => ConfiguredServer,
  ) {}

  of(fingerprint: string): Pick<ConnectOptions, 'remembered' | 'credentials'> {
    return { remembered: this.#text('era', fingerprint), credentials: this.#text('sign-in', fingerprint) };
  }

  /** Deletes the sign-in, whatever its fingerprint, and gives what it was. */
  async takeSignIn(): Promise<Stored | undefined> {
    const { value } = this.#record('sign-in');
    const stored = await value.read();
    await value.clear();
    return stored;
  }

  #record(kind: Kind): { key: string; value: StoredValue<Stored> } {
    const key = `${kind}/${nameOf(this.server())}`;
    const area = kind === 'era' ? 'global' : 'secret';
    const value = this.#values.get(key) ?? new StoredValue(this.store, { area, key, schema });
    this.#values.set(key, value);
    return { key, value };
  }

  #text(kind: Kind, fingerprint: string): StoredText {
    const { key, value } = this.#record(kind);
    return {
      async get() {
        const stored = await value.read();
        return stored?.fingerprint === fingerprint ? stored.value : undefined;
      },
      set: (text) => (text === undefined ? value.clear() : value.write({ fingerprint, value: text })),
      exclusively: (work) => this.store.exclusively?.(key, work) ?? work(),
    };
  }
}
