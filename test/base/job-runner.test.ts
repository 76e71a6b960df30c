import { expect, test } from 'vitest';
import { realJobs } from '../support/jobs';

const run = realJobs();
const pattern = (source: string) => ({ source, isRegExp: true, matchCase: true });
const lineOf = async (line: number, signal?: AbortSignal) =>
  (await run('findLines', { text: `${'\n'.repeat(line - 1)}x`, pattern: pattern('x'), limit: 1 }, signal))[0].line;
const endless = (signal: AbortSignal) =>
  run('findLines', { text: `${'a'.repeat(80)}!`, pattern: pattern('(a+)+$'), limit: 1 }, signal);

test('jobs of different kinds that are given at once each get their own answer', async () => {
  const scan = run('findSecrets', { text: 'pw = "marmalade"', file: { paths: ['a.py'], language: 'python' } });
  expect(await Promise.all([scan, lineOf(2), lineOf(3)])).toEqual([[{ start: 6, end: 15, kind: 'password' }], 2, 3]);
});

test('a job that is cancelled, at work or while it waits, costs no other its answer', async () => {
  const [working, waiting] = [new AbortController(), new AbortController()];
  const outcomes = Promise.allSettled([endless(working.signal), lineOf(2), endless(waiting.signal), lineOf(4)]);
  working.abort();
  waiting.abort();
  const cancelled = { reason: { kind: 'cancelled' } };
  expect(await outcomes).toMatchObject([cancelled, { value: 2 }, cancelled, { value: 4 }]);
});
