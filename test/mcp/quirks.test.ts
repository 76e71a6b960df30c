// Servers, gateways and proxies that bend the protocol, as they are met in the field.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { skippedValuesHint } from '../../src/servers/target';
import type { RemoteLaunch } from '../../src/base/configured-server';
import { Failure } from '../../src/base/failure';
import { Cookies } from '../../src/mcp/transport/endpoint';
import { isInnerAddress } from '../../src/mcp/transport/http-failures';
import { parseResourcePage } from '../../src/mcp/wire/pages';
import { RpcError, type Script, startWireServer } from '../support/wire-server';
import { USER, world } from '../support/world';
import { serveOnLoopback } from './authorization-server';
import { connectTo, readText, serveAndConnect, signal } from './connecting';

const texts = { 'doc://a': 'A' };

describe('cookies', () => {
  test.each(['http', 'socket', 'sse'] as const)('go back over %s, for that connection only', async (wire) => {
    const seen: unknown[] = [];
    const { connection, server } = await serveAndConnect({
      wire,
      era: 'legacy',
      texts,
      intercept({ headers }, response) {
        seen.push(headers.cookie);
        response.setHeader('set-cookie', ['lane=2; Path=/', 'b=1; Path=/; Expires=Fri, 01 Jan 2100 00:00:00 GMT']);
      },
    });
    await readText(connection, 'doc://a');
    expect(new Set(seen.slice(1))).toEqual(new Set(['lane=2; b=1']));
    await connection.close();
    await connectTo(server.launch);
    expect(seen.filter((cookie) => cookie === undefined)).toHaveLength(2);
  });

  test('join the configured ones, keep to their scope, and are bounded', () => {
    const url = new URL('https://wiki.example.test/mcp');
    const cookies = new Cookies('team=a; sid=old');
    const receive = (...values: string[]) =>
      cookies.take(new Response(null, { headers: values.map((value) => ['set-cookie', value]) }), url);
    receive('sid=new', 'far=1; Domain=other.test', 'aside=1; Path=/admin', 'gone=1; Max-Age=0', ';');
    expect(cookies.headerFor(url)).toEqual({ cookie: 'team=a; sid=new' });
    receive(...Array.from({ length: 500 }, (_, i) => `c${i}=1`));
    expect(cookies.headerFor(url).cookie?.split('; ').at(-1)).toBe('c45=1');
  });
});

describe.each(['stdio', 'http'] as const)('a refused revision over %s', (wire) => {
  const offersTo = async (refusal: RpcError) => {
    const initialize = ({ protocolVersion }) => {
      if (protocolVersion !== '2025-03-26') throw refusal;
      return { protocolVersion, capabilities: { resources: {} } };
    };
    const server = await startWireServer({ wire, era: 'legacy', texts, handlers: { initialize } });
    const outcome = await connectTo(server.launch).then(
      (connection) => readText(connection, 'doc://a'),
      ({ message }) => message,
    );
    return [outcome, ...server.received('initialize').map(({ params }) => params?.protocolVersion)];
  };

  test('is followed by the one that the server names, or else by each older one', async () => {
    const named = new RpcError(-32602, 'No', { supported: ['2025-03-26'] });
    expect(await offersTo(named)).toEqual(['A', '2025-11-25', '2025-03-26']);
    const unnamed = new RpcError(-32000, 'Unsupported protocol version');
    expect(await offersTo(unnamed)).toEqual(['A', '2025-11-25', '2025-06-18', '2025-03-26']);
  });

  test('is told from another error', async () => {
    const outcome = await offersTo(new RpcError(-32603, 'No database'));
    expect(outcome).toEqual([expect.stringContaining('No database'), '2025-11-25']);
  });
});

test.each([400, 404, 502, 'nothing'])('goes on when the initialized notification gets %s', async (status) => {
  const { connection, server } = await serveAndConnect({
    wire: 'http',
    era: 'legacy',
    texts,
    intercept: (_, response, message) =>
      message?.method === 'notifications/initialized' && (status === 'nothing' || response.writeHead(status).end()),
  });
  expect(await readText(connection, 'doc://a')).toBe('A');
  server.crash();
  await expect.poll(() => readText(connection, 'doc://a')).toBe('A');
  expect(server.received('initialize')).toHaveLength(2);
});

