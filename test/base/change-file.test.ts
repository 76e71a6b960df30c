import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, expect, test } from 'vitest';
import * as z from 'zod';
import { changeFile } from '../../src/base/change-file';
import { withSharedFile } from '../../src/base/shared-file';
import { StoredList } from '../../src/base/store';
import { editSetFile } from '../../src/sets/set-files';
import { withMembers } from '../../src/sets/set-edits';
import { MemoryStore } from '../support/memory-store';

const root = fs.mkdtempSync(join(tmpdir(), 'change-'));
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));
const newFolder = () => fs.mkdtempSync(join(root, 'case-'));
const onUnix = test.skipIf(process.platform === 'win32');

/** `node writer FILE NAME COUNT SIZE` adds entries to a list in JSON, one change each. */
const writer = join(root, 'writer.cjs');
const contents = `
  import { changeFile } from './src/base/change-file';
  const [file, name, count, size] = process.argv.slice(2);
  const add = (n) => (bytes) => Buffer.from(JSON.stringify([...JSON.parse(bytes ?? '[]'), (name + n).padEnd(size)]));
  (async () => {
    for (let n = 0; n < count; n++) await changeFile(file, add(n), { maxMegabytes: 64 }), console.log(n);
  })().catch((error) => (console.error(error.message), process.exit(1)));`;
buildSync({ stdin: { contents, resolveDir: '.' }, bundle: true, platform: 'node', outfile: writer });
const write = (...args: (string | number)[]) => spawn(process.execPath, [writer, ...args.map(String)]);
const entriesOf = (file: string): string[] => JSON.parse(fs.readFileSync(file, 'utf8'));

test('two processes lose none of each other’s changes', async () => {
  const file = join(newFolder(), 'new/list.json');
  await Promise.all(['a', 'b'].map((name) => once(write(file, name, 50, 0), 'close')));
  expect(new Set(entriesOf(file)).size).toBe(100);
});

test('a writer that is killed leaves the file whole, and the next one clears up after it', async () => {
  const folder = newFolder();
  const file = join(folder, 'list.json');
  for (let round = 0; round < 6; round++) {
    const child = write(file, round, 1000, 300_000);
    await once(child.stdout, 'data');
    setTimeout(() => child.kill('SIGKILL'), round * 5);
    await once(child, 'close');
    expect(entriesOf(file).length).toBeGreaterThan(round);
    // As if its time had passed.
    if (fs.existsSync(`${file}.lock`)) fs.utimesSync(`${file}.lock`, 1e9, 1e9);
  }
  await changeFile(file, () => Buffer.from('[]'), { maxMegabytes: 64 });
  expect(fs.readdirSync(folder)).toEqual(['list.json']);
});

// A limit on the size of files cuts a write short, as a full disk does.
onUnix('a write that is cut short changes nothing', () => {
  const folder = newFolder();
  const file = join(folder, 'list.json');
  fs.writeFileSync(file, '["kept"]');
  const command = ['-c', 'ulimit -f 8; exec "$@"', 'sh', process.execPath, writer, file, 'a', '1', '100000'];
  expect(spawnSync('sh', command, { encoding: 'utf8' })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('EFBIG'),
  });
  expect([entriesOf(file), fs.readdirSync(folder)]).toEqual([['kept'], ['list.json']]);
});

onUnix('a link and the mode stay, also where the link leads to nothing yet', async () => {
  const folder = newFolder();
  const [link, file] = [join(folder, 'link.json'), join(folder, 'file.json')];
  fs.symlinkSync('file.json', link);
  await changeFile(link, () => Buffer.from('[1]'));
  fs.chmodSync(file, 0o664);
  await changeFile(link, () => Buffer.from('[2]'));
  expect([fs.readlinkSync(link), entriesOf(file), fs.statSync(file).mode & 0o777]).toEqual(['file.json', [2], 0o664]);
});

function pinsIn(file: string, copies: string[] = []) {
  return new StoredList(
    withSharedFile(new MemoryStore(), 'pins', file, (copy) => copies.push(copy)),
    'pins',
    z.string(),
  );
}

test('two windows that pin at once keep every pin', async () => {
  const file = join(newFolder(), 'pins.json');
  const windows = [pinsIn(file), pinsIn(file)];
  await Promise.all(Array.from({ length: 40 }, (_, n) => windows[n % 2].update((pins) => [...pins, `pin ${n}`])));
  await windows[0].reload();
  expect(windows[0].items).toHaveLength(40);
});

test.each(['{"version":1,"items":["a"]', '{"version":1,"item":["a"]}', ''])(
  'the damaged pins %j are kept, and the user is told once',
  async (damaged) => {
    const file = join(newFolder(), 'pins.json');
    fs.writeFileSync(file, damaged);
    const copies: string[] = [];
    const pins = pinsIn(file, copies);
    await pins.update((items) => [...items, 'b']);
    expect([pins.items, copies.map((copy) => fs.readFileSync(copy, 'utf8'))]).toEqual([['b'], [damaged]]);
  },
);

test.each([
  [500, 'x', /was not changed.*500 sets at most/],
  [1, 'x'.repeat(2 ** 20 - 100), /was not changed.*1 MB/],
])('a set that would make its file unreadable is refused (%i)', async (count, padding, reason) => {
  const file = join(newFolder(), 'mcp-context.json');
  const sets = Object.fromEntries(Array.from({ length: count }, (_, n) => [`set ${n}`, { items: [] }]));
  const text = `// ${padding}\n${JSON.stringify({ version: 1, sets })}`;
  fs.writeFileSync(file, text);
  const member = { server: 'wiki', uri: `docs://${'a'.repeat(100)}` };
  await expect(editSetFile(file, (old) => withMembers(old, 'one more', [member]))).rejects.toThrow(reason);
  expect(fs.readFileSync(file, 'utf8')).toBe(text);
});
