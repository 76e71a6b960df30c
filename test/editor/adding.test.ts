import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { useEditor } from './support/editor';

const editor = useEditor(() => ({}));

async function add(name: string, options: string) {
  const adding = editor.command('mcpResources.addServer');
  await editor.type(/The command that starts/, `claude mcp add ${name} ${options} -- node server.mjs`);
  await editor.type('A name for the server', name);
  await editor.choice('for everyone').click();
  await adding;
}
const written = (file: string) => JSON.parse(fs.readFileSync(path.join(editor.profile.workspace, file), 'utf8'));

it('where Copilot sessions are the default, a server goes to their file unless it has a secret', async ({ skip }) => {
  if ((await editor.driver.call('setting', 'chat.defaultToCopilotHarness')) === undefined) skip();
  await editor.configure('chat.defaultToCopilotHarness', true);
  await add('plain', '-e A=${env:HOME}');
  expect(written('.mcp.json').mcpServers.plain).toMatchObject({ command: 'node', env: { A: '${HOME}' } });
  await add('keyed', '-e API_KEY=marmalade');
  expect(written('.vscode/mcp.json').servers.keyed.env).toEqual({ API_KEY: '${input:keyed-api-key}' });
  await editor.page
    .locator('.notification-toast')
    .getByText('Copilot sessions cannot use keyed')
    .waitFor({ timeout: 10_000 });
  expect((await editor.api.servers()).map(({ name }) => name).sort()).toEqual(['keyed', 'plain']);
});
