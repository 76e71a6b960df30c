import { expect } from 'vitest';
import { lines, textItem } from './support/content';
import { test } from './support/fixture';

const json = (text: string) => textItem(text, { format: 'json' });

test('JSON folds, and copies as it is formatted', async ({ preview }) => {
  preview.show(json('{"id":12345678901234567890,"list":["inner"]}'));
  await preview.shows('"id": 12345678901234567890,');
  await preview.button('Line 3').press('Enter');
  await expect.poll(() => preview.text()).not.toContain('inner');
  await preview.page.keyboard.press('ControlOrMeta+a');
  expect(await preview.copy()).toBe('{\n  "id": 12345678901234567890,\n  "list": [\n    "inner"\n  ]\n}');
  await preview.button('Source').click();
  await preview.shows('{"id":12345678901234567890,');
});

test('find opens the folds around a match, and takes the spacing that is shown', async ({ preview }) => {
  preview.show(json(JSON.stringify(Array.from({ length: 5000 }, (_, id) => ({ id, tags: [`tag-${id}-end`] })))));
  await preview.button('Fold All').click();
  await expect.poll(() => preview.text()).not.toContain('tag-0-end');
  await preview.find('tag-4000-end');
  await expect.poll(() => preview.currentMatch()).toBe('tag-4000-end');
  await preview.find('"id": 1234,');
  await expect.poll(() => preview.currentMatch()).toBe('"id": 1234,');
});

test('find in a table takes the text that a cell shows', async ({ preview }) => {
  preview.show(textItem('part,count\n"5"" nail",3\n', { format: 'table' }));
  await preview.shows('5" nail');
  await preview.find('5" n');
  await expect.poll(() => preview.currentMatch()).toBe('5" n');
});

test('broken JSON is shown as source until an update mends it', async ({ preview }) => {
  preview.show(json('{"a":\n<html>'));
  await preview.shows('Line 2 is not valid JSON. Shown as source.');
  await preview.shows('<html>');
  preview.update(json('{"a":1}'));
  await preview.shows('"a": 1');
});

test('large JSON opens as source, and is formatted when asked', async ({ preview }) => {
  preview.show(json(JSON.stringify(Array(30_000).fill({ note: 'x'.repeat(70) }))));
  await preview.shows('[{"note":"x');
  await preview.button('Rendered').click();
  await preview.shows('"note": "x');
});

test('XML is formatted', async ({ preview }) => {
  preview.show(textItem('<a><b c="d">e\u200bf</b></a>', { format: 'xml' }));
  await expect
    .poll(() => preview.page.locator('.line').allTextContents())
    .toEqual(['<a>', '<b c="d">eU+200Bf</b>', '</a>']);
});

test('a table shows values without their quoting', async ({ preview }) => {
  preview.show(textItem('name;note\r\nAda;"a ""b""; c"\r\n;<b>\r\n', { format: 'table' }));
  await expect.poll(() => preview.page.getByRole('cell').allTextContents()).toEqual(['Ada', 'a "b"; c', '', '<b>']);
  expect(await preview.page.getByRole('columnheader').allTextContents()).toEqual(['name', 'note']);
});

test('a table survives a storm of updates', async ({ preview }) => {
  const table = (version: number) =>
    textItem(`id,value\n${lines(9000, (row) => `${'order '.repeat(6)}${row},v${version}.`)}`, { format: 'table' });
  preview.show(table(10));
  await preview.shows('v10.');
  for (let version = 11; version <= 20; version++) {
    preview.update(table(version));
    await preview.scroller.evaluate((view) => view.scrollBy(0, 9000));
  }
  await preview.page.getByRole('cell', { name: 'v20.' }).first().waitFor();
});

test('a table with too many columns is shown as source', async ({ preview }) => {
  preview.show(textItem('a,'.repeat(5000), { format: 'table' }));
  await preview.shows('more than the 500 columns that a table can show. Shown as source.');
});

test('the entries of a folder are links', async ({ preview }) => {
  preview.show(textItem('docs://a/one.md\r\ndocs://a/sub/\r\n', { format: 'directory' }));
  await preview.button('docs://a/sub/').click();
  await expect.poll(() => preview.messages).toEqual([{ type: 'link', href: 'docs://a/sub/', item: 0 }]);
});
