import { describe, expect, test, vi } from 'vitest';
import type { RemoteLaunch } from '../../src/base/configured-server';
import { never, type Script, startWireServer } from '../support/wire-server';
import { connectTo, readText, serveAndConnect, testOptions } from './connecting';

const texts = { 'doc://a': 'A', 'doc://é': 'E' };
const EVENTS = { 'content-type': 'text/event-stream' };

async function remote(script: Script): Promise<[RemoteLaunch, Awaited<ReturnType<typeof startWireServer>>]> {
  const server = await startWireServer({ texts, ...script });
  return [server.launch as RemoteLaunch, server];
}

test('sends the configured headers, the credentials of the address and the routing headers', async () => {
  const [launch, server] = await remote({ wire: 'http', era: 'modern' });
  const url = `${launch.url.replace('//', '//ada:p%40ss@')}?team=a%26b`;
  await readText(await connectTo({ ...launch, url, headers: { 'X-Key': 'k', Accept: 'text/html' } }), 'doc://é');
  expect(server.received('resources/read')[0]).toMatchObject({
    url: '/mcp?team=a%26b',
    headers: {
      'x-key': 'k',
      accept: 'application/json, text/event-stream',
      authorization: `Basic ${btoa('ada:p@ss')}`,
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': 'resources/read',
      'mcp-name': '=?base64?ZG9jOi8vw6k=?=',
    },
  });
});

test('follows a redirect within the origin, and none that leaves it', async () => {
  const [elsewhere, other] = await remote({ wire: 'http', era: 'modern' });
  const targets: Record<string, string> = { '/mcp/near': '/mcp', '/mcp/far': elsewhere.url };
  const [launch] = await remote({
    wire: 'http',
    era: 'modern',
    intercept: ({ url = '' }, response) => targets[url] && response.writeHead(307, { location: targets[url] }).end(),
  });
  expect(await readText(await connectTo({ ...launch, url: `${launch.url}/near` }), 'doc://a')).toBe('A');
  await expect(connectTo({ ...launch, url: `${launch.url}/far` })).rejects.toThrow(new URL(elsewhere.url).origin);
  expect(other.received()).toEqual([]);
});

test('finds either transport under either name, and remembers it', async () => {
  let posts = 0;
  const intercept: Script['intercept'] = ({ url }, _, message) => void (posts += Number(!!message && url === '/mcp'));
  const [sse] = await remote({ wire: 'sse', era: 'legacy', intercept });
  const options = testOptions();
  await connectTo(sse, options);
  posts = 0;
  expect([await readText(await connectTo(sse, options), 'doc://a'), posts]).toEqual(['A', 0]);

  const [http] = await remote({ wire: 'http', era: 'modern' });
  expect(await readText(await connectTo({ ...http, transport: 'sse' }), 'doc://a')).toBe('A');
});

describe('a failure to connect names its cause', () => {
  test.each([
    [403, 'denied', /HTTP 403/],
    [404, 'unavailable', /HTTP 404.*address/],
    [503, 'unavailable', /HTTP 503/],
    [200, 'unavailable', /no MCP reply.*text\/html/],
  ])('HTTP %i', async (status, kind, message) => {
    const intercept: Script['intercept'] = (_, response) =>
      response.writeHead(status, { 'content-type': 'text/html' }).end('<h1>Hello</h1>');
    const [launch] = await remote({ wire: 'http', era: 'modern', intercept });
    await expect(connectTo(launch)).rejects.toMatchObject({ kind, message: expect.stringMatching(message) });
  });

  test('a bad address or header, without its value', async () => {
    const [launch] = await remote({ wire: 'http', era: 'modern' });
    await expect(connectTo({ ...launch, url: 'wiki' })).rejects.toThrow('not a valid');
    await expect(connectTo({ ...launch, headers: { Key: 'top\nsecret' } })).rejects.toThrow(/^(?![^]*secret).*"Key"/);
  });
});

test.each(['http', 'socket', 'sse'] as const)('ends when the server behind %s is gone', async (wire) => {
  const { connection, server } = await serveAndConnect({ wire, era: 'legacy', texts });
  server.stop();
  await vi.waitFor(async () => {
    await expect(readText(connection, 'doc://a')).rejects.toThrow(/is running|ended its event stream/);
  }, 20_000);
  expect(await connection.ended).toMatchObject({ kind: 'unavailable' });
});

