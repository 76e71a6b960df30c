import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { serving } from '../support/app';
import { blob } from '../support/contents';
import { type Script, startWireServer } from '../support/wire-server';
import { useEditor } from './support/editor';

const editor = useEditor(() => ({}));

/** Makes it the user's only server. */
async function serve(name: string, script: Script) {
  const wire = await startWireServer(script);
  editor.profile.setUserServers({ [name]: { url: wire.launch.url } });
  await expect.poll(async () => (await editor.api.servers()).map((server) => server.name)).toContain(name);
  return wire;
}

test('reopens a table with an encoding, which a refresh keeps', async () => {
  await serve(
    'excel',
    serving({ 'd://a.csv': blob(Buffer.from('city;sum\nZ\xfcrich;7 \x80\n', 'latin1'), 'text/csv') }),
  );
  await editor.command('mcpResources.open', { server: 'excel', uri: 'd://a.csv' });
  await editor.preview.getByRole('button', { name: 'Reopen with Encoding' }).click();
  await editor.choice('Windows 1252').click();
  await editor.expectPreview(/decoded as windows-1252.*Zürich 7 €/);
  expect(await editor.readText('excel', 'd://a.csv')).toContain('Zürich');
});

test('saves several rows under the resources’ own names, and replaces no file', async () => {
  const library = { 'd://infra/main.tf': 'new', 'd://infra/.env': 'A=1', 'd://infra/net/vpc.tf': 'vpc', 'd://top': '' };
  await serve('infra', serving(library));
  const folder = path.join(editor.profile.root, 'saved');
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, 'main.tf'), 'old');
  await editor.configure('files.simpleDialog.enable', true);
  await editor.expand('infra');
  for (const name of ['.env', 'main.tf', 'vpc.tf']) await editor.row(name).click({ modifiers: ['ControlOrMeta'] });
  await editor.row('vpc.tf').click({ button: 'right' });
  await editor.page.getByRole('menuitem', { name: 'Save As' }).hover();
  await editor.page.keyboard.press('Enter');
  await editor.picker.locator('.monaco-list-row').first().waitFor();
  await editor.picker.getByRole('textbox').or(editor.picker.getByRole('combobox')).fill(`${folder}/`);
  await editor.choice('..').waitFor();
  await editor.picker.getByRole('button', { name: 'Save Here' }).click();
  const saved = () =>
    ['main.tf', 'main (2).tf', '.env', 'net/vpc.tf'].map((name) => fs.readFileSync(path.join(folder, name), 'utf8'));
  await expect.poll(saved).toEqual(['old', 'new', 'A=1', 'vpc']);
});

test('a question whose first field is required can be declined', async () => {
  const requestedSchema = { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] };
  const question = { method: 'elicitation/create', params: { message: 'Who are you?', requestedSchema } };
  const read = ({ inputResponses }) =>
    inputResponses
      ? { contents: [{ text: `The answer was ${inputResponses.q.action}.` }] }
      : { resultType: 'input_required', inputRequests: { q: question } };
  await serve('asking', serving({}, { handlers: { 'resources/read': read } }));
  // A pointer that rests where the box opens brings up a hover, which covers the button.
  await editor.page.mouse.move(0, 0);
  const opened = editor.command('mcpResources.open', { server: 'asking', uri: 'd://who' });
  await editor.picker.getByRole('button', { name: 'Decline' }).click();
  await opened;
  await editor.expectPreview('The answer was decline.');
});

test('a web link does not connect a server again', async () => {
  const wire = await serve('linking', serving({ 'd://a.md': '[Status](https://status.invalid/)' }));
  await editor.command('mcpResources.open', { server: 'linking', uri: 'd://a.md' });
  await editor.expectPreview(/live.*Status/);
  await editor.command('mcpResources.disconnect', { server: 'linking' });
  await editor.preview.getByText('live', { exact: true }).waitFor({ state: 'detached' });
  const requests = wire.received().length;
  await editor.preview.getByRole('link', { name: 'Status' }).click();
  await editor.dialog.getByText('status.invalid').waitFor();
  expect(wire.received().length).toBe(requests);
});
