import { expect, test } from 'vitest';
import { isOpenToAgents } from '../../src/servers/access';
import { bookmarkOf, targetOfStored } from '../../src/servers/target';
import { signInGuard, startAuthorizationServer } from '../mcp/authorization-server';
import { machineWith, NEVER, serving } from '../support/app';

const USER = 'User/mcp.json';
const COPILOT = '.copilot/mcp-config.json';
const WORKSPACE = 'shop/.vscode/mcp.json';
const PORTABLE = 'shop/.mcp.json';

/** A wiki in `file`, of which the user has pinned and attached a page, and which they have opened to agents. */
async function usedWiki(file: string, more = {}) {
  const library = { 'd://a': 'A' };
  const machine = await machineWith({ wiki: serving(library, more) });
  const { servers, write, platform, openWindow } = machine;
  platform.browser.open = async (url) => (await fetch(url)).ok;
  const put = (holder: string, entry = servers.wiki) => {
    for (const each of [USER, COPILOT, WORKSPACE, PORTABLE])
      write(each, { mcpServers: each === holder ? { wiki: entry } : {} });
  };
  put(file);
  const { app, target, attach } = await openWindow();
  const page = await target('wiki d://a');
  if ('intercept' in more) await page.server.session.signIn(NEVER);
  await attach('wiki d://a');
  await app.bookmarks.pin([await bookmarkOf(app.uriSecrets, page)]);
  machine.set('agent.servers', [page.server.session.server.id]);

  /** What a new window has of all that. */
  const kept = async () => {
    const { app } = await openWindow();
    const server = await app.registry.find('wiki');
    const pinned = await targetOfStored(app, app.bookmarks.pins.items[0].ref, { mayRunLookup: false }).catch(
      () => undefined,
    );
    return {
      app,
      server,
      pin: pinned?.server === server,
      agents: isOpenToAgents(server.session.server, app.settings.agentAccess),
    };
  };
  return { ...machine, library, put, kept };
}

test.each([
  [USER, COPILOT],
  [WORKSPACE, PORTABLE],
])('a server that moves from %s to %s keeps its pins, its history and its opening to agents', async (from, to) => {
  const { put, kept, library } = await usedWiki(from);
  put(to);
  const { app, server, pin, agents } = await kept();
  expect({ pin, agents }).toEqual({ pin: true, agents: true });
  await expect.poll(() => app.history.list.items[0].items[0].ref.server).toBe(server.key);
  library['d://a'] = 'B';
  await server.reader.read('d://a', { interactive: true, mayRunLookup: false });
  await expect.poll(() => app.history.list.items[0].items[0].source).toBe('changed');
});

test('it may be in neither file for a while, and move on', async () => {
  const { put, kept, openWindow } = await usedWiki(USER);
  put('nowhere');
  expect(await (await openWindow()).app.registry.all()).toEqual([]);
  for (const file of [COPILOT, USER, COPILOT]) {
    put(file);
    expect(await kept()).toMatchObject({ pin: true, agents: true });
  }
});

test('an edit after the move keeps the pins and ends the opening, as any edit does', async () => {
  const { put, kept, servers } = await usedWiki(USER);
  put(COPILOT);
  await kept();
  put(COPILOT, { ...servers.wiki, headers: { 'X-Team': 'blue' } });
  expect(await kept()).toMatchObject({ pin: true, agents: false });
});

test.each([
  ['another definition', USER, COPILOT, { headers: { 'X-Team': 'blue' } }],
  ['a workspace’s server', USER, PORTABLE, {}],
  ['a user’s server', WORKSPACE, COPILOT, {}],
])('%s of the same name inherits nothing', async (_what, from, to, edit) => {
  const { put, kept, servers } = await usedWiki(from);
  put(to, { ...servers.wiki, ...edit });
  expect(await kept()).toMatchObject({ pin: false, agents: false });
});

test('nor does the same server of another workspace', async () => {
  const { write, workspace, root, kept, servers } = await usedWiki(WORKSPACE);
  write('other/.mcp.json', { mcpServers: servers });
  workspace.folders = [{ name: 'other', path: `${root}/other` }];
  expect(await kept()).toMatchObject({ pin: false, agents: false });
});

test('a sign-in follows a move between the user’s files, and not into a workspace', async () => {
  const authority = await startAuthorizationServer();
  const intercept = signInGuard(authority);
  const { put, kept } = await usedWiki(USER, { intercept });
  const connectIn = async (file: string) => (put(file), (await kept()).server.session.connect({ interactive: true }));
  await connectIn(COPILOT);
  await expect(connectIn(PORTABLE)).rejects.toMatchObject({ needs: 'sign-in' });
});
