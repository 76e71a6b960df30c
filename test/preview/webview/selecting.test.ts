import { expect } from 'vitest';
import { bytesItem, lines, textItem } from './support/content';
import { test } from './support/fixture';
import type { Preview } from './support/preview';

const LOG = lines(9000, (number) => `entry ${number} of the log`);

async function press(preview: Preview, ...keys: string[]): Promise<void> {
  for (const key of keys) await preview.page.keyboard.press(key);
}

test.for(['code', 'table'] as const)(
  'a drag up into the header copies the lines of %s that it passed',
  async (format, { preview }) => {
    const { page } = preview;
    preview.show(textItem(LOG, { format }));
    await preview.shows('entry 2 ');
    await preview.find('entry 5000 ');
    await expect.poll(() => preview.currentMatch()).toBe('entry 5000 ');
    await press(preview, 'Escape');
    const line = await page.getByText('entry 5000 ').boundingBox();
    const title = await page.locator('.uri').boundingBox();
    await page.mouse.move(line.x + line.width - 1, line.y + 5);
    await page.mouse.down();
    await page.mouse.move(title.x + 20, title.y + 5, { steps: 5 });
    await page.mouse.up();
    const copied = await preview.copy(LOG);
    expect(copied).toMatch(/^entry [1-4]\d{3} of the log\n[^]*entry 4990 [^]*entry 5000 of the log$/);
  },
);

test('Select All from the editor’s menu takes the whole item', async ({ preview }) => {
  preview.show(textItem(LOG));
  await preview.page.getByText('entry 2 of').click();
  await preview.page.evaluate(() => document.execCommand('selectAll'));
  expect(await preview.copy(LOG)).toBe(LOG);
});

test('all of the hex is copied, or none of it', async ({ preview }) => {
  preview.show(bytesItem('binary', 'application/octet-stream', Buffer.alloc(20_000, 65)));
  await preview.page.locator('.line').first().click();
  await press(preview, 'ControlOrMeta+a');
  expect(await preview.copy()).toBe(lines(1250, () => `${'41 '.repeat(8)} ${'41 '.repeat(8)}  ${'A'.repeat(16)}`));
  preview.show(bytesItem('binary', 'application/octet-stream', Buffer.alloc(5 << 20, 66)));
  await preview.page.getByText('BBBB').first().click();
  await press(preview, 'ControlOrMeta+a');
  expect(await preview.copy()).toMatch(/refused.*over the 4 MB/);
});

test('the keyboard selects from the top of the view, from a match and from a cursor', async ({ preview }) => {
  preview.show(textItem(LOG));
  await preview.shows('entry 2 ');
  await preview.scroller.focus();
  await press(preview, 'Shift+ArrowDown', 'Shift+ArrowDown', 'Shift+ArrowRight');
  expect(await preview.copy(LOG)).toBe('entry 1 of the log\nentry 2 of the log\ne');

  await preview.find('7000 of');
  await expect.poll(() => preview.currentMatch()).toBe('7000 of');
  await press(preview, 'Escape');
  await preview.page.getByRole('search').waitFor({ state: 'detached' });
  await press(preview, 'Shift+End');
  expect(await preview.copy(LOG)).toBe('7000 of the log');

  await press(preview, 'F7', 'ArrowDown', 'Home');
  await preview.page.locator('.cursor').waitFor();
  await press(preview, 'Control+Shift+End');
  expect(await preview.copy(LOG)).toBe(LOG.slice(LOG.indexOf('entry 7001 ')));
});

test('a selection by keyboard goes on through blocks that were not drawn', async ({ preview }) => {
  preview.show(textItem(LOG));
  await preview.shows('entry 2 ');
  await preview.scroller.focus();
  await expect
    .poll(async () => {
      await press(preview, 'Shift+PageDown', 'Shift+PageDown');
      return Number(/\d+/.exec((await preview.topLine()) ?? '')?.[0]);
    })
    .toBeGreaterThan(500);
  expect(await preview.copy(LOG)).toMatch(/^entry 1 of[^]*entry 500 of/);
});

test('Ctrl+Enter attaches the selection, and without one is left to the editor', async ({ preview }) => {
  preview.show(textItem('one\nchosen\n'));
  await preview.page.getByText('one', { exact: true }).click();
  await press(preview, 'ControlOrMeta+Enter');
  await preview.page.getByText('chosen').dblclick();
  await preview.button('Attach Selection').waitFor();
  await press(preview, 'ControlOrMeta+Enter');
  await expect
    .poll(() => preview.messages.filter(({ type }) => type === 'excerpt'))
    .toMatchObject([{ action: 'attach', start: 4, end: 10 }]);
});

test.for(['code', 'markdown'] as const)('find takes a regular expression in %s', async (format, { preview }) => {
  preview.show(
    textItem(
      lines(900, (number) => `entry ${number} of the log\n`),
      { format },
    ),
  );
  await preview.shows('entry 2 ');
  await preview.find('^entry 8\\d0 ');
  await preview.shows('No results');
  await preview.button('Use Regular Expression').click();
  await preview.shows('1 of 10');
  await expect.poll(() => preview.currentMatch()).toBe('entry 800 ');
  await preview.button('Previous Match').click();
  await expect.poll(() => preview.currentMatch()).toBe('entry 890 ');
  await preview.find('(');
  await preview.shows('Invalid expression');
});

test('an expression that never ends is stopped, and one that matches much is counted to its end', async ({
  preview,
}) => {
  preview.show(textItem(`${'a'.repeat(60)}!\n${LOG}`));
  await preview.shows('entry 2 ');
  await preview.find('(a+)+$');
  await preview.button('Use Regular Expression').click();
  await preview.shows('Try a simpler expression.');
  await preview.find('\\d');
  await preview.shows('1 of 34,893');
  await preview.button('Previous Match').click();
  await preview.shows('34,893 of 34,893');
  await preview.shows('entry 9000 ');
  await preview.button('Next Match').click();
  await expect.poll(() => preview.topLine()).toMatch(/^aaa/);
});
