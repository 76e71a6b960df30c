import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { namesIn, readSmallFile } from '../../base/disk';

/** A folder of files of lines that only their owner can read. Past its limit, the oldest go. Another window may remove any at any time. */
export class ListFiles {
  constructor(
    private readonly root: string,
    private readonly mostBytes: number,
  ) {}

  async read(name: string): Promise<string[] | undefined> {
    const bytes = await readSmallFile(join(this.root, name), this.mostBytes / 2 ** 20);
    return bytes && new TextDecoder().decode(bytes).trimEnd().split('\n');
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
    for (const name of await namesIn(this.root)) {
      if (name.startsWith(prefix) && !isKept(name)) await rm(join(this.root, name), { force: true });
    }
  }

  async #trim(): Promise<void> {
    const paths = (await namesIn(this.root)).map((name) => join(this.root, name));
    const found = await Promise.allSettled(paths.map(async (path) => ({ path, stats: await stat(path) })));
    const files = found.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
    let bytes = 0;
    for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
      bytes += stats.size;
      if (bytes > this.mostBytes) await rm(path, { force: true });
    }
  }
}
