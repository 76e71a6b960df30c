import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { type Store, StoredValue } from '../../base/store';
import { keyedDigestOf } from '../../base/json-digest';

/** Hashes under a key that is made on first use and kept in secret storage. */
export function fingerprinter(store: Store): (value: unknown) => Promise<string> {
  const schema = z.object({ data: z.string() });
  const stored = new StoredValue(store, { area: 'secret', key: 'config.fingerprintKey', schema });
  let key: { data: string } | undefined;
  return async (value) => {
    key ??= (await stored.read()) ?? (await stored.update((made) => made ?? { data: randomBytes(32).toString('hex') }));
    return keyedDigestOf(value, key.data);
  };
}
