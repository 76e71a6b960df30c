import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import * as z from 'zod';
import { changeFile } from './change-file';
import { readSmallFile } from './disk';
import { Failure } from './failure';
import { digestOf } from './json-digest';
import { type Store, updateIn } from './store';

const KEY_NAME = 'sealedSecrets.key';
const MAX_MEGABYTES = 64;
/** Each browser has a key of its own, and a browser that forgets its storage leaves one behind. */
const MOST_KEYS = 8;

/** By the digest of a secret's name. `sealed` is by the digest of a key. */
const entry = z.object({ sealed: z.record(z.string(), z.string()), wasDeleted: z.boolean() });
const fileFormat = z.object({ version: z.literal(1), entries: z.record(z.string(), entry) });
type Entries = z.output<typeof fileFormat>['entries'];

function seal(text: string, key: Buffer): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv('aes-256-gcm', key, nonce);
  const body = Buffer.concat([cipher.update(text), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64');
}

function unseal(sealed: string, key: Buffer): string {
  const bytes = Buffer.from(sealed, 'base64');
  const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, 12)).setAuthTag(bytes.subarray(12, 28));
  return Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString();
}

/**
 * In a browser, each window loads the editor's secret storage once and saves it whole, so windows miss and undo each
 * other's changes. This keeps only a key there, and the secrets in a file that the key encrypts. A secret that the file
 * does not know is read from where earlier releases kept it. Deleting one holds for every key.
 */
export function withSealedSecrets(store: Store, path: string): Store {
  // Made at once, so that every window that opens later loads it.
  const ownKey = (async (): Promise<{ key: Buffer; id: string }> => {
    const stored = await store.get('secret', KEY_NAME);
    const text = typeof stored === 'string' ? stored : randomBytes(32).toString('base64');
    if (text !== stored) await store.set('secret', KEY_NAME, text);
    return { key: Buffer.from(text, 'base64'), id: digestOf(text).slice(0, 16) };
  })();
  ownKey.catch(() => undefined);

  function entriesOf(bytes: Uint8Array | undefined): Entries {
    try {
      return bytes ? fileFormat.parse(JSON.parse(new TextDecoder().decode(bytes))).entries : {};
    } catch {
      const advice = 'Update the extension, or delete that file and enter your keys again.';
      throw new Failure('unavailable', `${path} is damaged, or a newer release wrote it. ${advice}`);
    }
  }

  async function valueIn(entries: Entries, name: string): Promise<unknown> {
    const { key, id } = await ownKey;
    const { sealed, wasDeleted } = entries[digestOf(name)] ?? {};
    if (sealed?.[id] !== undefined) return unseal(sealed[id], key);
    return wasDeleted ? undefined : store.get('secret', name);
  }

  /** `change` gives the new text, null to delete it, or undefined to leave it alone. */
  async function update(name: string, change: (stored: unknown) => Promise<unknown>): Promise<void> {
    const { key, id } = await ownKey;
    const rewrite = async (bytes: Uint8Array | undefined): Promise<Uint8Array | undefined> => {
      const entries = entriesOf(bytes);
      const value = await change(await valueIn(entries, name));
      if (value === undefined) return undefined;
      const { sealed = {}, wasDeleted = false } = entries[digestOf(name)] ?? {};
      const others = Object.entries(sealed).filter(([other]) => other !== id);
      entries[digestOf(name)] =
        typeof value === 'string'
          ? { sealed: { ...Object.fromEntries(others.slice(1 - MOST_KEYS)), [id]: seal(value, key) }, wasDeleted }
          : { sealed: {}, wasDeleted: true };
      return Buffer.from(JSON.stringify({ version: 1, entries }));
    };
    await changeFile(path, rewrite, { maxMegabytes: MAX_MEGABYTES, isPrivate: true });
  }

  return {
    ...store,
    get: async (area, name) =>
      area === 'secret' ? valueIn(entriesOf(await readSmallFile(path, MAX_MEGABYTES)), name) : store.get(area, name),
    async set(area, name, value) {
      if (area !== 'secret') return store.set(area, name, value);
      await update(name, () => Promise.resolve(value ?? null));
      if ((await store.get(area, name)) !== undefined) await store.set(area, name, undefined);
    },
    update: (area, name, change) => (area === 'secret' ? update(name, change) : updateIn(store, area, name, change)),
  };
}
