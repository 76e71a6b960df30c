import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

const NEWLINE = 10;

function* linesOf(bytes: Buffer): Generator<string> {
  for (let start = 0; start < bytes.length;) {
    const end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
    yield bytes.toString('utf8', start, end);
    start = end;
  }
}

/** Another window may remove any file at any time. */
async function unlessMissing<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** A folder of files of lines that only their owner can read. Past its limit, the oldest go. */
export class ListFiles {
  constructor(
    private readonly root: string,
    private readonly mostBytes: number,
  ) {}

  async read(name: string): Promise<Iterable<string> | undefined> {
    const bytes = await unlessMissing(readFile(join(this.root, name)));
    return bytes && linesOf(bytes);
  }

  async write(name: string, lines: readonly string[]): Promise<void> {
    // Another window must never read half of it.
    const draft = join(this.root, `${name}.${randomUUID()}`);
    await mkdir(this.root, { recursive: true, mode: 0o700 });
    await writeFile(draft, lines, { mode: 0o600 });
    await rename(draft, join(this.root, name));
    await this.#trim();
  }

  /** Those whose names begin so. */
  async remove(prefix: string, isKept: (name: string) => boolean = () => false): Promise<void> {
    for (const name of (await unlessMissing(readdir(this.root))) ?? []) {
      if (name.startsWith(prefix) && !isKept(name)) await rm(join(this.root, name), { force: true });
    }
  }

  async #trim(): Promise<void> {
    const files: { path: string; size: number; mtimeMs: number }[] = [];
    for (const name of await readdir(this.root)) {
      const path = join(this.root, name);
      const stats = await unlessMissing(stat(path));
      if (stats) files.push({ path, size: stats.size, mtimeMs: stats.mtimeMs });
    }
    let bytes = 0;
    for (const { path, size } of files.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
      bytes += size;
      if (bytes > this.mostBytes) await rm(path, { force: true });
    }
  }
}
