import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortInSlices } from '../../../src/base/slices';
import { childrenOf, hiddenFolders, type Node, nodeLabel, topLevel } from '../../../src/servers/catalog/folders';
import type { Arrangement } from '../../../src/servers/catalog/order';
import { SEED } from '../../support/contents';

const BY_NAME: Arrangement = { sortBy: 'name', audience: 'all' };
const entry = (uri: string) => ({ uri, name: uri.split('/').at(-1) });
const many = (count: number, prefix: string) => Array.from({ length: count }, (_, i) => entry(`${prefix}${i}`));

async function leavesUnder(nodes: readonly Node[]): Promise<string[]> {
  expect(nodes.length).toBeLessThanOrEqual(1000);
  const under = async (node: Node) =>
    node.type === 'leaf' ? [node.entry.uri] : leavesUnder(await childrenOf(node, 'name'));
  return (await Promise.all(nodes.map(under))).flat();
}

test('a small list stays flat, and each row says where it is', async () => {
  const nodes = await topLevel(['x://h/b/10', 'x://h/a%20a/9'].map(entry), BY_NAME);
  expect(nodes.map((node) => node.type === 'leaf' && `${hiddenFolders(node)}: ${nodeLabel(node)}`)).toEqual([
    'a a: 9',
    'b: 10',
  ]);
});

test('a shared prefix is no folder, a chain of folders is one row, and a lone entry needs none', async () => {
  const entries = [
    ...many(7, 'x://h/r/src/deep/'),
    ...many(7, 'x://h/r/Docs/'),
    entry('x://h/r/lone/file'),
    entry('x://h/r/q?a=b/c'),
  ];
  expect((await topLevel(entries, BY_NAME)).map(nodeLabel)).toEqual(['Docs', 'src/deep', 'c', 'file']);
});

test('a folder’s name shows no credentials', async () => {
  const nodes = await topLevel([...many(7, 'db://app:hunter2@one/'), ...many(7, 'kb://two/')], BY_NAME);
  expect(nodes.map(nodeLabel)).toEqual(['db://app:***@one', 'kb://two']);
});

test('a slash in a password starts no folder', async () => {
  const entries = [...many(7, 'db://app:Sl4sh/one@h/'), ...many(7, 'db://app:Sl4sh/two@h/'), ...many(7, 'db://b/')];
  expect((await topLevel(entries, BY_NAME)).map(nodeLabel)).toEqual(['app:***@h', 'app:***@h', 'b']);
});

test('thousands in one folder split into ranges, in order', async () => {
  const entries = many(5000, 'x://h/');
  const nodes = await topLevel(entries.toReversed(), BY_NAME);
  expect(nodeLabel(nodes[1])).toBe('500 … 999');
  expect(await leavesUnder(nodes)).toEqual(entries.map(({ uri }) => uri));
});

test('sorting and the audience filter follow the annotations', async () => {
  const entries = [
    { ...entry('x://none'), annotations: undefined },
    { ...entry('x://new'), annotations: { priority: 0, lastModified: 9, audience: ['user' as const] } },
    { ...entry('x://top'), annotations: { priority: 1, lastModified: 1, audience: ['assistant' as const] } },
  ];
  const labels = async (arrangement: Partial<Arrangement>) =>
    (await topLevel(entries, { ...BY_NAME, ...arrangement })).map(nodeLabel).join();
  expect(await labels({ sortBy: 'priority' })).toBe('top,new,none');
  expect(await labels({ sortBy: 'lastModified' })).toBe('new,top,none');
  expect(await labels({ sortBy: 'server', audience: 'assistant' })).toBe('none,top');
});

test('every URI is in the tree exactly once, however it is spelled', async () => {
  const uri = fc
    .array(fc.constantFrom('a', 'b', '/', '//', ':', '?', '#', '%', '..', 'é'), { maxLength: 8 })
    .map((parts) => parts.join(''));
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(uri, { maxLength: 60, size: 'max' }), async (uris) => {
      expect((await leavesUnder(await topLevel(uris.map(entry), BY_NAME))).sort()).toEqual(uris.toSorted());
    }),
    SEED,
  );
});

test('the sliced sort is stable', async () => {
  const items = Array.from({ length: 9000 }, (_, i) => ({ i, key: (i * 7919) % 13 }));
  const byKey = (a, b) => a.key - b.key;
  expect(await sortInSlices(items, byKey)).toEqual(items.toSorted(byKey));
});