test.each([
  [403, '', 'denied'],
  [429, '', 'upstream'],
  [504, '', 'timeout'],
  [404, '"error":{"code":-32602,"message":"No such"}', 'not-found'],
])('a read that gets HTTP %i %s fails as %s, alone', async (status, error, kind) => {
  const { connection } = await serveAndConnect({
    wire: 'http',
    era: 'modern',
    texts,
    intercept: (_, response, message) =>
      message?.params?.uri === 'bad' && response.writeHead(status).end(error && `{"id":${message.id},${error}}`),
  });
  await expect(readText(connection, 'bad')).rejects.toMatchObject({ kind });
  expect(await readText(connection, 'doc://a')).toBe('A');
});

test('stops reading a reply that never ends', async () => {
  const { connection } = await serveAndConnect({
    wire: 'http',
    era: 'modern',
    intercept(_, response, message) {
      const more = (): unknown => response.write('x'.repeat(65_536), (error) => error ?? more());
      return message?.method === 'resources/read' && (more(), true);
    },
  });
  await expect(readText(connection, 'doc://a')).rejects.toMatchObject({ kind: 'too-large' });
});

test.each(['modern', 'legacy'] as const)('asks once more, under a new id, when a %s stream breaks', async (era) => {
  let breaks = 1;
  const { connection, server } = await serveAndConnect({
    wire: 'http-stream',
    era,
    handlers: {
      'resources/read': (_, { hangUp }) => (breaks-- > 0 ? (hangUp(), never()) : { contents: [{ text: 'whole' }] }),
    },
  });
  expect(await readText(connection, 'doc://a')).toBe('whole');
  expect(new Set(server.received('resources/read').map(({ id }) => id)).size).toBe(2);
  breaks = Infinity;
  await expect(readText(connection, 'doc://a')).rejects.toMatchObject({ kind: 'unavailable' });
});

test('resumes a stream that an older server closes on purpose', async () => {
  const { connection } = await serveAndConnect({
    wire: 'http',
    era: 'legacy',
    intercept({ headers }, response, message) {
      const id = headers['last-event-id'];
      if (id) return response.writeHead(200, EVENTS).end(`data: {"id":${id},"result":{"contents":[{"text":"B"}]}}\n\n`);
      const priming = `id: ${message?.id}\nretry: 1\ndata:\n\n`;
      return message?.method === 'resources/read' && response.writeHead(200, EVENTS).end(priming);
    },
  });
  expect(await readText(connection, 'doc://a')).toBe('B');
});

test('replaces an expired session once for all requests, and ends the session on close', async () => {
  const deleted: unknown[] = [];
  const { connection, server } = await serveAndConnect({
    wire: 'http',
    era: 'legacy',
    texts,
    intercept: ({ method, headers }) => void (method === 'DELETE' && deleted.push(headers['mcp-session-id'])),
  });
  const subscription = await connection.watchResource('doc://a', () => undefined);
  server.crash();
  await subscription?.ended;
  expect(await Promise.all([1, 2, 3].map(() => readText(connection, 'doc://a')))).toEqual(['A', 'A', 'A']);
  expect(server.received('initialize')).toHaveLength(2);

  const onUpdate = vi.fn();
  await connection.watchResource('doc://a', onUpdate);
  await vi.waitUntil(server.subscribers, 20_000);
  server.updated('doc://a');
  await vi.waitUntil(() => onUpdate.mock.calls.length, 20_000);

  await connection.close();
  expect(deleted).toEqual([server.received('resources/read').at(-1)?.headers?.['mcp-session-id']]);
});

test('a subscription alone replaces an expired session', async () => {
  const { connection, server } = await serveAndConnect({ wire: 'http', era: 'legacy' });
  const first = await connection.watchLists(() => undefined);
  server.crash();
  await first?.ended;
  const onChange = vi.fn();
  await vi.waitUntil(() => connection.watchLists(onChange).catch(() => false), 20_000);
  server.listChanged();
  await vi.waitUntil(() => onChange.mock.calls.length, 20_000);
  expect(server.received('initialize')).toHaveLength(2);
});

test.each([400, 404])('knows an expired session by HTTP %i, when the error has an id too', async (status) => {
  let refusals = 1;
  const { connection } = await serveAndConnect({
    wire: 'http',
    era: 'legacy',
    texts,
    intercept: (_, response, message) =>
      message?.method === 'resources/read' &&
      refusals-- > 0 &&
      response.writeHead(status).end(`{"id":${message.id},"error":{"code":-32000,"message":"Unknown session"}}`),
  });
  expect(await readText(connection, 'doc://a')).toBe('A');
});
