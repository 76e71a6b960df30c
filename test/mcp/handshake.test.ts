import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { CLIENT_INFO } from '../../src/mcp/client-info';
import { connect } from '../../src/mcp/index';
import { EVERY_WIRE, never, RpcError, type Script, startWireServer } from '../support/wire-server';
import { connectTo, readText, serveAndConnect, stopClock, testOptions } from './connecting';

const texts = { 'doc://a': 'A' };

test('introduces itself with the version of the extension', () => {
  expect(CLIENT_INFO.version).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});

test.each(['2024-11-05', '2025-03-26', '2025-06-18'])('speaks %s, with a sloppy greeting', async (revision) => {
  const initialize = () => ({ protocolVersion: revision, capabilities: { resources: true, tools: null }, _meta: null });
  const { connection, server } = await serveAndConnect({
    wire: 'http',
    era: 'legacy',
    texts,
    handlers: { initialize },
  });
  expect(connection.info).toEqual({
    revision,
    hasResources: true,
    hasTools: false,
    hasCompletions: revision === '2024-11-05',
  });
  expect(await readText(connection, 'doc://a')).toBe('A');
  expect(server.received('resources/read')[0]?.headers?.['mcp-protocol-version']).toBe(revision);
  expect(server.received('initialize')[0]?.params?.capabilities).toEqual({ elicitation: { form: {}, url: {} } });
});

test('refuses a server that answers with a revision of its own making', async () => {
  const initialize = () => ({ protocolVersion: '1.0', capabilities: {} });
  const { launch } = await startWireServer({ wire: 'stdio', era: 'legacy', handlers: { initialize } });
  await expect(connectTo(launch)).rejects.toThrow('version is not supported: "1.0"');
});

test('answers a ping, also during the handshake', async () => {
  const initialize = async ({ protocolVersion }, { ask }) => ({ protocolVersion, ...(await ask('ping', {})).result });
  const { server } = await serveAndConnect({ wire: 'stdio', era: 'legacy', handlers: { initialize } });
  expect(server.received().filter(({ result }) => result)).toEqual([{ jsonrpc: '2.0', id: 'question-0', result: {} }]);
});

test('says when a server has no resources', async () => {
  const { connection } = await serveAndConnect({ wire: 'http', era: 'modern', capabilities: { tools: {} } });
  expect(connection.info).toMatchObject({ hasResources: false, hasCompletions: false });
});

describe.each(EVERY_WIRE.filter(({ wire }) => wire === 'stdio' || wire === 'http'))('$era over $wire', (wire) => {
  test('remembers the era, and detects it again when it is wrong, with one start each time', async () => {
    stopClock();
    const script: Script = { ...wire, texts };
    const { server, options } = await serveAndConnect(script);
    await connectTo(server.launch, options);
    expect(server.received('server/discover')).toHaveLength(wire.era === 'modern' ? 2 : 1);

    script.era = wire.era === 'modern' ? 'legacy' : 'modern';
    expect(await readText(await connectTo(server.launch, options), 'doc://a')).toBe('A');
    expect(JSON.parse((await options.remembered.get()) ?? '')).toMatchObject({ era: script.era });
    expect(server.starts()).toBe(wire.wire === 'stdio' ? 3 : 0);
  });

  test('can be cancelled', async () => {
    const server = await startWireServer({ ...wire, handlers: { 'server/discover': never, initialize: never } });
    const cancel = new AbortController();
    const connecting = connect(server.launch, { ...testOptions(), signal: cancel.signal });
    await vi.waitUntil(() => server.received().length, 20_000);
    cancel.abort();
    await expect(connecting).rejects.toMatchObject({ kind: 'cancelled' });
  });
});

test.each(['modern', 'legacy'] as const)('ends when a %s HTTP server is replaced by the other kind', async (era) => {
  const script: Script = { wire: 'http', era, texts };
  const { connection } = await serveAndConnect(script);
  script.era = era === 'modern' ? 'legacy' : 'modern';
  await expect(readText(connection, 'doc://a')).rejects.toMatchObject({ kind: 'unavailable' });
  expect((await connection.ended)?.message).toContain('changed its protocol');
});

const probes: Record<string, [NonNullable<Script['handlers']>[string], number]> = {
  ignores: [() => (vi.advanceTimersByTime(3000), never()), 1],
  'dies of': [(_, { hangUp }) => (hangUp(), never()), 2],
  'answers nonsense to': [() => ({}), 1],
  'refuses, without an id,': [(_, { write }) => (write('{"id":null,"error":"no"}'), never()), 1],
};
test.each(Object.entries(probes))('connects to an old server that %s the probe', async (_, [probe, starts]) => {
  stopClock();
  const handlers = { 'server/discover': probe };
  const { connection, server } = await serveAndConnect({ wire: 'stdio', era: 'legacy', texts, handlers });
  expect([await readText(connection, 'doc://a'), server.starts()]).toEqual(['A', starts]);
});

test.each([202, 403, 500])('connects to an old HTTP server that answers the probe with %i', async (status) => {
  const { connection } = await serveAndConnect({
    wire: 'http',
    era: 'legacy',
    texts,
    intercept: (_, response, message) => message?.method === 'server/discover' && response.writeHead(status).end(),
  });
  expect(await readText(connection, 'doc://a')).toBe('A');
});

test('remembers both the era and a sign-in that is asked for while that is being stored', async () => {
  const challenge = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="watch"' };
  const intercept = ({ method }, response) => method === 'GET' && response.writeHead(403, challenge).end();
  const { launch } = await startWireServer({ wire: 'http', era: 'legacy', intercept });
  const { remembered, ...options } = testOptions();
  const slow = { ...remembered, set: (text) => sleep(300).then(() => remembered.set(text)) };
  await connectTo(launch, { ...options, remembered: slow });
  await vi.waitUntil(async () => (await remembered.get())?.includes('challenge'), 20_000);
  expect(JSON.parse((await remembered.get()) ?? '')).toMatchObject({ era: 'legacy', challenge: { scope: 'watch' } });
});

test('waits for a slow start beyond the request timeout, and starts the server once', async () => {
  stopClock();
  const discover = async () => {
    await vi.advanceTimersByTimeAsync(2 * testOptions().settings.timeoutMs);
    return { supportedVersions: ['2026-07-28'], capabilities: {} };
  };
  const handlers = { 'server/discover': discover };
  const { connection, server } = await serveAndConnect({ wire: 'stdio', era: 'modern', handlers });
  expect([connection.info.revision, server.starts()]).toEqual(['2026-07-28', 1]);
});

test('names the revisions of a server that is too new', async () => {
  const refuse = (): never => {
    throw new RpcError(-32022, 'Unsupported', { supported: ['2031-01-01'], requested: '2026-07-28' });
  };
  const handlers = { 'server/discover': refuse, initialize: refuse };
  const { launch } = await startWireServer({ wire: 'stdio', era: 'legacy', handlers });
  await expect(connectTo(launch)).rejects.toMatchObject({
    kind: 'unavailable',
    message: expect.stringContaining('2031-01-01'),
  });
});
