// These hold the results at great lengths. `npm run bench -- growth` holds the time.
import { expect, test } from 'vitest';
import { hiddenFolders, topLevel } from '../../../src/servers/catalog/folders';
import { shortName } from '../../../src/secrets/uri-text';
import { UriTemplate } from '../../../src/servers/templates/uri-template';

const LENGTH = 1_000_000;

test('a URI of a million segments takes its place in the tree', async () => {
  const path = 'a/'.repeat(LENGTH);
  const entries = [`x://h/${path}f`, `x://h/${path.slice(0, LENGTH)}g`, 'x://h/b'].map((uri) => ({ uri, name: 'f' }));
  const [deepest] = await topLevel(entries, { sortBy: 'server', audience: 'all' });
  expect(deepest.parentPrefix).toBe('x://h/');
  expect(hiddenFolders(deepest) === path.slice(0, -1)).toBe(true);
});

test('a long segment is named', () => {
  expect(shortName(`x://h/${'a'.repeat(LENGTH)}/7`)).toHaveLength(LENGTH + 2);
});

test('a template of very many variables is read', () => {
  const source = Array.from({ length: 200_000 }, (_, i) => `{v${i}}`).join('/');
  expect(new UriTemplate(source).variables).toHaveLength(200_000);
});
