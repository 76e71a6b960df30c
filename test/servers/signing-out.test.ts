import { expect, test } from 'vitest';
import { signInGuard, startAuthorizationServer } from '../mcp/authorization-server';
import { machineWith, NEVER, serving } from '../support/app';

/** A wiki that needs a sign-in, with two windows on it. */
async function protectedWiki() {
  const authority = await startAuthorizationServer();
  authority.metadata.revocation_endpoint = `${authority.url}/revoke`;
  const account = { isRefused: false };
  const guard = signInGuard(authority);
  const wiki = serving(
    { 'docs://a': 'A', 'docs://b': 'B' },
    {
      intercept: (request, response) =>
        guard(request, response) || (account.isRefused && response.writeHead(403).end()),
    },
  );
  const { platform, openWindow } = await machineWith({ wiki });
  platform.browser.open = async (url) => (await fetch(url)).ok;
  const open = async () => (await (await openWindow()).app.registry.find('wiki')).session;
  return { authority, account, first: await open(), second: await open() };
}

test('Sign Out revokes the token, and ends the sign-in of a second window', async () => {
  const { authority, first, second } = await protectedWiki();
  const read = () =>
    second.use({ interactive: false }, (connection) => connection.read({ uri: 'docs://a', signal: NEVER }));
  await first.signIn(NEVER);
  await read();
  await first.signOut();
  await expect(read()).rejects.toMatchObject({ message: 'You are signed out.', needs: 'sign-in' });
  expect([second.isSignedIn, second.state, authority.accessTokens.size]).toEqual([false, 'failed', 0]);
});

test('an account that gets 403 can sign out', async () => {
  const { account, first } = await protectedWiki();
  account.isRefused = true;
  await expect(first.signIn(NEVER)).rejects.toThrow('403');
  expect(first.isSignedIn).toBe(true);
});

test.each([false, true])('Sign Out revokes before the server has connected (only OpenID: %s)', async (isOpenIdOnly) => {
  const { authority, first, second } = await protectedWiki();
  authority.isOpenIdOnly = isOpenIdOnly;
  await first.signIn(NEVER);
  expect(await second.signOut()).toBeUndefined();
  expect([authority.accessTokens.size, authority.refreshTokens.size]).toEqual([0, 0]);
});

test('Sign Out says why a token stays valid', async () => {
  const { authority, first } = await protectedWiki();
  authority.metadata.revocation_endpoint = undefined;
  await first.signIn(NEVER);
  expect(await first.signOut()).toBe('Its authorization server offers no way to revoke it.');
  await expect(first.connect({ interactive: false })).rejects.toMatchObject({ needs: 'sign-in' });
});
