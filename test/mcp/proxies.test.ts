import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { RemoteLaunch } from '../../src/base/configured-server';
import { fetchFromWeb } from '../../src/mcp/index';
import { proxyFor, requestTo } from '../../src/mcp/transport/send';
import { startWireServer } from '../support/wire-server';
import { connectTo, signal } from './connecting';

/** A proxy for which every name is the test's own server. It notes each tunnel that is asked for, and refuses it. */
async function proxyTo(target: string) {
  const asked: string[] = [];
  const proxy = createServer((incoming, response) => {
    const { host, pathname, search } = new URL(incoming.url!);
    asked.push(host);
    const options = { method: incoming.method, headers: { ...incoming.headers, host: new URL(target).host } };
    const onward = request(new URL(pathname + search, target), options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward.on('error', () => response.destroy()));
  });
  proxy.on('connect', ({ url = '' }, socket) => (asked.push(url), socket.end('HTTP/1.1 407 Who are you\r\n\r\n')));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => (vi.unstubAllEnvs(), proxy.close().closeAllConnections()));
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  const address = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  vi.stubEnv('HTTP_PROXY', address).stubEnv('HTTPS_PROXY', address);
  return asked;
}

const wiki = async (wire: 'http' | 'sse' = 'http') =>
  (await startWireServer({ wire, era: 'legacy', texts: { 'doc://a': 'From the wiki' } })).launch as RemoteLaunch;

test.each(['http', 'sse'] as const)(
  'the command line reaches a name that only the proxy knows, over %s',
  async (wire) => {
    const { url } = await wiki(wire);
    const asked = await proxyTo(url);
    const named = `http://wiki.test${new URL(url).pathname}`;
    const { stdout } = await promisify(execFile)(process.execPath, ['dist/cli.js', 'read', 'doc://a', '--url', named]);
    expect([stdout.trim(), ...new Set(asked)]).toEqual(['From the wiki', 'wiki.test']);
  },
);

test('a server on this machine, and one in NO_PROXY, is reached directly', async () => {
  const launch = await wiki();
  const asked = await proxyTo(launch.url);
  await connectTo(launch);
  vi.stubEnv('NO_PROXY', '.test');
  const lookup = () => {
    throw new Error('Direct');
  };
  await expect(async () => once(requestTo(new URL('https://wiki.test'), { lookup }), 'response')).rejects.toThrow(
    'Direct',
  );
  expect(asked).toEqual([]);
});

test('https goes through a tunnel, and a page of the web is asked for by its name unless it is private', async () => {
  const asked = await proxyTo('http://127.0.0.1');
  await expect(connectTo({ transport: 'http', url: 'https://wiki.test/mcp', headers: {} })).rejects.toThrow(
    'proxy settings',
  );
  const resolve = async (name: string) =>
    name === 'private.test' ? ['10.0.0.1'] : Promise.reject(new Error('No DNS'));
  const get = (url: string) =>
    fetchFromWeb(
      url,
      { signal, limits: { timeoutMs: 30_000, maxResponseBytes: 1e6 } },
      { resolve, request: requestTo },
    );
  await expect(get('https://docs.test/page')).rejects.toThrow('proxy settings');
  for (const url of ['https://private.test/', 'https://wiki/'])
    await expect(get(url)).rejects.toThrow('private address');
  expect(new Set(asked)).toEqual(new Set(['wiki.test:443', 'docs.test:443']));
});

test.each([
  [
    'corp.test',
    ['corp.test', 'wiki.corp.test', 'a.b.corp.test:8443', 'wiki.corp.test.'],
    ['mycorp.test', 'corp.test.test'],
  ],
  ['other.test, .CORP.test', ['corp.test', 'wiki.corp.test'], ['mycorp.test']],
  ['*.corp.test', ['wiki.corp.test'], ['mycorp.test']],
  ['corp.test:443', ['wiki.corp.test'], ['wiki.corp.test:8443']],
  ['192.0.2.1,[2001:db8::1]', ['192.0.2.1', '[2001:db8::1]'], ['192.0.2.10']],
  ['*', ['wiki.test'], []],
  [',', [], ['wiki.test']],
])('NO_PROXY=%s exempts %j and not %j', async (exemptions, direct, proxied) => {
  await proxyTo('http://127.0.0.1');
  vi.stubEnv('NO_PROXY', exemptions);
  expect([...direct, ...proxied].filter((host) => !proxyFor(new URL(`https://${host}`)))).toEqual(direct);
});

test('a proxy without a scheme is spoken to in plain HTTP, also for an https address', async () => {
  const asked = await proxyTo('http://127.0.0.1');
  vi.stubEnv('HTTPS_PROXY', new URL(process.env.HTTPS_PROXY!).host);
  await Promise.allSettled([connectTo({ transport: 'http', url: 'https://wiki.test/mcp', headers: {} })]);
  expect(new Set(asked)).toEqual(new Set(['wiki.test:443']));
});
