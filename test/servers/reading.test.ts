import { expect, test } from 'vitest';
import type { Ask } from '../../src/base/question';
import { batchConnector } from '../../src/servers/server';
import { coreFor } from '../support/core';
import { never, RpcError } from '../support/wire-server';
import { USER, world } from '../support/world';

const FORM = {
  method: 'elicitation/create',
  params: { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } },
};
const ASKS = { resultType: 'input_required', inputRequests: { sure: FORM }, requestState: 'state' };
const accept: Ask = async () => ({ action: 'accept', content: {} });

/** Counts its reads, and lets each be cached unless `answer` says otherwise. */
async function counter(answer: (params) => unknown = () => ({})) {
  let count = 0;
  const read = async (params) => ({
    contents: [{ uri: params.uri, text: `read ${++count}` }],
    ttlMs: 1e6,
    ...((await answer(params)) as object),
  });
  const made = await world({ wire: 'stdio', era: 'modern', handlers: { 'resources/read': read } });
  const text = async (options = {}, uri = 'x://a') =>
    ((await made.reader.read(uri, { ...USER, ...options })).items[0] as { text: string }).text;
  return { ...made, text };
}

test('reads share a request and the cache, until a refresh or a new connection', async () => {
  const { text, session } = await counter();
  expect([...(await Promise.all([text(), text()])), await text()]).toEqual(['read 1', 'read 1', 'read 1']);
  expect([await text({ refresh: true }), await text()]).toEqual(['read 2', 'read 2']);
  await session.restart();
  expect(await text()).toBe('read 3');
});

test('a time of zero is never cached', async () => {
  const { text } = await counter(() => ({ ttlMs: 0 }));
  expect([await text(), await text()]).toEqual(['read 1', 'read 2']);
});

test('a shared read is cancelled only by the last who waits for it', async () => {
  const { text, wire } = await counter(never);
  const callers = [new AbortController(), new AbortController()];
  const outcomes = callers.map(({ signal }) => text({ signal }).catch(({ kind }) => kind));
  await expect.poll(() => wire.received('resources/read')).toHaveLength(1);
  callers[0].abort();
  expect([await outcomes[0], wire.received('notifications/cancelled')]).toEqual(['cancelled', []]);
  callers[1].abort();
  await expect.poll(() => wire.received('notifications/cancelled')).toHaveLength(1);
});

test('a read that a change overtakes is not cached', async () => {
  let release: (value: object) => void;
  const held = new Promise<object>((resolve) => (release = resolve));
  const { text, wire, reader, session } = await counter(() => held);
  await session.connect(USER);
  let updates = 0;
  const watch = reader.watch('x://a', { onUpdate: () => updates++, onLiveness: () => {} });
  await expect.poll(() => watch.liveness).toBe('live');
  const first = text();
  await expect.poll(() => wire.received('resources/read')).toHaveLength(1);
  wire.updated('x://a/child', 'x://a');
  await expect.poll(() => updates).toBe(1);
  release({});
  expect([await first, await text()]).toEqual(['read 1', 'read 2']);
});

test('earlier versions outlive a restart, but not a change of credentials', async () => {
  const { reader, session, server, settings } = await counter();
  const earlier = async () => {
    await session.restart();
    const content = await reader.read('x://a', USER);
    return server.cache.bodies.before(content).length;
  };
  expect([await earlier(), await earlier()]).toEqual([0, 1]);
  settings.fingerprint = 'second';
  expect(await earlier()).toBe(0);
});

test.each(['cached', 'under way'])(
  "a search's read that is %s becomes a version once the user wants it",
  async (state) => {
    const { text, server } = await counter();
    const unseen = text({ isUnseen: true });
    if (state === 'cached') await unseen;
    expect(server.cache.bodies.versionsOf('x://a')).toEqual([]);
    expect([await text(), await unseen]).toEqual(['read 1', 'read 1']);
    expect(server.cache.bodies.versionsOf('x://a')).toHaveLength(1);
  },
);

test('a version that is kept late takes its place by the time of its read, and once', async () => {
  const { reader, text, server } = await counter(() => ({ ttlMs: 0 }));
  const match = await reader.read('x://a', { ...USER, isUnseen: true });
  await expect.poll(Date.now).toBeGreaterThan(match.origin.readAt);
  await text();
  server.cache.bodies.keepVersion(match);
  server.cache.bodies.keepVersion(match);
  expect(server.cache.bodies.versionsOf('x://a').map(({ items }) => items[0])).toMatchObject([
    { text: 'read 2' },
    { text: 'read 1' },
  ]);
});

