import { expect, test } from 'vitest';
import { VIEW_LIMITS } from '../../src/preview/view-limits';
import { Pager } from '../../src/preview/pager';
import { realJobs } from '../support/jobs';
import { textItem } from './samples';

const run = realJobs();
const HUGE = textItem('\n'.repeat(30_000_000));

test('a screen carries only the start of a large text', () => {
  const { bodies, blocks } = new Pager([HUGE], run).opening();
  expect(bodies).toMatchObject([{ kind: 'text', format: 'code', length: 30_000_000 }]);
  expect(blocks.map(({ text }) => text).join('').length).toBeLessThan(40_000);
});

test.each([
  { ask: 'lineStart', line: 29_000_000 },
  { ask: 'blockAt', offset: 29_000_000, separator: ',' },
] as const)('$ask lets other work run, and stops when the content goes', async (query) => {
  const pager = new Pager([HUGE], run);
  setTimeout(() => pager.dispose());
  await expect(pager.answer(0, query)).rejects.toThrow('aborted');
});

test('a search ends with the next one, and when the content goes', async () => {
  const pager = new Pager([textItem(`${'a'.repeat(20_000_000)}Ü`)], run);
  const find = (source: string) =>
    pager.answer(0, { ask: 'matches', pattern: { source, isRegExp: false, matchCase: false }, near: 0 });
  expect(await Promise.allSettled([find('a'), find('ü')])).toMatchObject([
    { reason: { kind: 'cancelled' } },
    { value: { listed: [{ start: 20_000_000 }], count: 1 } },
  ]);
  setTimeout(() => pager.dispose());
  await expect(find('a')).rejects.toMatchObject({ kind: 'cancelled' });
});

test('a search copies no text to the worker, and finds at the offsets of the text', async () => {
  const posted: unknown[] = [];
  const text = `\ufeff${'é😀'.repeat(1_000_000)}needle`;
  const pager = new Pager([textItem(text)], (name, input, signal) => {
    posted.push('text' in input && input.text);
    return run(name, input, signal);
  });
  for (const source of ['nee', 'needle']) {
    const pattern = { source, isRegExp: false, matchCase: false };
    expect(await pager.answer(0, { ask: 'matches', pattern, near: 0 })).toMatchObject({
      listed: [{ start: text.indexOf('needle') }],
    });
  }
  expect(posted[0]).toBeInstanceOf(SharedArrayBuffer);
  expect(posted[1] === posted[0]).toBe(true);
});

test('a large text is never sent whole', async () => {
  await expect(new Pager([HUGE], run).answer(0, { ask: 'text' })).rejects.toThrow('too large');
});

test('bytes are bounded, and come without the rest of their buffer', async () => {
  const bytes = Buffer.alloc(5_000_000, 7);
  const pager = new Pager(
    [{ kind: 'binary', uri: 'a://b', mimeType: '', size: bytes.length, findings: [], bytes }],
    run,
  );
  const answer = (await pager.answer(0, { ask: 'bytes', start: 10, end: 5_000_000 })) as Uint8Array;
  expect(answer.constructor).toBe(Uint8Array);
  expect(answer.buffer.byteLength).toBe(VIEW_LIMITS.bytesPerReply);
});

test('an item or a block that does not exist is no crash', async () => {
  const pager = new Pager([textItem('one')], run);
  await expect(pager.answer(3, { ask: 'block', index: 0 })).rejects.toThrow('no such item');
  expect(await pager.answer(0, { ask: 'block', index: 1e9 })).toMatchObject({ text: '' });
});
