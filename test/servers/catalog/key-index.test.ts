import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyIndex } from '../../../src/servers/catalog/key-index';
import { SEED } from '../../support/contents';

function indexed(keys: string[]) {
  const kept: string[] = [];
  const index = new KeyIndex((position) => kept[position]);
  for (const key of keys) if (index.add(key)) kept.push(key);
  return { kept, index };
}

test('it keeps what a set keeps, and finds each key’s place', () => {
  const key = fc.string({ unit: fc.constantFrom('a', 'b', '\0', '😀'), maxLength: 4 });
  fc.assert(
    fc.property(fc.array(key, { maxLength: 200, size: 'max' }), key, (keys, wanted) => {
      const { kept, index } = indexed(keys);
      expect(kept).toEqual([...new Set(keys)]);
      expect(index.positionOf(wanted) ?? -1).toBe(kept.indexOf(wanted));
    }),
    SEED,
  );
});

test('among so many keys that hashes collide, none is lost', () => {
  const keys = Array.from({ length: 300_000 }, (_, i) => `x://${i}`);
  const { index } = indexed(keys);
  expect(keys.every((key, position) => index.positionOf(key) === position)).toBe(true);
});
