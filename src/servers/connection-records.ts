import { hash } from 'node:crypto';
import * as z from 'zod';
import { type ConfiguredServer, originOf } from '../base/configured-server';
import type { ConnectOptions, StoredText } from '../base/connection';
import { type Store, StoredValue } from '../base/store';

const schema = z.object({ fingerprint: z.string(), value: z.string() });

type Stored = z.output<typeof schema>;
type Records = Pick<ConnectOptions, 'remembered' | 'credentials'>;

function recordOf(store: Store, server: ConfiguredServer, kind: 'era' | 'sign-in'): StoredValue<Stored> {
  const { file = '', key } = originOf(server);
  // Every repository may have a `workspace/wiki`, so the file is part of the name.
  const name = hash('sha256', `${file}\n${key}`).slice(0, 24);
  return StoredValue.at(store, { area: kind === 'era' ? 'global' : 'secret', key: `${kind}/${name}`, schema });
}

/** A server's stored era and sign-in. Under another fingerprint they read as empty, and what is stored replaces them. */
export function recordsOf(store: Store, server: ConfiguredServer, fingerprint: string): Records {
  const textIn = (record: StoredValue<Stored>): StoredText => ({
    async get() {
      const stored = await record.read();
      return stored?.fingerprint === fingerprint ? stored.value : undefined;
    },
    set: (value) => (value === undefined ? record.clear() : record.write({ fingerprint, value })),
    exclusively: (work) => store.exclusively?.(record.format.key, work) ?? work(),
  });
  return {
    remembered: textIn(recordOf(store, server, 'era')),
    credentials: textIn(recordOf(store, server, 'sign-in')),
  };
}

/** Deletes the sign-in, whatever its fingerprint, and gives what it was. */
export async function takeSignIn(store: Store, server: ConfiguredServer): Promise<Stored | undefined> {
  const record = recordOf(store, server, 'sign-in');
  const stored = await record.read();
  await record.clear();
  return stored;
}
