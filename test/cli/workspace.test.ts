import { expect, test } from 'vitest';
import { shellWith } from './shell';

test('the command line searches the folder, whose settings can exclude more and never less', async () => {
  const { run, write } = await shellWith({});
  for (const name of ['docs/a.md', 'drafts/b.md', 'node_modules/c.md']) write(`shop/${name}`, 'Backfill in batches.');
  write('shop/.vscode/settings.json', { 'search.exclude': { drafts: true, '**/node_modules': false } });
  const { status, out } = await run(['search', 'backfill', '--server', '@workspace']);
  expect([status, out.match(/(?<= uri=")[^"]+/g)]).toEqual([0, ['docs/a.md']]);
});
