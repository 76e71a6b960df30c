import { expect, test } from 'vitest';
import { joinedRequests } from '../../src/delivery/request';
import { joinScopes } from '../../src/search/scope';
import type { Target } from '../../src/servers/target';

const naming = (uri: string, note?: string) => ({ targets: [{ server: { key: 'wiki' }, uri, note } as Target] });

test('what several choices name is there once, in its first place, with each of their notes', async () => {
  const { targets } = await joinedRequests([
    naming('doc://a', 'Read this first.'),
    naming('doc://b'),
    naming('doc://a', 'It is a draft.'),
    naming('doc://a', 'Read this first.'),
    naming('doc://a'),
  ]);
  expect(targets.map(({ uri, note }) => [uri, note])).toEqual([
    ['doc://a', 'Read this first. It is a draft.'],
    ['doc://b', undefined],
  ]);
});

test('what the user named may still run when a folder holds it too', async () => {
  const [named, listed] = [true, false].map((mayRunLookup) => ({
    targets: [{ ...naming('doc://a').targets[0], mayRunLookup }],
  }));
  expect((await joinedRequests([named, listed])).targets).toMatchObject([{ mayRunLookup: true }]);
  expect((await joinedRequests([listed, named])).targets).toMatchObject([{ mayRunLookup: true }]);
});

test('what several places of a search hold keeps each of their notes', async () => {
  const scopes = ['Ours.', 'Theirs.', undefined].map((note) => ({
    resources: naming('doc://a', note).targets,
    notSearched: [],
  }));
  expect((await joinScopes(scopes)).resources).toMatchObject([{ uri: 'doc://a', note: 'Ours. Theirs.' }]);
});

test('other work runs while many targets are joined', async () => {
  const targets = Array.from({ length: 300_000 }, (_, index) => naming(`doc://${index}`).targets[0]);
  let hasRun = false;
  setImmediate(() => (hasRun = true));
  const joined = await joinedRequests([{ targets }, naming('doc://0')]);
  expect([hasRun, joined.targets.length]).toEqual([true, 300_000]);
});
