import { expect, test } from 'vitest';
import { type Collected, Collection } from '../../src/search/collection';

test('adding many rows looks at each of them once, and lists a repeated one once', () => {
  let looks = 0;
  const rowOf = (uri: string) =>
    ({
      title: uri,
      get request() {
        looks++;
        return { targets: [{ server: { key: 'db' }, uri }] };
      },
    }) as unknown as Collected;
  const rows = Array.from({ length: 500 }, (_, index) => rowOf(`table://${index % 400}`));
  const collection = new Collection();
  collection.add(rows);
  expect(looks).toBe(500);
  expect(collection.items.map(({ title }) => title)).toEqual(rows.slice(0, 400).map(({ title }) => title));
});