test.each([
  [-32600, 'A', 2],
  [-32002, 'not-found', 1],
])('error %i with HTTP 200 and a null id gives %s, with %i sessions', async (code, outcome, sessions) => {
  let refusals = 1;
  const { connection, server } = await serveAndConnect({
    wire: 'http',
    era: 'legacy',
    texts,
    intercept: (_, response, message) =>
      message?.method === 'resources/read' && refusals-- > 0 && response.end(`{"id":null,"error":{"code":${code}}}`),
  });
  expect(await readText(connection, 'doc://a').catch(({ kind }) => kind)).toBe(outcome);
  expect(server.received('initialize')).toHaveLength(sessions);
});

describe('HTTP 429', () => {
  /** Refuses every request until a second after the first. */
  function limited(method: string, headers: (until: number) => object): Script {
    let until: number | undefined;
    return {
      wire: 'http',
      era: 'modern',
      texts,
      intercept(_, response, message) {
        if (message?.method !== method) return false;
        until ??= Date.now() + 1000;
        return Date.now() < until && response.writeHead(429, { ...headers(until) }).end();
      },
    };
  }

  test.each([
    ['seconds', () => ({ 'retry-after': '1' })],
    ['a date', (until: number) => ({ 'retry-after': new Date(until + 1000).toUTCString() })],
    ['no time', () => ({})],
  ])('with %s is waited out for a list', async (_, headers) => {
    const { connection } = await serveAndConnect(limited('resources/list', headers));
    expect((await connection.listResources(undefined, signal)).entries).toHaveLength(1);
  });

  test('is waited out for a batch of reads', async () => {
    const { connection } = await serveAndConnect(limited('resources/read', () => ({ 'retry-after': '1' })));
    expect(await Promise.all([1, 2, 3, 4].map(() => readText(connection, 'doc://a')))).toEqual([...'AAAA']);
  });

  test('fails at once when the wait is longer than the timeout', async () => {
    const { connection } = await serveAndConnect(limited('resources/read', () => ({ 'retry-after': '3600' })));
    await expect(readText(connection, 'doc://a')).rejects.toThrow(/429.*Try again in 3600 s/);
  });
});

describe('"not yet"', () => {
  const notYet = { resultType: 'input_required', requestState: 'working' };

  test('does not count as a round of questions', async () => {
    const asks = { ...notYet, inputRequests: { q: { method: 'elicitation/create', params: { requestedSchema: {} } } } };
    const replies = [notYet, notYet, ...Array(10).fill(asks), notYet, { contents: [{ text: 'Ready' }] }];
    const { reader } = await world({
      wire: 'http',
      era: 'modern',
      handlers: { 'resources/read': () => replies.shift() },
    });
    const { items } = await reader.read('doc://a', { ...USER, ask: async () => ({ action: 'accept' }) });
    expect(items).toMatchObject([{ text: 'Ready' }]);
  });

  test('is asked about until the timeout', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const read = () => (vi.setSystemTime(Date.now() + 25_000), notYet);
    const { reader, wire } = await world({ wire: 'http', era: 'modern', handlers: { 'resources/read': read } });
    await expect(reader.read('doc://a', USER)).rejects.toMatchObject({ kind: 'timeout', needs: 'longer-timeout' });
    expect(wire.received('resources/read')).toHaveLength(3);
  });
});

test("a quiet stream outlasts the time for which fetch waits for a body's next byte", async () => {
  const scripts = [
    { wire: 'http', era: 'modern' },
    { wire: 'http', era: 'legacy' },
    { wire: 'sse', era: 'legacy' },
  ] as const;
  const silent = await serveOnLoopback((_, response) => response.flushHeaders());
  await (await fetch(silent)).body?.cancel();
  const key = Symbol.for('undici.globalDispatcher.1');
  const patient = globalThis[key];
  const impatient = new patient.constructor({ bodyTimeout: 100 });
  const { fetch: original } = globalThis;
  vi.stubGlobal('fetch', (url, init) => original(url, { ...init, dispatcher: impatient }));
  onTestFinished(() => void vi.unstubAllGlobals());

  const onEnd = vi.fn();
  for (const script of scripts) {
    const { connection } = await serveAndConnect(script);
    void (await connection.watchLists(() => undefined))!.ended.then(onEnd);
  }
  for (let round = 0; round < 2; round++) await expect((await fetch(silent)).text()).rejects.toThrow('terminated');
  expect(onEnd).not.toHaveBeenCalled();
});

