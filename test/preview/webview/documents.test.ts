import { gzipSync } from 'node:zlib';
import { expect, vi } from 'vitest';
import { textFormOf } from '../../../src/content/text-form';
import { blob } from '../../support/contents';
import { notebook, xlsx } from '../../support/documents';
import { bytesItem, pdf, png, textItem } from './support/content';
import { runJob, test } from './support/fixture';
import { showChecked } from './support/gallery';

const PAGES = Array.from({ length: 12 }, (_, page) => `Words of page ${page + 1}`);

test('a workbook shows each sheet as a table, whose selection is a part of the text form', async ({ preview }) => {
  const item = await showChecked(
    preview,
    blob(
      xlsx({
        Costs: [['a'], ['x;y']],
        Staff: [
          ['name', 'age'],
          ['Ada', 36],
        ],
        None: [],
      }),
    ),
  );
  await expect.poll(() => preview.page.getByRole('cell').allTextContents()).toEqual(['x;y']);
  await preview.button('Staff').click();
  await preview.shows('Ada');
  await preview.rebuild();
  await preview.page.getByText('Ada').click();
  await preview.page.keyboard.press('ControlOrMeta+a');
  expect(await preview.copy((await textFormOf(item, runJob)).text)).toBe('name,age\nAda,36\n');
  await preview.button('None').click();
  await preview.shows('This sheet is empty.');
  await preview.button('Text').click();
  await preview.shows('## Sheet: Staff');
});

test('a notebook shows its cells, and its plot as a picture', async ({ preview }) => {
  await showChecked(preview, { text: notebook(png(70, 30)) }, 'a.ipynb');
  await expect
    .poll(() => preview.page.locator('article img').evaluate((image: HTMLImageElement) => image.naturalWidth))
    .toBe(70);
  await preview.find('draw(sales)');
  await expect.poll(() => preview.currentMatch()).toBe('draw(sales)');
});

test('a picture that stands in several places is loaded once, and each keeps its description', async ({ preview }) => {
  const text = notebook(png(70, 30)).replace('By month.', '![Left](embedded:1) ![Right](embedded:1)');
  await showChecked(preview, { text }, 'a.ipynb');
  const images = () =>
    preview.page
      .locator('article img')
      .evaluateAll((all: HTMLImageElement[]) => all.map(({ alt, src, naturalWidth }) => ({ alt, src, naturalWidth })));
  await expect.poll(images).toHaveLength(3);
  const [left, right, plot] = await images();
  expect([left, right]).toEqual(['Left', 'Right'].map((alt) => ({ alt, src: plot?.src, naturalWidth: 70 })));
});

test('a document that cannot be read is shown as hex', async ({ preview }) => {
  await showChecked(preview, blob(gzipSync('a'.repeat(999)).subarray(0, 20)));
  await preview.shows('1F 8B 08');
});

test('a line of a PDF’s text can be revealed', async ({ preview }) => {
  preview.show(bytesItem('pdf', 'application/pdf', pdf(PAGES)), { reveal: { item: 0, line: 7 } });
  await expect.poll(() => preview.page.locator('.marked').textContent()).toBe('Words of page 2');
});

test('a copy of a PDF holds the pages that are not drawn, and the last page is counted', async ({ preview }) => {
  const { page } = preview;
  preview.show(bytesItem('pdf', 'application/pdf', pdf(PAGES)));
  await page.getByText('Words of page 1', { exact: true }).click({ position: { x: 1, y: 5 } });
  await preview.scroller.evaluate((scroller) => scroller.scrollTo(0, (scroller.scrollHeight * 4) / 12));
  await page.getByText('Words of page 5').click({ modifiers: ['Shift'], position: { x: 1, y: 5 } });
  expect((await preview.copy()).trim()).toBe(PAGES.slice(0, 4).join('\n'));
  await page.keyboard.press('ControlOrMeta+a');
  expect(await preview.copy()).toBe(PAGES.join('\n'));
  for (let step = 0; step < 4; step++) await preview.button('Zoom Out').click();
  await preview.scroller.press('End');
  await preview.shows('Page 12 of 12');
});

