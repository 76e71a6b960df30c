import { type IncomingMessage, request, type RequestListener, type RequestOptions } from 'node:http';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { fetchFromWeb, fetchIcon } from '../../src/mcp/index';
import { isPublicAddress } from '../../src/mcp/web/public-address';
import { serveOnLoopback } from './authorization-server';
import { signal } from './connecting';

const PUBLIC = '93.184.215.14';
const DNS: Record<string, string[]> = {
  'docs.example': [PUBLIC],
  'intranet.example': ['10.1.2.3'],
  'mixed.example': [PUBLIC, '::1'],
};

const site: RequestListener = ({ url = '' }, response) => {
  const target = new URLSearchParams(url.split('?')[1]).get('to');
  if (target !== null) response.writeHead(302, { location: target || url }).end();
  else if (url === '/bomb') response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(2e6)));
  else if (url === '/gone') response.writeHead(404).end();
  else if (url !== '/silent') response.writeHead(200, { 'content-type': 'text/plain' }).end('Hello');
};

describe('fetchFromWeb', () => {
  /** Whatever address the code chooses, the socket goes to this test's own server. */
  async function fakeInternet() {
    const { hostname: host, port } = new URL(await serveOnLoopback(site));
    const asked: (RequestOptions & { url: string })[] = [];
    const network = {
      resolve: async (name: string) => DNS[name] ?? [],
      request(url: URL, options: RequestOptions) {
        asked.push({ ...options, url: url.href });
        return request({ ...options, host, port, path: url.pathname + url.search });
      },
    };
    const get = (url: string, timeoutMs = 30_000) =>
      fetchFromWeb(url, { signal, limits: { timeoutMs, maxResponseBytes: 1e6 } }, network);
    return { asked, get };
  }

  test('connects to the address that it checked, without credentials', async () => {
    const { asked, get } = await fakeInternet();
    const uri = 'https://ada:secret@docs.example/start?to=/page';
    expect(await get(uri)).toEqual({ uri, mimeType: 'text/plain', blob: btoa('Hello') });
    expect(asked.map(({ url }) => url)).toEqual(['https://docs.example/start?to=/page', 'https://docs.example/page']);
    expect(await promisify(asked[0].lookup!)('docs.example', { all: true })).toEqual([{ address: PUBLIC, family: 4 }]);
    expect(JSON.stringify(asked)).not.toMatch(/secret|auth|cookie/i);
  });

  test.each([
    'http://docs.example/',
    'file:///etc/hosts',
    'https://intranet.example/',
    'https://mixed.example/',
    'https://wiki/',
    'https://wiki.corp/',
    'https://0x7f.1/',
    'https://[::ffff:10.0.0.1]/',
  ])('refuses %s, directly and after a redirect', async (url) => {
    const { asked, get } = await fakeInternet();
    await expect(get(url)).rejects.toMatchObject({ kind: 'denied' });
    await expect(get(`https://docs.example/?to=${encodeURIComponent(url)}`)).rejects.toMatchObject({ kind: 'denied' });
    expect(asked.map(({ url }) => new URL(url).host)).toEqual(['docs.example']);
  });

  test('gives each failure its kind', async () => {
    const { get } = await fakeInternet();
    await expect(get('https://docs.example/bomb')).rejects.toMatchObject({ kind: 'too-large' });
    await expect(get('https://docs.example/gone')).rejects.toMatchObject({ kind: 'not-found' });
    await expect(get('https://docs.example/?to=')).rejects.toThrow('redirects more than');
    await expect(get('https://docs.example/silent', 50)).rejects.toMatchObject({ kind: 'timeout' });
  });

  test('a name that this machine cannot resolve is left to a proxy, and never connected to directly', async () => {
    const { asked, get } = await fakeInternet();
    await get('https://unknown.example/');
    await expect(promisify(asked[0].lookup!)('unknown.example', {})).rejects.toMatchObject({ code: 'ENOTFOUND' });
  });
});

describe('isPublicAddress', () => {
  test('no spelling of a local IPv4 address is public', () => {
    const network = fc.constantFrom(
      '0.0',
      '10.9',
      '100.64',
      '127.0',
      '169.254',
      '172.31',
      '192.168',
      '224.0',
      '255.255',
    );
    const prefix = fc.constantFrom('', '::ffff:', '::', '64:ff9b::');
    fc.assert(
      fc.property(prefix, network, fc.nat(255), fc.nat(255), (v6, start, c, d) => {
        expect(isPublicAddress(`${v6}${start}.${c}.${d}`)).toBe(false);
      }),
      { seed: 20260728 },
    );
  });

  test('tells the open internet from the rest', () => {
    const open = [PUBLIC, '172.32.0.1', '2606:4700::1', `64:ff9b::${PUBLIC}`];
    const closed = ['::', '::1', 'fe80::1%eth0', 'fd00::1', 'ff02::1', '2002:7f00:1::', '2001::1', 'text'];
    expect([...open, ...closed].filter(isPublicAddress)).toEqual(open);
    expect(['fe80::1%eth0.1', 'fe80::1%br-lan'].filter(isPublicAddress)).toEqual([]);
  });
});

describe('fetchIcon', () => {
  const SERVER = 'https://mcp.example/mcp?key=secret';

  /** Replaces `fetch` as VS Code does for a proxy, here with one that leads to this test's own server. */
  async function proxy(): Promise<IncomingMessage[]> {
    const seen: IncomingMessage[] = [];
    const origin = await serveOnLoopback((request, response) => (seen.push(request), site(request, response)));
    const direct = fetch;
    vi.stubGlobal('fetch', (url: URL, init: RequestInit) => direct(origin + url.pathname + url.search, init));
    onTestFinished(() => void vi.unstubAllGlobals());
    return seen;
  }

  test("fetches from the server's origin, without credentials, up to a size", async () => {
    const seen = await proxy();
    const bytes = await fetchIcon('https://ada:secret@mcp.example/icon?to=/moved', SERVER, signal);
    expect(Buffer.from(bytes).toString()).toBe('Hello');
    expect(JSON.stringify(seen.map(({ headers }) => headers))).not.toMatch(/secret|authorization|cookie/);
    await expect(fetchIcon('https://mcp.example/bomb', SERVER, signal)).rejects.toMatchObject({ kind: 'too-large' });
  });

  test.each(['https://cdn.example/i', 'https://mcp.example:8443/i', 'http://mcp.example/i', 'file:///i'])(
    'refuses %s, directly and after a redirect',
    async (src) => {
      const seen = await proxy();
      for (const url of [src, `https://mcp.example/?to=${encodeURIComponent(src)}`]) {
        await expect(fetchIcon(url, SERVER, signal)).rejects.toMatchObject({ kind: 'denied' });
      }
      expect(seen).toHaveLength(1);
    },
  );
});
