import { describe, expect, test, vi } from 'vitest';
import { EVERY_WIRE, never } from '../support/wire-server';
import { serveAndConnect, signal } from './connecting';

const ignore = (): void => undefined;
const eventually = (check: () => void): Promise<void> => vi.waitFor(check, 20_000);

describe.each(EVERY_WIRE)('$era over $wire', (wire) => {
  test('each watcher hears of its resource and its parts, whatever the others do', async () => {
    const { connection, server } = await serveAndConnect(wire);
    const heard = { first: [] as string[], second: [] as string[], other: [] as string[], lists: 0 };
    const first = await connection.watchResource('doc://a', (uri) => heard.first.push(uri));
    const second = await connection.watchResource('doc://a', (uri) => heard.second.push(uri));
    await connection.watchResource('doc://ab', (uri) => heard.other.push(uri));
    await connection.watchLists(() => heard.lists++);

    server.updated('doc://ab');
    server.updated('doc://a/part', 'doc://a');
    server.listChanged();
    const part = ['doc://a/part'];
    await eventually(() => expect(heard).toEqual({ first: part, second: part, other: ['doc://ab'], lists: 1 }));

    first?.close();
    await first?.ended;
    server.updated('doc://a');
    await eventually(() => expect(heard).toMatchObject({ first: part, second: [...part, 'doc://a'] }));

    second?.close();
    await eventually(() => {
      if (wire.era === 'modern') expect(server.subscribers()).toBe(2);
      else expect(server.received('resources/unsubscribe')).toHaveLength(1);
    });
  });

  test('subscriptions end when the stream drops', async () => {
    const { connection, server } = await serveAndConnect(wire);
    const both = [await connection.watchResource('doc://a', ignore), await connection.watchLists(ignore)];
    server.crash();
    expect(await Promise.all(both.map((subscription) => subscription?.ended.then(() => true)))).toEqual([true, true]);
  });

  test('there is no subscription where the server offers none', async () => {
    const { connection } = await serveAndConnect({ ...wire, capabilities: { resources: {} } });
    expect(await connection.watchResource('doc://a', ignore)).toBeUndefined();
    expect(await connection.watchLists(ignore)).toBeUndefined();
  });
});

test('a filter that the server does not honour is no subscription', async () => {
  const { connection, server } = await serveAndConnect({
    wire: 'stdio',
    era: 'modern',
    handlers: {
      'subscriptions/listen': (_, { id, write }) => {
        const params = { notifications: {}, _meta: { 'io.modelcontextprotocol/subscriptionId': id } };
        write(JSON.stringify({ method: 'notifications/subscriptions/acknowledged', params }));
        return never();
      },
    },
  });
  expect(await connection.watchResource('doc://a', ignore)).toBeUndefined();
  await eventually(() => expect(server.received('notifications/cancelled')).toHaveLength(1));
});

test.each([
  ['a result', (id) => ({ id, result: { resultType: 'complete' } })],
  ['a cancellation', (requestId) => ({ method: 'notifications/cancelled', params: { requestId } })],
])('a subscription ends when the server sends %s, and the others go on', async (_, ending) => {
  let end;
  const listen = ({ notifications }, { id, write }) => {
    const params = { notifications, _meta: { 'io.modelcontextprotocol/subscriptionId': id } };
    write(JSON.stringify({ method: 'notifications/subscriptions/acknowledged', params }));
    end = () => write(JSON.stringify(ending(id)));
    return never();
  };
  const handlers = { 'subscriptions/listen': listen };
  const { connection, server } = await serveAndConnect({ wire: 'stdio', era: 'modern', handlers });
  const ended: string[] = [];
  for (const uri of ['doc://a', 'doc://b']) {
    void (await connection.watchResource(uri, ignore))?.ended.then(() => ended.push(uri));
  }
  end();
  await eventually(() => expect(ended).toEqual(['doc://b']));
  await connection.listResources(undefined, signal);
  expect(server.received('notifications/cancelled')).toEqual([]);
});

test('a subscription that is never acknowledged times out', async () => {
  const handlers = { 'subscriptions/listen': never };
  const { connection, options } = await serveAndConnect({ wire: 'http', era: 'modern', handlers });
  options.settings.timeoutMs = 50;
  await expect(connection.watchLists(ignore)).rejects.toMatchObject({ kind: 'timeout' });
});

test('an older HTTP server without a notification stream is not live', async () => {
  const { connection } = await serveAndConnect({
    wire: 'http',
    era: 'legacy',
    intercept: ({ method }, response) => method === 'GET' && response.writeHead(405).end(),
  });
  expect(await connection.watchResource('doc://a', ignore)).toBeUndefined();
});

test('the size limit holds for each event, not for the stream', async () => {
  const { connection, server, options } = await serveAndConnect({ wire: 'http', era: 'modern' });
  options.settings.maxResponseBytes = 1000;
  let updates = 0;
  await connection.watchResource('doc://a', () => updates++);
  for (let sent = 0; sent < 500; sent++) server.updated('doc://a');
  await eventually(() => expect(updates).toBe(500));
});
