import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { Client, type ElicitResult } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';

const PROJECT = path.resolve(import.meta.dirname, '../..');
const QUEUE = 'status://order-queue.json';
const SETTINGS = 'config://checkout-settings.json';
const TEMPLATE = { type: 'ref/resource', uri: 'metrics://{service}/{metric}' } as const;
const INVALID_PARAMS = { code: -32602 };

// The bundle and its documents, laid out as in the package and far from any node_modules.
const install = fs.mkdtempSync(path.join(tmpdir(), 'sample install '));
beforeAll(() => {
  execFileSync(process.execPath, ['esbuild.mjs', 'sample'], { cwd: PROJECT });
  for (const part of ['dist/sample.js', 'media/sample']) {
    fs.cpSync(path.join(PROJECT, part), path.join(install, part), { recursive: true });
  }
});
afterAll(() => fs.rmSync(install, { recursive: true, force: true, maxRetries: 5 }));

async function connect(era: string, nodeFlags: string[] = []) {
  const client = new Client(
    { name: 'test', version: '1' },
    { capabilities: { elicitation: {} }, versionNegotiation: { mode: era === 'modern' ? 'auto' : 'legacy' } },
  );
  const args = [...nodeFlags, path.join(install, 'dist/sample.js')];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: tmpdir(), stderr: 'ignore' }));
  onTestFinished(() => client.close());
  return client;
}

const read = (client: Client, uri: string, more = {}) =>
  client.request({ method: 'resources/read', params: { uri, ...more } }, { allowInputRequired: true });
const json = ({ contents }: { contents: object[] }) => JSON.parse((contents[0] as { text: string }).text);

describe.each(['legacy', 'modern'])('the sample server, %s era', (era) => {
  it('serves each document byte for byte, under a URI that hides where it is installed', async () => {
    const client = await connect(era);
    expect(client.getProtocolEra()).toBe(era);
    const { resources } = await client.listResources();
    expect(JSON.stringify(resources)).not.toContain('install');

    const documents = resources.filter(({ uri }) => uri.startsWith('file:'));
    expect(documents.map(({ mimeType }) => mimeType)).toEqual(
      expect.arrayContaining(['text/markdown', 'text/csv', 'image/png']),
    );
    for (const { uri, mimeType, size, description } of documents) {
      const expected = fs.readFileSync(path.join(PROJECT, 'media/sample', uri.slice('file:///'.length)));
      const body = mimeType === 'image/png' ? { blob: expected.toString('base64') } : { text: expected.toString() };
      expect((await read(client, uri)).contents).toEqual([{ uri, mimeType, ...body }]);
      expect([size, description]).toEqual([expected.length, expect.any(String)]);
    }
  });

  it('answers -32602 for what is missing or outside its folder', async () => {
    const client = await connect(era);
    const uris = [
      'file:///absent.md',
      'file:///runbooks',
      'file:///../../dist/sample.js',
      'file:///%2e%2e/%2e%2e/dist/sample.js',
      'metrics://warehouse/error-rate',
      'not a uri',
    ];
    for (const uri of uris) await expect(read(client, uri), uri).rejects.toMatchObject(INVALID_PARAMS);
  });

  it('suggests the metrics of the chosen service, and serves every one it suggests', async () => {
    const client = await connect(era);
    const suggest = async (name: string, value: string, earlier = {}) =>
      (await client.complete({ ref: TEMPLATE, argument: { name, value }, context: { arguments: earlier } })).completion
        .values;

    expect(await suggest('service', 'Ch')).toEqual(['checkout']);
    expect(await suggest('metric', '', { service: 'warehouse' })).toEqual(['packing-time', 'stock-outs']);
    await expect(suggest('week', '')).rejects.toMatchObject(INVALID_PARAMS);
    for (const service of await suggest('service', '')) {
      for (const metric of await suggest('metric', '', { service })) {
        expect(json(await read(client, `metrics://${service}/${metric}`))).toMatchObject({ service, metric });
      }
    }
  });

  it('announces a change of the queue to a subscriber', async () => {
    const client = await connect(era);
    const before = json(await read(client, QUEUE));
    const updated = new Promise((resolve) => client.setNotificationHandler('notifications/resources/updated', resolve));
    await (era === 'modern'
      ? client.listen({ resourceSubscriptions: [QUEUE] })
      : client.subscribeResource({ uri: QUEUE }));

    expect(await updated).toMatchObject({ params: { uri: QUEUE } });
    expect(json(await read(client, QUEUE)).packedToday).toBeGreaterThan(before.packedToday);
  });

  it('announces nothing to a client that has not subscribed', async () => {
    const client = await connect(era);
    const updated = vi.fn();
    client.setNotificationHandler('notifications/resources/updated', updated);
    const before = json(await read(client, QUEUE));

    await expect.poll(async () => json(await read(client, QUEUE))).not.toEqual(before);
    expect(updated).not.toHaveBeenCalled();
  });

  it.each<[ElicitResult, object]>([
    [
      { action: 'accept', content: { environment: 'production' } },
      { environment: 'production', replicas: 8 },
    ],
    [{ action: 'decline' }, { environment: null, currency: 'EUR' }],
  ])('asks for the environment, and answers %j', async (answer, expected) => {
    const client = await connect(era);
    client.setRequestHandler('elicitation/create', () => answer);
    expect(json(await client.readResource({ uri: SETTINGS }))).toMatchObject(expected);
  });
});

