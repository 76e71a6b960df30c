import { expect, test } from 'vitest';
import { joinedRequests } from '../../src/delivery/request';
import type { Target } from '../../src/servers/target';

const naming = (uri: string, note?: string) => ({ targets: [{ server: { key: 'wiki' }, uri, note } as Target] });

test('what several choices name is there once, in its first place, with each of their notes', () => {
  const { targets } = joinedRequests([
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
