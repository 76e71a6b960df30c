import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { whileLocked } from '../../src/base/change-file';
import { withSealedSecrets } from '../../src/base/sealed-secrets';
import { MemoryStore } from '../support/memory-store';

const root = fs.mkdtempSync(join(tmpdir(), 'sealed-'));
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

/** A window starts with a copy of what its browser has stored. */
function newFile() {
  const path = join(fs.mkdtempSync(join(root, 'case-')), 'secrets.json');
  const open = async (secret: Record<string, unknown> = {}) => {
    const own = new MemoryStore({ secret });
    const store = withSealedSecrets(own, path);
    await store.get('secret', 'any');
    return { store, copy: own.held.secret };
  };
  return { path, open };
}

test("two windows see each other's secrets and lose none, and the file shows neither names nor values", async () => {
  const { path, open } = newFile();
  const first = await open();
  const second = await open(first.copy);
  await Promise.all([
    first.store.set('secret', 'input', 'marmalade'),
    second.store.set('secret', 'grant', 'swordfish'),
  ]);
  expect([await second.store.get('secret', 'input'), await first.store.get('secret', 'grant')]).toEqual([
    'marmalade',
    'swordfish',
  ]);
  expect(fs.readFileSync(path, 'utf8')).not.toMatch(/marmalade|swordfish|input|grant/);
});

test('what an earlier release stored is read, and a deletion holds in a browser with another key too', async () => {
  const { open } = newFile();
  const [here, there] = [await open({ grant: 'old' }), await open({ grant: 'old' })];
  await here.store.set('secret', 'grant', 'new');
  expect([await here.store.get('secret', 'grant'), await there.store.get('secret', 'grant')]).toEqual(['new', 'old']);
  await here.store.set('secret', 'grant', undefined);
  expect(await there.store.get('secret', 'grant')).toBeUndefined();
});

test('a file of a later release is left alone', async () => {
  const { path, open } = newFile();
  const { store } = await open();
  fs.writeFileSync(path, '{"version": 2}');
  await expect(store.set('secret', 'a', 'b')).rejects.toThrow('newer release');
  expect(fs.readFileSync(path, 'utf8')).toBe('{"version": 2}');
});

test('work under one lock takes turns', async () => {
  const steps: string[] = [];
  const work = async () => {
    steps.push('start');
    await setTimeout(20);
    return steps.push('end');
  };
  const results = await Promise.all([1, 2].map(() => whileLocked(join(root, 'lock'), work)));
  expect([steps, results.sort()]).toEqual([
    ['start', 'end', 'start', 'end'],
    [2, 4],
  ]);
});