describe('the sample server on 2026-07-28', () => {
  const answer = (environment: string) => ({ environment: { action: 'accept', content: { environment } } });
  const inputResponses = answer('staging');
  const stateOf = async (client: Client) => (await read(client, SETTINGS)).requestState as string;

  it('lets documents be cached, but neither the queue nor an answered read', async () => {
    const client = await connect('modern');
    const answered = await read(client, SETTINGS, { inputResponses, requestState: await stateOf(client) });

    expect(await read(client, 'file:///welcome.md')).toMatchObject({ ttlMs: 300_000, cacheScope: 'public' });
    expect(await read(client, QUEUE)).toMatchObject({ ttlMs: 0 });
    expect(answered).toMatchObject({ contents: [{ uri: SETTINGS }], ttlMs: 0, cacheScope: 'private' });
  });

  it('refuses a state that was altered, or issued by another process or for another URI', async () => {
    const [client, other] = await Promise.all([connect('modern'), connect('modern')]);
    const state = await stateOf(client);
    const [version, , signature] = state.split('.');
    const forged = Buffer.from(JSON.stringify({ p: { uri: SETTINGS }, exp: 2 ** 40 })).toString('base64url');

    for (const [uri, requestState] of [
      [SETTINGS, [version, forged, signature].join('.')],
      [SETTINGS, await stateOf(other)],
      [QUEUE, state],
    ]) {
      await expect(read(client, uri, { inputResponses, requestState })).rejects.toMatchObject(INVALID_PARAMS);
    }
  });

  it('refuses a state that has expired', async () => {
    const hourPerGlance = 'data:text/javascript,let now = Date.now(); Date.now = () => (now += 3600000);';
    const client = await connect('modern', ['--import', hourPerGlance]);
    const requestState = await stateOf(client);
    await expect(read(client, SETTINGS, { inputResponses, requestState })).rejects.toThrow(/expired/);
  });

  it('takes no answer to a question it has not asked, and none outside its schema', async () => {
    const client = await connect('modern');
    expect(await read(client, SETTINGS, { inputResponses })).toMatchObject({ resultType: 'input_required' });

    const outside = { inputResponses: answer('constructor'), requestState: await stateOf(client) };
    await expect(read(client, SETTINGS, outside)).rejects.toMatchObject(INVALID_PARAMS);
  });
});
