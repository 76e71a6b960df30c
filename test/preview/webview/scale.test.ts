import { expect } from 'vitest';
import { bytesItem, HEADING, lines, textItem } from './support/content';
import { test } from './support/fixture';
import type { Preview } from './support/preview';

const LOG = lines(640_000, (number) => `${number} ${'the worker finished a batch '.repeat(2)}and waits again`);
const topNumber = async (preview: Preview): Promise<number> => parseInt((await preview.topLine()) ?? '');

async function scrollToMiddle(preview: Preview): Promise<void> {
  await preview.scroller.evaluate((view) => (view.scrollTop = view.scrollHeight / 2));
}

test('50 MB of lines scroll to any place with few elements', async ({ preview }) => {
  preview.show(textItem(LOG));
  await preview.shows('1 the worker');
  await scrollToMiddle(preview);
  await expect.poll(() => topNumber(preview)).toBeGreaterThan(315_000);
  expect(await topNumber(preview)).toBeLessThan(325_000);
  await preview.scroller.evaluate((view) => (view.scrollTop = view.scrollHeight));
  await preview.shows('640000 the worker');
  expect(await preview.page.locator('.line').last().getAttribute('data-number')).toBe('640000');
  expect(await preview.page.locator('.line').count()).toBeLessThan(600);
  await preview.scroller.press('Home');
  await expect.poll(() => topNumber(preview)).toBe(1);
});

test('dragging the scroll bar reaches the middle and both ends', async ({ preview }) => {
  preview.show(textItem(LOG));
  await preview.shows('1 the worker');
  const { x = 0, y = 0, width = 0, height = 0 } = (await preview.scroller.boundingBox()) ?? {};
  let at = y + 24;
  const dragTo = async (share: number): Promise<void> => {
    const step = (y + height * share - at) / 12;
    for (let count = 0; count < 12; count++) {
      // Chromium moves the thumb once in a frame, and drops any later move of that frame.
      await preview.page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');
      await preview.page.mouse.move(x + width - 7, (at += step));
    }
  };
  await preview.page.mouse.move(x + width - 7, at);
  await preview.page.mouse.down();
  await dragTo(0.5);
  await expect.poll(async () => Math.abs((await topNumber(preview)) - 320_000)).toBeLessThan(30_000);
  await dragTo(0.999);
  await preview.shows('640000 the worker');
  await dragTo(0);
  await preview.page.mouse.up();
  await expect.poll(() => topNumber(preview)).toBe(1);
});

test('near scrolling through a huge text skips and repeats nothing', async ({ preview }) => {
  preview.show(textItem(LOG), { reveal: { item: 0, line: 300_000 } });
  await expect.poll(() => topNumber(preview)).toBeGreaterThan(299_000);
  const lineHeight = await preview.page
    .locator('.line')
    .first()
    .evaluate(({ clientHeight }) => clientHeight);
  let expected = await topNumber(preview);
  for (const step of [...Array<number>(15).fill(20), ...Array<number>(30).fill(-20)]) {
    await preview.scroller.evaluate((view, pixels) => view.scrollBy(0, pixels), step * lineHeight);
    await expect.poll(() => topNumber(preview)).toBe((expected += step));
  }
});

test('a selection reaches across text that was never in the page', async ({ preview }) => {
  preview.show(textItem(LOG));
  await preview.page.locator('[data-number="2"] span').click({ position: { x: 1, y: 5 } });
  await preview.scroller.press('End');
  await preview.page.locator('[data-number="639999"] span').click({ position: { x: 1, y: 5 }, modifiers: ['Shift'] });
  await preview.button('Attach Selection').click();
  const span = { start: LOG.indexOf('\n2 ') + 1, end: LOG.indexOf('\n639999 ') + 1 };
  await expect.poll(() => preview.messages.at(-1)).toMatchObject(span);
  await preview.page.keyboard.press('ControlOrMeta+a');
  await preview.page.keyboard.press('ControlOrMeta+c');
  await expect.poll(() => preview.messages.at(-1)).toMatchObject({ action: 'copy', start: 0, end: LOG.length });
});

test.for([true, false])('one line of 50 MB can be searched (wrapping: %s)', async (wraps, { preview }) => {
  preview.show(textItem(`START${'x'.repeat(50_000_000)}NEEDLE${'x'.repeat(100_000)}`));
  await preview.shows('START');
  if (!wraps) await preview.button('Word Wrap').click();
  await preview.find('needle');
  await expect.poll(() => preview.currentMatch()).toBe('NEEDLE');
});

test('a table of 500,000 rows keeps its heading and its row numbers', async ({ preview }) => {
  preview.show(textItem(`id,note\n${lines(500_000, (row) => `${row},"two\nlines ${row}."`)}`, { format: 'table' }));
  await preview.shows('lines 1.');
  await preview.find('lines 400000.');
  await expect.poll(() => preview.currentMatch()).toBe('lines 400000.');
  expect(await preview.page.getByRole('row', { name: 'lines 400000.' }).getAttribute('data-number')).toBe('400000');
  const [heading, view] = await Promise.all([
    preview.page.locator('.heading').boundingBox(),
    preview.scroller.boundingBox(),
  ]);
  expect(heading?.y).toBe(view?.y);
  await preview.scroller.press('End');
  await preview.shows('lines 500000.');
});

test('50 MB of bytes scroll to their last', async ({ preview }) => {
  preview.show(
    bytesItem('binary', 'application/octet-stream', Buffer.concat([Buffer.alloc(50_000_000), Buffer.from('END')])),
  );
  await preview.shows('00 00');
  await preview.scroller.press('End');
  await preview.shows('45 4E 44');
});

test('each of 10,000 items can be reached and opened', async ({ preview }) => {
  preview.show(
    Array.from({ length: 10_000 }, (_, item) => textItem(`Body ${item}.`, { uri: `${HEADING.uri}/n${item}.txt` })),
  );
  await preview.page.getByRole('listbox').press('End');
  await preview.shows('Body 9999.');
  await preview.page.getByRole('option', { name: 'n9998.txt' }).dblclick();
  expect(await preview.page.getByRole('option').count()).toBeLessThan(200);
  await preview.page.getByRole('textbox').fill('n4242');
  await preview.page.keyboard.press('ArrowDown');
  await preview.shows('Body 4242.');
  await preview.page.keyboard.press('Enter');
  await expect
    .poll(() => preview.messages)
    .toEqual([9998, 4242].map((item) => ({ type: 'action', action: 'openItem', item })));
});