test('an answered read is never cached, and a background read asks nothing', async () => {
  const { text, wire } = await counter(({ requestState }) => (requestState === 'state' ? {} : ASKS));
  expect([await text({ ask: accept }), await text({ ask: accept })]).toEqual(['read 2', 'read 4']);
  await expect(text()).rejects.toMatchObject({ kind: 'denied', needs: 'answer' });
  await expect(text({ ask: async () => ({ action: 'cancel' }) })).rejects.toMatchObject({ kind: 'cancelled' });
  await text({ ask: async () => ({ action: 'decline' }) });
  expect(wire.received('resources/read').at(-1).params.inputResponses).toEqual({ sure: { action: 'decline' } });
});

test('a server that never stops asking is stopped after ten rounds', async () => {
  const { text, wire } = await counter(() => ASKS);
  await expect(text({ ask: accept })).rejects.toThrow(/more than 10 times/);
  expect(wire.received('resources/read')).toHaveLength(11);
});

test('the trace, the log and failures hold no body, secret or URI', async () => {
  const { text, trace, lists, settings, logged } = await counter(({ uri }) => {
    if (uri.endsWith('fails')) throw new RpcError(-32603, `planted-secret at ${uri}`);
    return { contents: [{ uri, text: 'planted-body', mimeType: 'text/planted-type' }] };
  });
  settings.secrets = ['planted-secret'];
  settings.fingerprint = 'planted-fingerprint';
  await lists.load(USER);
  for (let i = 0; i < 2; i++) await text({}, 'x://planted-uri');
  await expect(text({}, 'x://a:planted-password@h/fails')).rejects.toThrow(/\*\*\* at x:\/\/a:\*\*\*@h/);
  expect(trace.toJsonLines() + logged.join()).not.toContain('planted');
  const reads = trace
    .toJsonLines()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter(({ method }) => method === 'resources/read');
  expect(reads).toMatchObject([
    { server: 'wiki', revision: '2026-07-28', cache: 'miss', verdict: ['text'], bytes: 12 },
    { cache: 'hit', uriDigest: reads[0].uriDigest, credentials: expect.any(String) },
    { failure: 'upstream' },
  ]);
});

test.each(['modern', 'legacy'] as const)('the trace has the pages and subscriptions of a %s server', async (era) => {
  const { lists, reader, trace, wire } = await world({ wire: 'stdio', era, texts: { 'x://a': 'A', 'x://b': 'B' } });
  await lists.load(USER);
  const updated = new Promise<void>((onUpdate) => {
    const watch = reader.watch('x://a', {
      onUpdate: () => (watch.dispose(), onUpdate()),
      onLiveness: () => wire.updated('x://a'),
    });
  });
  await updated;
  const records = trace
    .toJsonLines()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const of = (wanted: string) => records.filter(({ method }) => method === wanted);
  expect(of('connect')).toMatchObject([{ latencyMs: expect.any(Number) }]);
  expect(of('resources/list')).toMatchObject([{ page: 1, entries: 2 }]);
  const [{ subscription, uriDigest }] = of('subscribe').filter((record) => record.uriDigest);
  expect(of('notifications/resources/updated')).toMatchObject([{ subscription, uriDigest, notifications: 1 }]);
  expect(of('subscription/ended')).toMatchObject([{ subscription, uriDigest }]);
});

test('the trace does not count it as a failure that a server has no templates', async () => {
  const lacking = () => Promise.reject(new RpcError(-32601, 'Method not found'));
  const { lists, trace } = await world({
    wire: 'stdio',
    era: 'legacy',
    handlers: { 'resources/templates/list': lacking },
  });
  await lists.load(USER);
  expect(trace.toJsonLines()).toMatch(/"resources\/templates\/list".*"entries":0/);
  expect(trace.toJsonLines()).not.toContain('failure');
});

test('a batch starts a broken server once', async () => {
  const { registry, logged } = coreFor({ transport: 'stdio', command: 'no-such-program', args: [], cwd: '.', env: {} });
  const server = await registry.find('wiki');
  const connect = batchConnector();
  for (let i = 0; i < 3; i++) await expect(connect(server, USER)).rejects.toThrow(/no-such-program/);
  expect(logged.filter((line) => line === 'State: connecting')).toHaveLength(1);
});
