import { expect, test } from 'vitest';
import { useEditor } from './support/editor';
import { EDITOR } from './support/launch';
import { journal, notesServer } from './support/servers';

const editor = useEditor((profile) => {
  const owned = (name: string) => notesServer(profile, name, { 'owner.txt': name });
  profile.asksForTrust = true;
  profile.write('workspace/.vscode/mcp.json', { servers: { team: owned('team') } });
  profile.write('workspace/.vscode/settings.json', { 'mcpResources.sources': { user: false } });
  return { own: owned('own'), rooted: { ...owned('rooted'), env: { ROOT: '${workspaceFolder}' } } };
});
// The launcher of the desktop application always switches Workspace Trust off.
const it = test.runIf(EDITOR.inBrowser);
const owner = (server: string) => editor.readText(server, 'notes://owner.txt');

it("starts the user's own server, whatever the workspace's settings say", async () => {
  expect(await owner('own')).toBe('own');
});

it.each(['team', 'rooted'])('lists %s, says why it cannot start, and starts nothing', async (server) => {
  await expect(owner(server)).rejects.toMatchObject({ kind: 'denied' });
  await editor.showTree();
  expect(await editor.row(server).innerText()).toContain('not trusted');
  expect(journal(editor.profile, server)).toEqual([]);
});
