import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Store } from './store';

async function readIfThere(path: string): Promise<string | undefined> {
  try {
    return await readFile(path, 'utf8');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/**
 * Keeps one key of the workspace in a file. Each window has its own copy of the workspace's state and saves it whole,
 * so two windows on one workspace undo each other's changes there. Until the file exists, that state is read.
 */
export function withSharedFile(store: Store, sharedKey: string, path: string): Store {
  return {
    onNewerFormat: (key) => store.onNewerFormat(key),
    async get(area, key) {
      const isShared = area === 'workspace' && key === sharedKey;
      return (isShared ? await readIfThere(path) : undefined) ?? store.get(area, key);
    },
    async set(area, key, value) {
      if (area !== 'workspace' || key !== sharedKey) return store.set(area, key, value);
      // Another window must never read half of it.
      const draft = `${path}.${randomUUID()}`;
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFile(draft, JSON.stringify(value ?? null), { mode: 0o600 });
      await rename(draft, path);
      await store.set(area, key, undefined);
    },
  };
}
