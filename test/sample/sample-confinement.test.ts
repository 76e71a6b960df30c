import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, describe, expect, it } from 'vitest';
import { listDocuments, readDocument } from '../../src/sample/library';

const SEED = 20260728;
const isPosix = process.platform !== 'win32';

const base = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'confinement-')));
const root = path.join(base, 'served');
const INSIDE = ['served/a.md', 'served/docs/a.md', 'served/docs/é 100%.md'];
// The second folder's name begins with the root's, which fools a careless prefix check.
const OUTSIDE = ['a.md', 'served-private/a.md'];
for (const file of [...INSIDE, ...OUTSIDE]) {
  fs.mkdirSync(path.dirname(path.join(base, file)), { recursive: true });
  fs.writeFileSync(path.join(base, file), file);
}
fs.symlinkSync(path.join(base, 'served-private'), path.join(root, 'out'), 'junction');
fs.symlinkSync(path.join(root, 'docs'), path.join(root, 'alias'), 'junction');
if (isPosix) fs.symlinkSync(path.join(base, 'a.md'), path.join(root, 'leak.md'));
afterAll(() => fs.rmSync(base, { recursive: true }));

/** Each file holds its own path. */
const read = async (uri: string) =>
  ((await readDocument(root, uri))?.contents[0] as { text: string } | undefined)?.text;

describe('path confinement', () => {
  it.each([
    ['file:///a.md', 'a.md'],
    ['file:///docs/%C3%A9%20100%25.md', 'docs/é 100%.md'],
  ])('finds %s', async (uri, file) => {
    expect(await read(uri)).toBe(`served/${file}`);
  });

  it.each([
    'file:///../a.md',
    'file:///..%2Fa.md',
    'file:///out/a.md',
    'file:///leak.md',
    'file://elsewhere/a.md',
    'file:////a.md',
    'file:///a.md%00.png',
    'file:///%E0%A4%A',
    'file:///docs',
    'file:///NUL',
    'file:///a.md:stream',
  ])('refuses %s', async (uri) => {
    expect(await read(uri)).toBeUndefined();
  });

  it('lists only what it would serve', async () => {
    const names = (await listDocuments(root)).map(({ name }) => name);
    expect(new Set(names)).toEqual(new Set(['a.md', 'é 100%.md']));
  });

  it('leads to no file outside the root, however a path is spelled', async () => {
    const escapeAll = (text: string) => Buffer.from(text).toString('hex').replace(/../g, '%$&');
    const spelled = (text: fc.Arbitrary<string>) =>
      fc.oneof({ weight: 4, arbitrary: text }, text.map(escapeAll), text.map(escapeAll).map(escapeAll));
    const folder = fc.constantFrom('..', '.', '', 'docs', 'alias', 'out', 'served', 'served-private', base, '\0');
    const step = fc.tuple(spelled(folder), spelled(fc.constantFrom('/', '/', '\\'))).map((parts) => parts.join(''));
    const uri = fc
      .tuple(fc.array(step, { maxLength: 4 }), spelled(fc.constantFrom('a.md', 'leak.md')))
      .map(([steps, name]) => `file:///${steps.join('')}${name}`);

    const served = new Set<string>();
    await fc.assert(
      fc.asyncProperty(uri, async (candidate) => {
        const content = await read(candidate);
        if (!content) return;
        expect(INSIDE).toContain(content);
        served.add(content);
      }),
      { seed: SEED, numRuns: 5000 },
    );
    expect(served).toEqual(new Set(['served/a.md', 'served/docs/a.md']));
  });
});
