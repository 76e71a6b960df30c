import { describe, expect, test, vi } from 'vitest';
import { EVERY_WIRE, never, RpcError, type Script } from '../support/wire-server';
import { readText, serveAndConnect, signal } from './connecting';

const AWKWARD_URIS = ['Docs://Guide', 'doc:///a/../b%2Fc', 'urn:x:1', 'doc://a/été 1.md?q=a%26b', ' doc://padded '];
const HUGE = 'x'.repeat(3 * 2 ** 20);

const faults: Script['handlers'] = {
  'resources/read': ({ uri }, { id, write }) => {
    const contents = [{ uri, text: uri === 'fine' ? 'fine' : HUGE }];
    if (uri === 'fine' || uri === 'huge') return { contents };
    if (uri === 'huge, id last') write(JSON.stringify({ result: { contents }, jsonrpc: '2.0', id }));
    if (uri === 'absent') throw new RpcError(-32002, 'Nothing here', { uri });
    if (uri === 'broken') throw new RpcError(-32603, 'The index is rebuilding');
    if (uri === 'crowded') return { contents: Array(10_001).fill({ text: '' }) };
    if (uri === 'shapeless') return { contents: 'text' };
    if (uri === 'future') return { resultType: 'postponed', contents: [] };
    if (uri === 'wordless') return { resultType: 'input_required' };
    return never();
  },
};

describe.each(EVERY_WIRE)('$era over $wire', (wire) => {
  test('describes the server, and sends each URI exactly as listed', async () => {
    const texts = Object.fromEntries(AWKWARD_URIS.map((uri) => [uri, `Body of ${uri}`]));
    const { connection } = await serveAndConnect({ ...wire, texts });
    const revision = wire.era === 'modern' ? '2026-07-28' : '2025-11-25';
    expect(connection.info).toMatchObject({ name: 'wire-server', version: '1.2.3', revision, hasResources: true });

    const { entries } = await connection.listResources(undefined, signal);
    expect(entries.map(({ uri }) => uri)).toEqual(AWKWARD_URIS);
    for (const uri of AWKWARD_URIS) expect(await readText(connection, uri)).toBe(`Body of ${uri}`);
    expect(await connection.listTemplates(undefined, signal)).toMatchObject({ entries: [], nextCursor: undefined });

    await connection.close();
    expect(await connection.ended).toBeUndefined();
    await expect(readText(connection, 'any')).rejects.toMatchObject({ name: 'Failure', kind: 'cancelled' });
  });

  test('gives each failure its kind, and reads on after it', async () => {
    const { connection, options } = await serveAndConnect({ ...wire, handlers: faults });
    const expected = {
      absent: { kind: 'not-found', code: -32002, message: expect.stringContaining('Nothing here') },
      broken: { kind: 'upstream', code: -32603, message: expect.stringContaining('rebuilding') },
      huge: { kind: 'too-large', needs: 'larger-limit', message: expect.stringContaining('1 MB') },
      'huge, id last': { kind: 'too-large' },
      crowded: { kind: 'too-large', message: expect.stringContaining('10,000') },
      shapeless: { kind: 'upstream', message: expect.stringContaining('"contents"') },
      ...(wire.era === 'modern' && {
        future: { kind: 'upstream', message: expect.stringContaining('"resultType" "postponed"') },
        wordless: { kind: 'upstream', message: expect.stringContaining('neither a question') },
      }),
      silent: { kind: 'timeout', needs: 'longer-timeout' },
    };
    for (const [uri, failure] of Object.entries(expected)) {
      options.settings.timeoutMs = uri === 'silent' ? 50 : 30_000;
      await expect(readText(connection, uri), uri).rejects.toMatchObject({ name: 'Failure', ...failure });
      options.settings.timeoutMs = 30_000;
      expect(await readText(connection, 'fine')).toBe('fine');
    }
    options.settings.maxResponseBytes = 2 ** 22;
    expect(await readText(connection, 'huge')).toHaveLength(HUGE.length);
    expect(options.logged.join()).not.toContain('xxx');
  });

  test('an oversize reply fails only its own request, and a cancelled one is told to the server', async () => {
    const { connection, server } = await serveAndConnect({ ...wire, handlers: faults });
    const cancel = new AbortController();
    const waiting = readText(connection, 'silent', { signal: cancel.signal });
    await vi.waitUntil(() => server.received('resources/read').length, 20_000);
    await expect(readText(connection, 'huge, id last')).rejects.toMatchObject({ kind: 'too-large' });

    cancel.abort();
    await expect(waiting).rejects.toMatchObject({ kind: 'cancelled' });
    const [request] = server.received('resources/read');
    const told = (): unknown => server.received('notifications/cancelled').map(({ params }) => params?.requestId);
    const byHangingUp = wire.era === 'modern' && wire.wire !== 'stdio';
    await vi.waitFor(() => {
      if (byHangingUp) expect([request?.abandoned, told()]).toEqual([true, []]);
      else expect(told()).toEqual([request?.id]);
    }, 20_000);
  });

  test('takes sloppy results, and names a stale cursor', async () => {
    const { connection, server } = await serveAndConnect({
      ...wire,
      handlers: {
        'resources/list': ({ cursor }) => {
          if (cursor === 'old') throw new RpcError(-32602, 'Unknown cursor');
          const resources = [{ uri: 'doc://a/b.md', description: null, size: '1' }, { name: 'lost' }];
          return { resources, nextCursor: cursor === '' ? null : '', ttlMs: -5, _meta: null, resultType: undefined };
        },
        'completion/complete': ({ argument, context }) => ({
          completion: { values: [argument.value + context.arguments.team, null], total: 5 },
        }),
      },
    });
    expect(await connection.listResources(undefined, signal)).toEqual({
      entries: [{ uri: 'doc://a/b.md', name: 'b.md' }],
      templates: [],
      rejected: [expect.stringContaining('"lost"')],
      unnamedRejects: 0,
      size: expect.any(Number),
      nextCursor: '',
      ttlMs: 0,
    });
    expect((await connection.listResources('', signal)).nextCursor).toBeUndefined();
    await expect(connection.listResources('old', signal)).rejects.toMatchObject({ kind: 'stale-cursor', code: -32602 });

    const request = { uriTemplate: 'doc://{team}/{page}', variable: 'page', typed: 'a', earlier: { team: 'b' } };
    expect(await connection.complete({ ...request, signal })).toEqual({ values: ['ab'], hasMore: true });
    expect(server.received('completion/complete')[0]?.params?.ref.uri).toBe(request.uriTemplate);
  });
});
