import { describe, expect, test, vi } from 'vitest';
import type { SignInBrowser } from '../../src/base/connection';
import type { RemoteLaunch } from '../../src/base/configured-server';
import { revokeSignIn } from '../../src/mcp/index';
import { assertSafeForSignIn } from '../../src/mcp/oauth/guarded-fetch';
import { EVERY_WIRE, type Script, startWireServer } from '../support/wire-server';
import { serveOnLoopback, startAuthorizationServer } from './authorization-server';
import { connectTo, readText, testOptions } from './connecting';

const NEEDS_SIGN_IN = { kind: 'denied', needs: 'sign-in' };
const browser: SignInBrowser = { reachable: async (url) => url, open: async (url) => (await fetch(url)).ok };

/** A server whose resources need the scope "read", and doc://payroll the scope "admin" too. */
async function protectedServer(wire: Script = { wire: 'http', era: 'modern' }, more: Partial<RemoteLaunch> = {}) {
  const world = { authority: await startAuthorizationServer(), resource: undefined as string | undefined };
  const server = await startWireServer({
    ...wire,
    texts: { 'doc://a': 'A', 'doc://payroll': 'P' },
    intercept({ url, headers }, response, message) {
      const description = { resource: world.resource ?? launch.url, authorization_servers: [world.authority.url] };
      if (url === '/mcp/about') return response.end(JSON.stringify(description));
      const granted = world.authority.accessTokens.get(headers.authorization?.replace('Bearer ', '') ?? '');
      const needed = message?.params?.uri === 'doc://payroll' ? 'admin' : 'read';
      if (granted?.includes(needed)) return false;
      const error = granted ? 'insufficient_scope' : 'invalid_token';
      const challenge = `Bearer error="${error}", scope="${needed}", resource_metadata="${launch.url}/about"`;
      return response.writeHead(granted ? 403 : 401, { 'www-authenticate': challenge }).end();
    },
  });
  const launch = { ...(server.launch as RemoteLaunch), ...more };
  const options = testOptions();
  return Object.assign(world, {
    server,
    launch,
    options,
    connect: () => connectTo(launch, options),
    signIn: (user = browser) => connectTo(launch, { ...options, browser: user }),
    sentTo: (path: string) => world.authority.requests.filter((request) => request.path === path),
  });
}

test('a configured resource is asked for, and a redirect address must be a loopback one', async () => {
  const world = await protectedServer(undefined, { oauth: { resource: 'api://wiki' } });
  await world.signIn();
  expect(world.sentTo('/authorize')).toMatchObject([{ params: { resource: 'api://wiki' } }]);
  const other = await protectedServer(undefined, { oauth: { redirectUri: 'https://wiki.test/back' } });
  await expect(other.signIn()).rejects.toThrow(/"redirectUri"/);
});

test.each(EVERY_WIRE.filter(({ wire }) => wire === 'http' || wire === 'sse'))(
  'signs in only when asked to, and stays signed in ($era over $wire)',
  async (wire) => {
    const world = await protectedServer(wire, { headers: { 'X-Key': 'configured-key' } });
    await expect(world.connect()).rejects.toMatchObject(NEEDS_SIGN_IN);
    expect([world.authority.requests, await world.options.credentials.get()]).toEqual([[], undefined]);

    await world.signIn();
    expect(await readText(await world.connect(), 'doc://a')).toBe('A');
    expect(world.sentTo('/authorize')).toMatchObject([{ params: { scope: 'read', resource: world.launch.url } }]);
    expect(JSON.stringify(world.authority.requests)).not.toContain('configured-key');
    expect(world.options.logged.join() + (await world.options.remembered.get())).not.toMatch(/token-|configured-key/);

    await world.options.credentials.set(undefined);
    await expect(world.connect()).rejects.toMatchObject(NEEDS_SIGN_IN);
  },
);

test('refreshes once for many requests, and shares the result with other windows', async () => {
  const world = await protectedServer();
  const [connection, otherWindow] = [await world.signIn(), await world.connect()];
  world.authority.accessTokens.clear();
  expect(await Promise.all([1, 2, 3, 4, 5].map(() => readText(connection, 'doc://a')))).toEqual([...'AAAAA']);
  expect(await readText(otherWindow, 'doc://a')).toBe('A');
  expect(world.sentTo('/token').map(({ params }) => params.grant_type)).toEqual([
    'authorization_code',
    'refresh_token',
  ]);
});

test('after a sign-out, another window sends the token no more', async () => {
  const world = await protectedServer();
  await world.signIn();
  const otherWindow = await world.connect();
  await world.options.credentials.set(undefined);
  await expect(readText(otherWindow, 'doc://a')).rejects.toMatchObject(NEEDS_SIGN_IN);
});

