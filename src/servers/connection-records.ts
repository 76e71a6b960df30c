import { createHash } from 'node:crypto';
import * as z from 'zod';
import { type ConfiguredServer, originOf } from '../base/configured-server';
import type { ConnectOptions } from '../base/connection';
import { type Area, type Store, StoredValue } from '../base/store';

const schema = z.object({ fingerprint: z.string(), value: z.string() });

export type ConnectionRecords = Pick<ConnectOptions, 'remembered' | 'credentials'>;

/** Every repository may have a `workspace/wiki`, so the file is part of the name. */
function nameOf(server: ConfiguredServer): string {
  const { file = '', key } = originOf(server);
  return createHash('sha256').update(`${file}\n${key}`).digest('hex').slice(0, 24);
}

/** A server's stored era and sign-in. Under another fingerprint they read as empty, and what is stored replaces them. */
export function connectionRecords(
  store: Store,
  server: () => ConfiguredServer,
): (fingerprint: string) => ConnectionRecords {
  const values = new Map<string, StoredValue<z.output<typeof schema>>>();
  const record = (area: Area, key: string, fingerprint: string): ConnectionRecords['remembered'] => {
    const value = values.get(key) ?? new StoredValue(store, { area, key, schema });
    values.set(key, value);
    return {
      async get() {
        const stored = await value.read();
        return stored?.fingerprint === fingerprint ? stored.value : undefined;
      },
      set: (text) => (text === undefined ? value.clear() : value.write({ fingerprint, value: text })),
    };
  };
  return (fingerprint) => ({
    remembered: record('global', `era/${nameOf(server())}`, fingerprint),
    credentials: record('secret', `sign-in/${nameOf(server())}`, fingerprint),
  });
}
