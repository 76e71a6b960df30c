import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { type Library, serving } from '../support/app';
import { entryOf, servingSkills, skillText } from '../support/skills';
import { RpcError, type Script, startWireServer } from '../support/wire-server';
import { useEditor } from './support/editor';

const editor = useEditor(() => ({}));
const run = (name: string, ...args: unknown[]) => editor.command(`mcpResources.${name}`, ...args);
const press = (name: string) => editor.preview.getByRole('button', { name, exact: true }).click();
const tabs = () => editor.page.locator('.part.editor .tab').allInnerTexts();

/** Makes it the user's only server. */
async function serve(name: string, script: Script, entry = {}) {
  const wire = await startWireServer(script);
  editor.profile.setUserServers({ [name]: { url: wire.launch.url, ...entry } });
  await expect.poll(async () => (await editor.api.servers()).map((server) => server.name)).toContain(name);
  return wire;
}

test('a save restarts the server, runs the report again and marks the list', async () => {
  const library: Library = { 'd://old': { text: 'Words', listed: { mime_type: 'text/plain' } } };
  const source = path.join(editor.profile.workspace, 'server.js');
  const wire = await serve('mine', serving(library, { era: 'legacy' }), { dev: { watch: ['*.js', '!*.test.js'] } });
  await editor.expand('mine');
  await editor.row('old').waitFor();
  await run('checkServer', { server: 'mine' });
  await editor.expectPreview(/0 errors.*d:\/\/old in resources\/list: It has "mime_type"/);
  delete library['d://old'];
  library['d://fresh'] = { text: 'Fresh words', listed: { size: '11' } };
  fs.writeFileSync(source, '// edited');
  await editor.expectPreview(/1 error.*d:\/\/fresh in resources\/list: "size" is "11"/);
  await expect.poll(() => editor.row('fresh').innerText()).toContain('new');
  await editor.row('d://old is gone').waitFor();
  const handshakes = wire.received('initialize').length;
  library['d://fresh'] = { text: 'Fresh words', listed: { size: '12' } };
  await press('Check Again');
  await editor.expectPreview('"size" is "12"');
  expect(wire.received('initialize')).toHaveLength(handshakes + 1);
  await editor.preview.getByRole('link', { name: 'd://fresh' }).click();
  await editor.expectPreview('Fresh words');
});

test('a failed read shows its data, and leads to its exchange', async () => {
  const handlers = {
    'resources/read': () => Promise.reject(new RpcError(-32603, 'Lookup failed', { table: 'refunds' })),
  };
  await serve('broken', serving({ 'd://a': '' }, { handlers }));
  await run('open', { server: 'broken', uri: 'd://a' });
  await editor.expectPreview(/Lookup failed.*"table": "refunds"/);
  await press('Show Messages');
  await editor.expectPreview(/resources\/read · d:\/\/a · error -32603 after/);
  await run('showMessages', { server: 'broken' });
  await editor.api.list('broken');
  await editor.expectPreview(/resources\/list · [\d,]+ ms/);
  await press('Filter');
  await editor.type('all of these words', 'refunds');
  await editor.expectPreview(/Filtered by refunds: 1 of/);
  await press('Clear');
  await editor.expectPreview('Nothing yet');
  expect((await tabs()).filter((title) => title.includes('Messages'))).toHaveLength(1);
});

test('a failed lookup leads to its exchange, and is not run again', async () => {
  const handlers = {
    'tools/list': () => ({ tools: [{ name: 'find', annotations: { readOnlyHint: true }, inputSchema: {} }] }),
    'tools/call': () => ({ isError: true, content: [{ type: 'text', text: 'The desk is closed' }] }),
  };
  const wire = await serve('desk', serving({}, { capabilities: { tools: {} }, handlers }));
  await run('open', { server: 'desk', uri: 'mcp-tool:find' });
  await editor.expectPreview('The desk is closed');
  await press('Show Messages');
  await editor.expectPreview(/tools\/call · find.*The desk is closed/);
  expect(wire.received('tools/call')).toHaveLength(1);
});

test('a server that hangs says so, and can be restarted', async () => {
  const starts = path.join(editor.profile.workspace, 'starts.txt');
  const script = "require('fs').appendFileSync(process.argv[1], '.'); process.stdin.resume()";
  editor.profile.setUserServers({ silent: { command: process.execPath, args: ['-e', script, starts] } });
  await editor.expand('silent');
  await expect.poll(() => editor.row('silent').innerText()).toContain('no answer yet');
  await editor.clickRowAction('silent', 'Restart');
  await expect.poll(() => fs.readFileSync(starts, 'utf8')).toBe('..');
  await run('disconnect', { server: 'silent' });
});

test('shows the details of a server and the _meta of a resource', async () => {
  await serve('wiki', serving({ 'd://a': { text: 'A', listed: { _meta: { owner: 'ops' } } } }));
  await run('serverDetails', { server: 'wiki' });
  await editor.expectPreview(/Version: 1\.2\.3.*MCP 2026-07-28.*"listChanged": true/);
  await editor.api.list('wiki');
  await run('open', { server: 'wiki', uri: 'd://a' });
  await editor.expectPreview('_meta');
  await press('_meta');
  await editor.expectPreview(/in the list.*owner.*ops/);
});

test('shows skills, and attaches and saves one without the file that fails', async () => {
  const files = {
    'skill://refunds/SKILL.md': skillText('refunds'),
    'skill://refunds/steps/check.md': 'Check the amount.',
    'skill://refunds/pay.md': 'Pay it.',
    'skill://daily/SKILL.md': skillText('daily'),
    'skill://daily/parts/today.md': 'Today',
  };
  const entries = [entryOf('skill://refunds', files), { ...entryOf('skill://daily', files), resources: 'dynamic' }];
  files['skill://refunds/pay.md'] = 'Pay me.';
  const wire = await serve('kb', servingSkills(files, entries));
  // The editor reuses rows, so each click waits until the last has brought its own.
  await editor.expand('kb', 'refunds');
  await editor.row('check.md').waitFor();
  await editor.expand('daily', 'parts');
  await editor.row('today.md').waitFor();
  expect(await editor.row('refunds').innerText()).toContain('About refunds');
  expect(wire.received('resources/read')).toEqual([]);

  await editor.chooseFromMenu('refunds', 'Attach To');
  await editor.choice('Clipboard').click();
  await expect.poll(() => editor.clipboard()).toMatch(/Follow the steps[^]*Check the amount/);
  expect(await editor.clipboard()).not.toContain('Pay');

  await editor.chooseFromMenu('refunds', 'Save As');
  await editor.picker.locator('.monaco-list-row').first().waitFor();
  await editor.picker.getByRole('button', { name: 'Save Here' }).click();
  const saved = path.join(editor.profile.workspace, 'refunds');
  await editor.page
    .getByText(/Saved 2 files\. Not saved: pay\.md/)
    .first()
    .waitFor();
  expect(fs.readdirSync(saved, { recursive: true }).sort()).toEqual([
    'SKILL.md',
    'steps',
    path.join('steps', 'check.md'),
  ]);
});