test.each([undefined, { clientId: 'ours', clientSecret: 'hush' }])(
  'revokes both tokens where that is offered, as %j',
  async (oauth) => {
    const { authority, launch, options, signIn, sentTo } = await protectedServer(undefined, { oauth });
    await signIn();
    const revoke = async () => revokeSignIn(launch, (await options.credentials.get())!, options);
    await expect(revoke()).rejects.toThrow('offers no way to revoke');

    authority.metadata.revocation_endpoint = `${authority.url}/revoke`;
    await revoke();
    expect([authority.accessTokens.size, authority.refreshTokens.size]).toEqual([0, 0]);
    const [{ headers, params }] = sentTo('/token');
    expect(sentTo('/revoke').map((sent) => [sent.headers.authorization, sent.params.client_id])).toEqual(
      Array(2).fill([headers.authorization, params.client_id]),
    );
    authority.down = true;
    await expect(revoke()).rejects.toThrow('503');
  },
);

test('an outage keeps the sign-in, and a revoked grant asks for a new one', async () => {
  const world = await protectedServer();
  const connection = await world.signIn();
  world.authority.accessTokens.clear();
  world.authority.down = true;
  await expect(readText(connection, 'doc://a')).rejects.toMatchObject({ kind: 'unavailable', needs: undefined });
  world.authority.down = false;
  expect(await readText(connection, 'doc://a')).toBe('A');

  world.authority.accessTokens.clear();
  world.authority.refreshTokens.clear();
  await expect(readText(connection, 'doc://a')).rejects.toMatchObject(NEEDS_SIGN_IN);
  expect(await world.options.credentials.get()).toBeUndefined();
  expect(await readText(await world.signIn(), 'doc://a')).toBe('A');
});

test('steps up to a wider scope at the next sign-in', async () => {
  const world = await protectedServer();
  const connection = await world.signIn();
  await expect(readText(connection, 'doc://payroll')).rejects.toMatchObject(NEEDS_SIGN_IN);
  expect(await readText(connection, 'doc://a')).toBe('A');
  expect(await readText(await world.signIn(), 'doc://payroll')).toBe('P');
  expect(world.sentTo('/authorize').map(({ params }) => params.scope)).toEqual(['read', 'read admin']);
});

test('uses a configured client, and shows its secret to no other authorization server', async () => {
  const oauth = { clientId: 'ours', clientSecret: 'hush', scopes: ['profile'] };
  const world = await protectedServer(undefined, { oauth });
  await world.signIn();
  expect(world.sentTo('/register')).toEqual([]);
  expect(world.sentTo('/authorize')[0]?.params).toMatchObject({ client_id: 'ours', scope: 'profile read' });
  expect(world.sentTo('/token')[0]?.headers.authorization).toBe(`Basic ${btoa('ours:hush')}`);
  expect(await world.options.credentials.get()).not.toContain('hush');

  world.authority = await startAuthorizationServer();
  await expect(world.signIn()).rejects.toThrow('changed its authorization server');
  expect(world.sentTo('/token')).toEqual([]);
});

test('a wrong Authorization header is named as such, and reaches no authorization server', async () => {
  const world = await protectedServer(undefined, { headers: { Authorization: 'Bearer stale' } });
  await expect(world.signIn()).rejects.toMatchObject({ kind: 'denied', needs: undefined });
  expect(world.authority.requests).toEqual([]);
});

test('redirects to the forwarded address in a remote window', async () => {
  const world = await protectedServer();
  let forwarded = '';
  const reachable = async (url: string): Promise<string> =>
    (forwarded = await serveOnLoopback(async (request, response) => {
      response.end(await (await fetch(new URL(request.url ?? '', url))).text());
    }));
  await world.signIn({ ...browser, reachable });
  expect(world.sentTo('/register')[0]?.params.redirect_uris).toEqual([forwarded]);
});

test('signs in with S256 where the authorization server does not advertise it', async () => {
  const world = await protectedServer();
  world.authority.metadata.code_challenge_methods_supported = undefined;
  expect(await readText(await world.signIn(), 'doc://a')).toBe('A');
  expect(world.sentTo('/authorize')[0]?.params.code_challenge_method).toBe('S256');
});

test('takes a resource that only adds a slash, and names an inner address', async () => {
  const world = await protectedServer();
  world.resource = 'http://backend:8000/mcp';
  await expect(world.signIn()).rejects.toThrow(/backend:8000.*behind a proxy/);
  world.resource = `${world.launch.url}/`;
  expect(await readText(await world.signIn(), 'doc://a')).toBe('A');
});

