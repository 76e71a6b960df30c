import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskUri } from '../../src/secrets/mask';
import { Ranking } from '../../src/search/names/ranking';
import { SEEDED } from '../preview/samples';

const entries = [
  { uri: 'kb://notes/1', name: 'notes', description: 'How we deploy on Fridays' },
  { uri: 'kb://deploy/history', name: 'history' },
  { uri: 'kb://r/redeploy', name: 'redeploy' },
  { uri: 'kb://r/2', name: 'r2', title: 'Deploy runbook' },
  { uri: 'kb://r/3', name: 'deploy' },
  { uri: 'kb://r/%E8%A8%AD%E8%A8%88%E6%9B%B8', name: 'Café' },
  { uri: 'db://app:hunter2@host/x', name: 'table' },
  { uriTemplate: 'logs://{service}', name: 'Журнал' },
];
const find = async (query: string) =>
  (await new Ranking(query, 9).over([{ server: 's', maskUri, entries }])).hits.map(({ entry }) => entry.name);

test.each([
  ['deploy', ['deploy', 'r2', 'redeploy', 'history', 'notes']],
  ['RUNBOOK deploy', ['r2']],
  ['dplrnbk', ['r2']],
  ['cafe', ['Café']],
  ['設計', ['Café']],
  ['журн', ['Журнал']],
  ['service', ['Журнал']],
  ['hunter2', []],
  ['note', ['notes']],
])('%s finds %j', async (query, names) => {
  expect(await find(query)).toEqual(names);
});

test('it goes on as pages arrive, and starts over when a list is replaced', async () => {
  const ranking = new Ranking('n-29999', 3);
  const growing = [];
  const best = async (list) =>
    (await ranking.over([{ server: 's', maskUri, entries: list }])).hits.map(({ entry }) => entry.name);
  for (let i = 0; i < 30_000; i++) {
    growing.push({ uri: `x://${i}`, name: `n-${i}` });
    if (i % 10_000 === 0) expect(await best(growing)).not.toContain('n-29999');
  }
  expect(await best(growing)).toEqual(['n-29999']);
  expect(await best([{ uri: 'x://a', name: 'other' }])).toEqual([]);
});

test('a word finds its own entry, whatever the entries around it hold', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.string({ unit: fc.constantFrom('\0', '\n', '\t', 'İ', 'ﬃ', '\u0301', '%00', '😀') }), {
        minLength: 1,
      }),
      fc.nat(1199),
      async (awkward, wanted) => {
        const list = Array.from({ length: 1200 }, (_, i) => {
          const text = awkward[i % awkward.length];
          return { uri: `x://${text}`, name: `${text}n${i}.`, description: text };
        });
        const { hits, exactCount } = await new Ranking(`n${wanted}.`, 1).over([
          { server: 's', maskUri, entries: list },
        ]);
        expect([hits[0].entry, exactCount]).toEqual([list[wanted], 1]);
      },
    ),
    { ...SEEDED, numRuns: 30 },
  ));

test.each([
  [10, ['runbook']],
  [3000, []],
])('scattered letters in a page of %i find %j while more is to come, and all at the end', async (size, early) => {
  const ranking = new Ranking('rnbk', 3);
  const list = [];
  const best = async (isGrowing: boolean) =>
    (await ranking.over([{ server: 's', maskUri, entries: list, isGrowing }])).hits.map(({ entry }) => entry.name);
  await best(true);
  list.push(...Array.from({ length: size }, (_, i) => ({ uri: `x://${i}`, name: i === 5 ? 'runbook' : 'other' })));
  expect([await best(true), await best(false)]).toEqual([early, ['runbook']]);
});
