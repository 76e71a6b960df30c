import { writeFile } from 'node:fs/promises';
import { changeFile } from './change-file';
import { readSmallFile } from './disk';
import { Failure, messageOf } from './failure';
import { digestOf } from './json-digest';
import { type Area, type Store, updateIn } from './store';

const MAX_MEGABYTES = 64;

/**
 * Keeps one key of the workspace in a file. Each window has its own copy of the workspace's state and saves it whole,
 * so two windows on one workspace undo each other's changes there. Until the file exists, that state is read.
 * `onCopy` hears, once, where a file that cannot be understood was copied to.
 */
export function withSharedFile(store: Store, sharedKey: string, path: string, onCopy: (copy: string) => void): Store {
  const isShared = (area: Area, key: string): boolean => area === 'workspace' && key === sharedKey;
  const valueOf = async (bytes: Uint8Array | undefined): Promise<unknown> =>
    bytes ? new TextDecoder().decode(bytes) : store.get('workspace', sharedKey);

  async function update(change: (stored: unknown) => Promise<unknown>): Promise<void> {
    const changed: unknown[] = [];
    const rewrite = async (bytes: Uint8Array | undefined): Promise<Uint8Array | undefined> => {
      const value = await change(await valueOf(bytes));
      if (value === undefined) return undefined;
      changed.push(value);
      return Buffer.from(JSON.stringify(value));
    };
    await changeFile(path, rewrite, { maxMegabytes: MAX_MEGABYTES, isPrivate: true }).catch((error: unknown) => {
      throw error instanceof Failure
        ? error
        : new Failure('unavailable', `${path} was not changed. ${messageOf(error)}`);
    });
    if (changed.length > 0) await store.set('workspace', sharedKey, undefined);
  }

  return {
    ...store,
    get: async (area, key) =>
      isShared(area, key) ? valueOf(await readSmallFile(path, MAX_MEGABYTES)) : store.get(area, key),
    set: (area, key, value) =>
      isShared(area, key) ? update(() => Promise.resolve(value ?? null)) : store.set(area, key, value),
    update: (area, key, change) => (isShared(area, key) ? update(change) : updateIn(store, area, key, change)),
    async keepUnreadable(area, key) {
      const bytes = isShared(area, key) && (await readSmallFile(path, MAX_MEGABYTES));
      if (!bytes) return;
      const copy = `${path}.unreadable-${digestOf(Buffer.from(bytes).toString('base64')).slice(0, 8)}`;
      if ((await readSmallFile(copy, MAX_MEGABYTES))?.length === bytes.length) return;
      await writeFile(copy, bytes, { mode: 0o600, flush: true });
      onCopy(copy);
    },
  };
}