test('asks for a client where there is no registration, and keeps it for that authorization server', async () => {
  const world = await protectedServer();
  const askForClient = vi.fn(async () => ({ id: 'typed', secret: 'hush' })).mockResolvedValueOnce(undefined);
  Object.assign(world.options, { askForClient });
  world.authority.metadata.registration_endpoint = undefined;
  await expect(world.signIn()).rejects.toMatchObject({ kind: 'cancelled' });

  const connection = await world.signIn();
  const redirectUrl = world.sentTo('/authorize')[0]?.params.redirect_uri;
  expect(askForClient.mock.lastCall?.[0]).toEqual({ issuer: world.authority.url, redirectUrl });
  world.authority.accessTokens.clear();
  expect(await readText(connection, 'doc://a')).toBe('A');
  world.authority.accessTokens.clear();
  world.authority.refreshTokens.clear();
  await world.signIn();
  const credentials = new Set(world.sentTo('/token').map(({ headers }) => headers.authorization));
  expect([credentials, askForClient.mock.calls.length]).toEqual([new Set([`Basic ${btoa('typed:hush')}`]), 2]);

  world.authority = await startAuthorizationServer();
  await world.signIn();
  expect(JSON.stringify(world.authority.requests)).not.toMatch(new RegExp(`typed|${btoa('typed:hush')}`));
});

test("uses the front end's account only after consent, and stores no token of it", async () => {
  const world = await protectedServer();
  const account = { token: 'token-1' as string | undefined };
  const accounts = { choose: vi.fn(async () => 'ada'), token: vi.fn(async () => account.token) };
  Object.assign(world.options, { accounts });
  world.authority.accessTokens.set('token-1', 'read').set('token-2', 'read');
  await expect(world.connect()).rejects.toMatchObject(NEEDS_SIGN_IN);
  expect([accounts.choose.mock.calls, accounts.token.mock.calls]).toEqual([[], []]);

  await world.signIn();
  const connection = await world.connect();
  const request = { issuer: world.authority.url, scopes: ['read'] };
  expect(accounts.choose.mock.calls).toEqual([[request, new URL(world.launch.url).host]]);
  expect(world.authority.requests).toEqual([]);
  expect(await world.options.credentials.get()).not.toContain('token-');

  world.authority.accessTokens.delete('token-1');
  account.token = 'token-2';
  expect(await readText(connection, 'doc://a')).toBe('A');
  account.token = undefined;
  await expect(world.connect()).rejects.toMatchObject(NEEDS_SIGN_IN);

  accounts.choose.mockResolvedValue(undefined);
  expect(await readText(await world.signIn(), 'doc://a')).toBe('A');
  expect(world.sentTo('/authorize')).toHaveLength(1);
});

describe('refuses', () => {
  const redirect = (url: string, query: string): Promise<Response> =>
    fetch(`${new URL(url).searchParams.get('redirect_uri')}?${query}`);

  test('an answer with the wrong state, and waits for the right one', async () => {
    const world = await protectedServer();
    const open = async (url: string): Promise<boolean> =>
      (await redirect(url, 'code=planted&state=guess')).status === 400 && browser.open(url);
    await world.signIn({ ...browser, open });
    expect(world.sentTo('/token')).toHaveLength(1);
  });

  test('to go on when the user says no', async () => {
    const world = await protectedServer();
    await expect(world.signIn({ ...browser, open: async () => false })).rejects.toMatchObject({ kind: 'cancelled' });
    const deny = async (url: string): Promise<boolean> =>
      (await redirect(url, `error=access_denied&state=${new URL(url).searchParams.get('state')}`)).ok;
    await expect(world.signIn({ ...browser, open: deny })).rejects.toThrow('access_denied');
  });

  test.each([
    [{ code_challenge_methods_supported: ['plain'] }, /PKCE/],
    [{ authorization_endpoint: 'vscode://some.extension/run' }, /not safe/],
    [{ registration_endpoint: undefined }, /Register a client/],
  ])('an authorization server with %o', async (metadata, message) => {
    const world = await protectedServer();
    Object.assign(world.authority.metadata, metadata);
    await expect(world.signIn({ ...browser, open: () => expect.fail('opened') })).rejects.toThrow(message);
  });

  test.each(['http://login.example', 'http://127.0.0.1', 'https://localhost', 'https://10.0.0.1', 'https://[fe80::1]'])(
    'to let a public server send the sign-in to %s',
    (address) => {
      const server = new URL('https://mcp.example');
      expect(() => assertSafeForSignIn(new URL(address), server)).toThrow('not safe');
      expect(() => assertSafeForSignIn(new URL('https://login.example'), server)).not.toThrow();
    },
  );
});
