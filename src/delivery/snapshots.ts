import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, readdir, readFile, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import type { Chip } from './chips';
import { Failure } from '../base/failure';

const NOTICE = '[This MCP resource attachment has expired. Tell the user to attach it again.]\n';
/** The time of a folder whose files have been replaced. */
const EXPIRED = new Date(86_400_000);

async function writeReadOnly(path: string, body: string | Uint8Array): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeFile(path, body, { mode: 0o400, flag: 'wx' });
}

/** The only content on disk: what the user gave to chat, each chip in a folder with a random name. */
export class Snapshots {
  constructor(readonly root: string) {}

  pathOf(file: string): string {
    return join(this.root, file);
  }

  /** The paths are relative to the root. Chat wants each image alone in a folder. */
  async write({ name, text, images }: Chip): Promise<{ id: string; file: string; imageFiles: string[] }> {
    const id = randomBytes(12).toString('hex');
    const file = join(id, name);
    const imageFiles: string[] = [];
    try {
      await writeReadOnly(this.pathOf(file), text);
      for (const image of images) {
        const imageFile = join(id, parse(image.name).name, image.name);
        await writeReadOnly(this.pathOf(imageFile), image.bytes);
        imageFiles.push(imageFile);
      }
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      const remedy = code === 'ENOSPC' ? 'Free some disk space.' : 'Make it a folder that you may write to.';
      throw new Failure('unavailable', `The attachment cannot be saved in ${this.root}. ${remedy}`, { cause: error });
    }
    return { id, file, imageFiles };
  }

  async read(file: string): Promise<Buffer> {
    return readFile(this.pathOf(file)).catch((error: unknown) => {
      throw new Failure('not-found', 'The snapshot is no longer on disk. Attach the resource again.', { cause: error });
    });
  }

  /** Leaves a notice in the place of each, because a chip whose file is gone sends nothing and says nothing. */
  async expire(madeBefore: number): Promise<void> {
    if (!existsSync(this.root)) return;
    for (const snapshot of await readdir(this.root, { withFileTypes: true })) {
      const folder = this.pathOf(snapshot.name);
      const { mtimeMs } = await stat(folder);
      if (!snapshot.isDirectory() || mtimeMs > madeBefore || mtimeMs <= EXPIRED.getTime()) continue;
      for (const entry of await readdir(folder, { withFileTypes: true })) {
        const path = join(folder, entry.name);
        // Windows does not remove a read-only file.
        await chmod(path, 0o700);
        await rm(path, { recursive: true, force: true });
        await writeReadOnly(entry.isDirectory() ? join(path, 'expired.txt') : path, NOTICE);
      }
      await utimes(folder, EXPIRED, EXPIRED);
    }
  }
}
