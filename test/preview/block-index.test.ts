import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BlockIndex } from '../../src/preview/block-index';
import { BLOCK_LENGTH, blockCount } from '../../src/preview/view-limits';
import type { Block } from '../../src/preview/requests';
import { readRows, type Separator } from '../../src/base/csv';
import { awkwardText, SEEDED } from './samples';

const indexOf = (text: string, separator?: Separator): BlockIndex =>
  new BlockIndex(text, new AbortController().signal, separator);

function blocksOf(text: string, separator?: Separator): Promise<Block[]> {
  const index = indexOf(text, separator);
  return Promise.all(Array.from({ length: blockCount(text.length) }, (_, block) => index.block(block)));
}

test('blocks of lines are short, whole in characters, numbered, and add up to the text', () =>
  fc.assert(
    fc.asyncProperty(awkwardText, async (text) => {
      const blocks = await blocksOf(text);
      expect(blocks.map((block) => block.text).join('')).toBe(text);
      for (const block of blocks) {
        expect(block.text.length).toBeLessThanOrEqual(2 * BLOCK_LENGTH);
        expect(block.text.isWellFormed()).toBe(true);
        expect(block.row).toBe(text.slice(0, block.start).split('\n').length - 1);
      }
    }),
    SEEDED,
  ));

test('only a line longer than a block is cut', async () => {
  const short = await blocksOf(`${'x'.repeat(BLOCK_LENGTH - 1)}\n`.repeat(5));
  expect(short.some(({ continues }) => continues)).toBe(false);
  const long = await blocksOf('x'.repeat(3 * BLOCK_LENGTH));
  expect(long.map(({ continues }) => continues)).toEqual([false, true, true]);
});

test('blocks of a table hold the rows of the whole', () =>
  fc.assert(
    fc.asyncProperty(awkwardText, async (text) => {
      const ends: number[] = [];
      for (const block of await blocksOf(text, ',')) {
        expect(block.row).toBe(ends.length);
        for (const { end } of readRows(block.text, ',')) ends.push(block.start + end);
      }
      expect(ends).toEqual(readRows(text, ',').map(({ end }) => end));
    }),
    SEEDED,
  ));

test('an offset leads to the block that holds it', () =>
  fc.assert(
    fc.asyncProperty(awkwardText, fc.nat(), fc.constantFrom(undefined, ',' as const), async (text, seed, separator) => {
      fc.pre(text.length > 0);
      const offset = seed % text.length;
      const index = indexOf(text, separator);
      const block = await index.block(await index.blockAt(offset));
      expect(offset).toBeGreaterThanOrEqual(block.start);
      expect(offset).toBeLessThan(block.start + block.text.length);
    }),
    SEEDED,
  ));

test('a line number leads to its start, or to the end of the text', () =>
  fc.assert(
    fc.asyncProperty(awkwardText, fc.nat(), async (text, seed) => {
      const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1), text.length];
      const line = seed % starts.length;
      expect(await indexOf(text).lineStart(line + 1)).toBe(starts[line]);
    }),
    SEEDED,
  ));

test('a hidden character is judged by its neighbours in the next block', async () => {
  const before = 'x'.repeat(BLOCK_LENGTH - 2);
  const after = 'x'.repeat(BLOCK_LENGTH);
  expect((await blocksOf(`${before}👩\u200d👧${after}`)).flatMap(({ hidden }) => hidden)).toEqual([]);
  expect((await blocksOf(`${before}ab\u200dc${after}`)).flatMap(({ hidden }) => hidden)).toEqual([
    { start: BLOCK_LENGTH, end: BLOCK_LENGTH + 1 },
  ]);
});

test('a quote that never closes is refused', async () => {
  await expect(indexOf(`a,b\n"${'x\n'.repeat(500_000)}`, ',').block(0)).rejects.toThrow('Row 2 is too long');
});