describe('a read in another shape', () => {
  const read = async (result: object) => {
    const { reader } = await world({ wire: 'http', era: 'legacy', handlers: { 'resources/read': () => result } });
    return (await reader.read('doc://a', USER)).items;
  };
  const findings = [{ code: 'nonstandard-reply' }];

  test('shows one object, with a finding', async () => {
    expect(await read({ contents: { uri: 'doc://a', text: 'A' } })).toMatchObject([{ text: 'A', findings }]);
  });

  test("shows a tool's result, and keeps its audience", async () => {
    const annotations = { audience: ['user'] };
    const content = [
      { type: 'text', text: 'A' },
      { type: 'audio', data: 'AP8A' },
      { type: 'resource', resource: { uri: 'doc://a/b', text: 'B' }, annotations },
    ];
    expect(await read({ content })).toMatchObject([
      { text: 'A', findings },
      { size: 3, findings },
      { uri: 'doc://a/b', text: 'B', annotations, findings },
    ]);
  });

  test("does not show a tool's error as content", async () => {
    await expect(read({ isError: true, content: [{ type: 'text', text: 'No index' }] })).rejects.toThrow('No index');
  });
});

describe('a template among the resources', () => {
  test('joins the templates, once', async () => {
    const resources = [
      { uri: 'x://a' },
      { uri: 'x://{id}', name: 'Card' },
      { uriTemplate: 'x://s{?q,page}' },
      { uri: 'x://t/{+path}' },
    ];
    const { lists } = await world({
      wire: 'http',
      era: 'modern',
      handlers: {
        'resources/list': () => ({ resources }),
        'resources/templates/list': () => ({ resourceTemplates: [{ uriTemplate: 'x://t/{+path}' }] }),
      },
    });
    const catalog = await lists.load(USER);
    expect(catalog.resources.entries.map(({ uri }) => uri)).toEqual(['x://a']);
    expect(catalog.templates.entries.map(({ name }) => name)).toEqual(['x://t/{+path}', 'Card', 'x://s{?q,page}']);
    expect(catalog.findings).toEqual([]);
  });

  test('is told from a URI that has braces of its own', async () => {
    const uris = [
      'x://{{project}}/a',
      'x://{AF2504E0-4F89-11D3-9A0C-0305E82C3301}',
      'x://q?{"a":1}',
      'x://{',
      'x://{}',
    ];
    const resources = [...uris.map((uri) => ({ uri })), { uri: 'file:///{slug}.md', size: 12 }];
    expect((await parseResourcePage({ resources })).entries).toHaveLength(6);
  });
});

test('"not found" after a skipped variable names it', () => {
  const hint = (kind, page) => {
    const values = new Map([
      ['q', 'ada'],
      ['page', page],
    ]);
    return skippedValuesHint({ templateValues: { uriTemplate: 'x://s{?q,page}', values } }, new Failure(kind, ''));
  };
  expect(hint('not-found', undefined)).toMatch(/^You skipped "page"\./);
  expect([hint('not-found', '2'), hint('timeout', undefined)]).toEqual([undefined, undefined]);
});

describe('behind a proxy', () => {
  /** The inner address is a second server of this test, which must get no request. */
  async function redirecting(path: string) {
    const inner = await startWireServer({ wire: 'http', era: 'modern' });
    const location = new URL(path, (inner.launch as RemoteLaunch).url).href;
    onTestFinished(() => expect(inner.received()).toEqual([]));
    return serveAndConnect({
      wire: 'http',
      era: 'modern',
      texts,
      intercept: ({ url }, response) => url === '/mcp' && response.writeHead(307, { location }).end(),
    });
  }

  test('a redirect that only adds a slash is followed at the configured address', async () => {
    expect(await readText((await redirecting('/mcp/')).connection, 'doc://a')).toBe('A');
  });

  test('another redirect to the inner address is named as such', async () => {
    await expect(redirecting('/v2')).rejects.toThrow(/inner address behind a proxy/);
  });

  test.each([
    ['http://wiki.example.test', true],
    ['http://backend:8000', true],
    ['http://0.0.0.0:8000', true],
    ['https://wiki.prod.svc', true],
    ['https://www.example.test', false],
    ['https://wiki.example.test', false],
  ])('%s is an inner address: %s', (address, isInner) => {
    expect(isInnerAddress(new URL(address), new URL('https://wiki.example.test'))).toBe(isInner);
  });
});

test('an HTTP reply that breaks off is not called bad JSON', async () => {
  const { connection } = await serveAndConnect({
    wire: 'http',
    era: 'modern',
    intercept: (_, response, message) =>
      message?.method === 'resources/read' && response.end(`{"id":${message.id},"result":{"contents":[{"te`),
  });
  await expect(readText(connection, 'doc://a')).rejects.toThrow('broke before the reply was complete');
});
