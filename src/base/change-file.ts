import { constants } from 'node:fs';
import * as fs from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import patientFs from 'stubborn-fs';
import { readSmallFile } from './disk';

/** The lock of a process that was killed counts for this long. */
const STALE_LOCK_MS = 5000;
const LOCK_RETRIES = { retries: 150, minTimeout: 10, maxTimeout: 100, randomize: true };
/** On Windows, a rename fails while a virus scanner or another reader has the file open. */
const RENAME_PATIENCE_MS = 5000;

const FULL = 'The disk is full. Free some space.';
const REASONS: Readonly<Record<string, string>> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  ELOCKED: 'Another window is changing it. Try again.',
};

// The library for locks would end this process at a limit on file sizes, where the write should only fail.
process.on('SIGXFSZ', () => undefined);

interface ChangeOptions {
  readonly maxMegabytes?: number;
  /** Whether a new file, and its new folders, are for this user alone. */
  readonly isPrivate?: boolean;
}

/** Where links lead, also when nothing is there yet. */
async function targetOf(path: string): Promise<string> {
  try {
    return await fs.realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    const link = await fs.readlink(path).catch(() => undefined);
    return link === undefined ? path : targetOf(resolve(await fs.realpath(dirname(path)), link));
  }
}

async function replace(path: string, bytes: Uint8Array, exists: boolean, isPrivate: boolean): Promise<void> {
  const draft = `${path}.draft`;
  // A rename would replace a read-only file too.
  if (exists) await fs.access(path, constants.W_OK);
  // A process that was killed may have left one.
  await fs.rm(draft, { force: true });
  try {
    await fs.writeFile(draft, bytes, { flag: 'wx', flush: true, mode: exists || isPrivate ? 0o600 : 0o666 });
    if (exists) {
      const { mode, uid, gid } = await fs.stat(path);
      await patientFs.attempt.chown(draft, uid, gid);
      await patientFs.attempt.chmod(draft, mode);
    }
    await patientFs.retry.rename({ timeout: RENAME_PATIENCE_MS })(draft, path);
  } finally {
    await fs.rm(draft, { force: true });
  }
}

/**
 * The one way to change a stored file. `change` gets what the file holds while no other process can change it, and may
 * give `undefined` to leave it alone. The file is then either whole and new, or as it was, with its mode and its links.
 */
export async function changeFile(
  path: string,
  change: (bytes: Uint8Array | undefined) => Uint8Array | undefined | Promise<Uint8Array | undefined>,
  { maxMegabytes, isPrivate = false }: ChangeOptions = {},
): Promise<void> {
  // Loaded late, since it listens to the signals of the process.
  const { lock } = await import('proper-lockfile');
  try {
    await fs.mkdir(dirname(path), { recursive: true, mode: isPrivate ? 0o700 : undefined });
    const target = await targetOf(path);
    const lost: Error[] = [];
    const onCompromised = (error: Error): void => void lost.push(error);
    const unlock = await lock(target, { realpath: false, stale: STALE_LOCK_MS, retries: LOCK_RETRIES, onCompromised });
    try {
      const before = await readSmallFile(target, maxMegabytes);
      const after = await change(before);
      if (lost.length > 0) throw new Error(REASONS.ELOCKED);
      if (after) await replace(target, after, before !== undefined, isPrivate);
    } finally {
      // What is left of a lock goes stale by itself.
      await unlock().catch(() => undefined);
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (typeof code !== 'string') throw error;
    throw new Error(REASONS[code] ?? `It cannot be written (${code}). Check its permissions.`, { cause: error });
  }
}

/** Runs `work` while no other process changes `path`, or does work under it. The file need not exist. */
export async function whileLocked<T>(path: string, work: () => Promise<T>): Promise<T> {
  let result!: T;
  await changeFile(path, async () => void (result = await work()), { isPrivate: true });
  return result;
}
