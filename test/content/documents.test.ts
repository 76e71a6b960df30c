import { expect, test } from 'vitest';
import { ItemStatuses } from '../../src/preview/item-statuses';
import { png } from '../preview/webview/support/content';
import { appWith, serving } from '../support/app';
import { blob, bodiesIn, TOKEN } from '../support/contents';
import { docx, notebook, paragraph } from '../support/documents';

const windows = (text: string) => blob(Buffer.from(text, 'latin1'), 'text/csv');
const READ = { interactive: true, refresh: true };

test('a chosen encoding holds for that resource alone: in earlier versions, after a reload and in the label', async () => {
  const library = { 'd://a.csv': windows('Z\xfcrich;7'), 'd://b.csv': windows('M\xe1laga') };
  const { app, store, openWindow } = await appWith({ wiki: serving(library) });
  const server = await app.registry.find('wiki');
  await server.reader.read('d://a.csv', READ);
  library['d://a.csv'] = windows('Z\xfcrich;8 \x80');
  const decoded = await server.decode(await server.reader.read('d://a.csv', READ), 'd://a.csv', {
    encoding: 'windows-1252',
  });
  expect(server.cache.bodies.before(decoded).map(({ items }) => items[0])).toMatchObject([{ text: 'Zürich;7' }]);
  expect((await server.reader.read('d://b.csv', READ)).items[0].kind).toBe('binary');
  expect(JSON.stringify(await store.get('workspace', 'decodings'))).not.toContain('a.csv');

  const { attach, chat } = await openWindow();
  await attach('wiki d://a.csv');
  expect(bodiesIn(chat.text())).toEqual(['Zürich;8 €\n']);
  expect(chat.text()).toContain('decoded as windows-1252');

  expect((await server.decode(decoded, 'd://a.csv', { encoding: undefined })).items[0].kind).toBe('binary');
});

test('a store that fails once fails one read', async () => {
  const { app, store } = await appWith({ wiki: serving({ 'd://a': 'Tides.' }) });
  const server = await app.registry.find('wiki');
  await server.lists.load(READ);
  store.nextReadFailure = new Error('The store is busy.');
  await expect(server.reader.read('d://a', READ)).rejects.toThrow('The store is busy.');
  expect((await server.reader.read('d://a', READ)).items).toMatchObject([{ text: 'Tides.' }]);
});

test('base64 that was decoded once is decoded in every later read', async () => {
  const { app } = await appWith({ wiki: serving({ 'd://logo': png(3, 2).toString('base64') }) });
  const server = await app.registry.find('wiki');
  await server.decode(await server.reader.read('d://logo', READ), 'd://logo', { isBase64: true });
  expect((await server.reader.read('d://logo', READ)).items).toMatchObject([
    { kind: 'image', changes: ['base64 decoded'] },
  ]);
});

test('a notebook goes to chat as text, under a name that chat does not take for a notebook', async () => {
  const { attach, chat } = await appWith({ wiki: serving({ 'd://sales.ipynb': notebook(png(3, 2)) }) });
  await attach('wiki d://sales.ipynb');
  expect(chat.chips).toEqual([expect.stringMatching(/sales\.ipynb\.txt$/)]);
  expect(chat.text()).toMatch(/notebook as Markdown, 1 image left out[^]*charts\.draw/);
});

test('the header tells of a secret inside a document, and of a document that cannot be read', async () => {
  const file = docx(paragraph(`Use ${TOKEN}`));
  const { app } = await appWith({ wiki: serving({ 'd://a.docx': [blob(file), blob(file.subarray(0, -30))] }) });
  const statuses = new ItemStatuses(await (await app.registry.find('wiki')).reader.read('d://a.docx', READ));
  await statuses.complete(app, () => undefined);
  expect(statuses.items).toMatchObject([
    { findings: [{ code: 'secret' }], tokens: expect.any(Number) },
    { findings: [{ message: expect.stringContaining('could not be read') }] },
  ]);
});