test('a selection on a page of a PDF is attached as that part of its text form', async ({ preview }) => {
  const item = bytesItem('pdf', 'application/pdf', pdf(['One', 'Two chosen']));
  preview.show(item);
  await preview.page.getByText('One', { exact: true }).waitFor();
  await preview.scroller.press('End');
  await expect
    .poll(async () => {
      await preview.page.getByText('Two chosen').dblclick();
      return preview.button('Attach Selection').count();
    })
    .toBe(1);
  await preview.button('Attach Selection').click();
  const { start, end } = await vi.waitUntil(
    () => preview.messages.find((message) => message.type === 'excerpt'),
    20_000,
  );
  expect((await textFormOf(item, runJob)).text.slice(start, end)).toBe('chosen');
});

test('JSON Lines is formatted', async ({ preview }) => {
  await showChecked(preview, { text: '{"a":1}\n{"a":2}\n' }, 'events.jsonl');
  await expect
    .poll(() => preview.page.locator('.outline .line').allTextContents())
    .toEqual(['{', '"a": 1', '}', '{', '"a": 2', '}']);
});

test('a title stands above the table, and CR ends a row', async ({ preview }) => {
  preview.show(textItem('Sales, March\r\rname;total\rAda;7,25\r', { format: 'table' }));
  await expect.poll(() => preview.page.getByRole('cell').allTextContents()).toEqual(['Ada', '7,25']);
  expect(await preview.page.getByRole('columnheader').allTextContents()).toEqual(['name', 'total']);
  expect(await preview.page.getByRole('caption').textContent()).toBe('Sales, March');
});

test.for(['', 'width="100%"'])(
  'an SVG with a viewBox and %j fills the view, and claims no size',
  async (width, { preview }) => {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" ${width} stroke-width="2" viewBox="0 0 40 10"><rect width="9" height="9"/></svg>`;
    preview.show(textItem(svg, { format: 'svg', mimeType: 'image/svg+xml' }));
    await preview.shows('viewBox 40 × 10');
    expect(await preview.page.locator('img').boundingBox()).toMatchObject({ width: 860, height: 215 });
  },
);

test('a fold stays with its key through an update', async ({ preview }) => {
  preview.show(textItem('{"a":{"x":1},"b":{"y":2}}', { format: 'json' }));
  await preview.button('Line 2').click();
  preview.update(textItem('{"new":{"z":0},"a":{"x":1},"b":{"y":2}}', { format: 'json' }));
  await preview.shows('"z"');
  expect(await preview.text()).not.toContain('"x"');
});

test('bytes that are not text offer an encoding, and blocked content offers no editor', async ({ preview }) => {
  await showChecked(preview, blob([0x5a, 0xfc, 0x72], 'text/csv'));
  await preview.button('Reopen with Encoding').click();
  await expect.poll(() => preview.messages).toEqual([{ type: 'action', action: 'reopenWithEncoding', item: 0 }]);
  const { status } = preview.show(textItem('plain'));
  await preview.button('Open in Editor').waitFor();
  preview.host.setStatus({ ...status, canAttach: false });
  await preview.button('Open in Editor').waitFor({ state: 'detached' });
});

test('a sheet’s rows have the numbers of the spreadsheet, past a title and a long gap', async ({ preview }) => {
  const rows = [['Costs'], [], ['item', 'price'], ['tea', 3], ...Array.from({ length: 95 }, () => []), ['sum', 3]];
  await showChecked(preview, blob(xlsx({ Costs: rows })));
  await preview.shows('sum');
  const numbered = await preview.page
    .getByRole('row')
    .evaluateAll((all) => all.map((row) => `${row.dataset.number} ${row.firstChild?.textContent}`));
  expect(numbered).toEqual(['3 item', '4 tea', '5 [rows 5 to 99 are empty]', '100 sum']);
});
