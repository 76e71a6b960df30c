import { closeSync, constants, fstatSync, open, read } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { isAbsolute, join, relative, sep, win32 } from 'node:path';
import { promisify } from 'node:util';
import { Failure, isFailure } from '../../base/failure';
import { formatBytes } from '../../base/wording';

/** To open a pipe would otherwise wait for its writer. */
const WITHOUT_WAITING = constants.O_RDONLY | constants.O_NONBLOCK;
const openFile = promisify(open);
const readInto = promisify(read);

/** The real path of a file from the folder, after every link. Undefined where the folder has nothing of that name. */
export async function realPathIn(realFolder: string, path: string): Promise<string[] | undefined> {
  const outside = (): Failure =>
    new Failure('denied', `"${path}" is not inside the workspace. Give a path from its folder, such as docs/guide.md.`);
  // Backslashes part names everywhere, as a colleague on Windows may have written them.
  const names = path.split(/[/\\]/);
  if (win32.isAbsolute(path) || names.includes('..')) throw outside();
  const real = await realpath(join(realFolder, ...names)).catch(() => undefined);
  if (real === undefined) return undefined;
  const inside = relative(realFolder, real);
  if (isAbsolute(inside) || inside.split(sep)[0] === '..') throw outside();
  return inside.split(sep);
}

/** A search reads thousands, so only the steps that wait for the disk go to another thread. */
export async function readRegularFile(location: string, mostBytes: number): Promise<Uint8Array> {
  let file: number | undefined;
  try {
    file = await openFile(location, WITHOUT_WAITING);
    const stats = fstatSync(file);
    if (!stats.isFile()) throw new Failure('not-found', `It is ${stats.isDirectory() ? 'a folder' : 'not a file'}.`);
    if (stats.size > mostBytes) {
      const message = `The file has ${formatBytes(stats.size)}, and the limit is ${formatBytes(mostBytes)}.`;
      throw new Failure('too-large', message, { needs: 'larger-limit' });
    }
    const bytes = Buffer.allocUnsafeSlow(stats.size);
    let length = 0;
    for (let more = true; more && length < bytes.length;) {
      const { bytesRead } = await readInto(file, bytes, length, bytes.length - length, length);
      length += bytesRead;
      more = bytesRead > 0;
    }
    return bytes.subarray(0, length);
  } catch (error) {
    if (isFailure(error)) throw error;
    // The system's message holds a path of this machine.
    const { code = 'unknown' } = error as NodeJS.ErrnoException;
    throw new Failure(code === 'ENOENT' ? 'not-found' : 'denied', `The file cannot be read (${code}).`);
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
