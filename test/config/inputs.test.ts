import { setImmediate as tick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { FakeHost, USER, WORKSPACE } from './fake-host';

const inputs = [
  { id: 'key', type: 'promptString', password: true },
  { id: 'stage', type: 'pickString', options: ['test', { label: 'Production', value: 'live' }] },
  { id: 'port', type: 'command', command: 'ports.next' },
];
const fileWith = (...args: string[]): object => ({ inputs, servers: { wiki: { command: 'wiki', args } } });

test('an input is asked once, kept only as a secret, and not searched for variables', async () => {
  const host = new FakeHost({ [USER]: fileWith('${input:key}', '${input:key}') }, { answer: () => '${userHome}' });
  await expect(host.prepare('wiki', { interactive: false })).rejects.toMatchObject({ kind: 'denied' });
  await Promise.all([host.prepare(), host.prepare()]);
  host.newWindow();
  const { launch, secrets } = await host.prepare('wiki', { interactive: false });
  expect(launch).toHaveProperty('args', ['${userHome}', '${userHome}']);
  expect([host.events, secrets, Object.keys(host.store.held.global).length]).toEqual([
    ['input key'],
    ['${userHome}'],
    0,
  ]);
});

test('an answer serves neither another file nor another definition', async () => {
  const host = new FakeHost({ [USER]: fileWith('${input:key}'), [WORKSPACE]: fileWith('${input:key}') });
  await host.prepare('user/wiki');
  await host.prepare('workspace/wiki');
  host.files[USER] = fileWith('--key', '${input:key}');
  await host.prepare('user/wiki');
  expect(host.events).toEqual(['input key', 'approval', 'input key', 'input key']);
});

test('a reset withdraws the launch, and the new answer gives a new fingerprint', async () => {
  const host = new FakeHost({ [USER]: fileWith('${input:key}') });
  const before = await host.prepare();
  await host.launcher.resetInputs(host.server());
  expect(JSON.stringify(host.store.held.secret)).not.toContain('typed-key');
  host.answer = () => 'second';
  expect((await host.prepare()).fingerprint).not.toBe(before.fingerprint);
  expect(host.withdrawn).toEqual(['user/wiki']);
});

test('cancelling keeps the earlier answers', async () => {
  const host = new FakeHost({ [USER]: fileWith('${input:key}', '${input:stage}') });
  host.answer = ({ id }) => (id === 'key' ? '' : undefined);
  await expect(host.prepare()).rejects.toMatchObject({ kind: 'cancelled' });
  host.answer = ({ input }) => input.options[1]?.value;
  expect((await host.prepare()).launch).toHaveProperty('args', ['', 'live']);
  expect(host.events).toEqual(['input key', 'input stage', 'input stage']);
});

test('a command runs for each start by the user, and never for another', async () => {
  const host = new FakeHost({ [USER]: fileWith('${input:port}') });
  await host.prepare();
  await host.prepare();
  expect((await host.prepare('wiki', { interactive: false })).launch).toHaveProperty('args', ['result-of-ports.next']);
  expect(host.events).toEqual(['command ports.next', 'command ports.next']);
});

test('questions take turns, and a start that waits for its turn can be cancelled or needs none', async () => {
  const asking = { command: '${input:key}' };
  const host = new FakeHost({
    [USER]: { inputs, servers: { a: asking, b: asking, c: asking, plain: { command: 'p' } } },
  });
  const open: ((answer: string) => void)[] = [];
  host.answer = () => new Promise((resolve) => open.push(resolve));
  const abort = new AbortController();
  const [a, b, c] = [host.prepare('a'), host.prepare('b', { signal: abort.signal }), host.prepare('c')];
  await host.prepare('plain');
  await tick();
  abort.abort();
  await expect(b).rejects.toMatchObject({ kind: 'cancelled' });
  expect(open).toHaveLength(1);
  open[0]?.('first');
  await tick();
  open[1]?.('third');
  expect(await Promise.all([a, c])).toMatchObject([{ launch: { command: 'first' } }, { launch: { command: 'third' } }]);
});
