import { expect } from 'vitest';
import { lines, textItem } from './support/content';
import { test } from './support/fixture';

const numbered = (count: number): string => lines(count, (number) => `entry ${number} of the log`);

test('plain text needs no file but the page', async ({ preview }) => {
  preview.show(textItem('one\r\n\r\n\ttwo'));
  await preview.shows('one\n\n\n\ttwo');
  expect(preview.filesLoaded).toEqual([]);
});

test('code is coloured by its language, and an unknown language is not guessed', async ({ preview }) => {
  preview.show(textItem('FROM node # base', { language: 'dockerfile' }));
  await expect.poll(() => preview.page.locator('.hljs-keyword').allTextContents()).toEqual(['FROM']);
  const started = preview.page.waitForEvent('worker');
  preview.show(textItem('const a = 1;', { language: 'unheard-of' }));
  await started;
  await expect.poll(() => preview.page.workers().length).toBe(0);
  expect(await preview.page.locator('[class^=hljs]').count()).toBe(0);
});

test('a highlighter that takes too long is ended, and the text stays', async ({ preview }) => {
  const started = preview.page.waitForEvent('worker');
  preview.show(textItem(`// Start\n${'a'.repeat(300_000)}`, { language: 'typescript' }));
  await (await started).waitForEvent('close');
  expect(await preview.text()).toContain('// Start');
});

test('HTML is shown as source', async ({ preview }) => {
  const html = '<img src="https://pictures.test/a.png" onerror="document.title = 1">';
  preview.show(textItem(html, { language: 'xml' }));
  await preview.shows(html);
  expect(await preview.page.locator('img').count()).toBe(0);
});

test('hidden characters are drawn by name, and ordinary joiners are left alone', async ({ preview }) => {
  preview.show(textItem('pay\u202eme\u{e0068}\u{e0069} 👩\u200d👧 a\rb'));
  await preview.shows('payU+202EmeU+E0068, U+E0069 👩\u200d👧 aCRb');
  expect(await preview.page.locator('.unseen').last().getAttribute('title')).toBe('2 hidden characters, spelling "hi"');
});

test('wrapping can be turned off without losing the place', async ({ preview }) => {
  preview.show(textItem(lines(900, (number) => `${number} ${'word '.repeat(60)}`)), { reveal: { item: 0, line: 500 } });
  await expect.poll(() => preview.topLine()).toMatch(/^49\d /);
  await preview.page.keyboard.press('Alt+z');
  await expect.poll(() => preview.scroller.evaluate((view) => view.scrollWidth > view.clientWidth)).toBe(true);
  await expect.poll(() => preview.topLine()).toMatch(/^49\d /);
});

test('find steps through matches in both directions, and can match case', async ({ preview }) => {
  preview.show(textItem(`Needle\n${numbered(5000)}needle\n`));
  await preview.shows('entry 1 ');
  await preview.find('needle');
  await preview.shows('1 of 2');
  await preview.page.keyboard.press('Shift+Enter');
  await expect.poll(() => preview.currentMatch()).toBe('needle');
  await preview.page.keyboard.press('Enter');
  await expect.poll(() => preview.currentMatch()).toBe('Needle');
  await preview.button('Match Case').click();
  await preview.shows('1 of 1');
  await preview.find('absent');
  await preview.shows('No results');
  await preview.page.keyboard.press('Escape');
  await expect.poll(() => preview.page.getByRole('search').count()).toBe(0);
});

test('a selection is attached and copied by its offsets in the source', async ({ preview }) => {
  preview.show(textItem('a\u200b\u200b b\r\nchosen\r\nlast'));
  await preview.page.getByText('chosen').dblclick();
  await preview.button('Attach Selection').click();
  await preview.page.keyboard.press('ControlOrMeta+c');
  const excerpt = { type: 'excerpt', version: 1, item: 0, start: 7, end: 13 };
  await expect
    .poll(() => preview.messages.filter(({ type }) => type === 'excerpt'))
    .toEqual([
      { ...excerpt, action: 'attach' },
      { ...excerpt, action: 'copy' },
    ]);
  await preview.page.getByText('last').click();
  await expect
    .poll(() => preview.messages.filter(({ type }) => type === 'selection'))
    .toMatchObject([{ active: true }, { active: false }]);
});

test('reveal opens a table as its source, at a line', async ({ preview }) => {
  preview.show([textItem('first'), textItem(numbered(9000), { format: 'table' })], {
    reveal: { item: 1, line: 7000 },
  });
  await expect.poll(() => preview.page.locator('.marked').textContent()).toBe('entry 7000 of the log');
  await expect.poll(() => preview.topLine()).toMatch(/^entry 69[89]\d /);
});

test('a line is revealed even when an update overtakes it', async ({ preview }) => {
  await preview.page.goto('about:blank');
  preview.show(textItem(numbered(9000)), { reveal: { item: 0, line: 7000 } });
  preview.update(textItem(numbered(9001)));
  await preview.rebuild();
  await expect.poll(() => preview.topLine()).toMatch(/^entry 69[89]\d /);
});

test('the same version shown again keeps the selection', async ({ preview }) => {
  const items = [textItem('chosen')];
  preview.show(items);
  await preview.page.getByText('chosen').dblclick();
  preview.update(items, { fromWeb: true });
  await preview.shows('fetched from the web');
  expect(await preview.page.evaluate(() => getSelection()?.toString())).toBe('chosen');
});

test('an update keeps the item, the view and the position, with no empty frame', async ({ preview }) => {
  const items = (word: string) => [
    textItem('first'),
    textItem(
      lines(9000, (n) => `${word} ${n}`),
      { format: 'table' },
    ),
  ];
  preview.show(items('old'), { reveal: { item: 1, line: 7000 } });
  await expect.poll(() => preview.topLine()).toMatch(/^old 69/);
  const top = await preview.topLine();
  const wasEmpty = await preview.page.evaluateHandle(() => {
    const seen = { empty: false };
    new MutationObserver(() => (seen.empty ||= !document.querySelector('.line'))).observe(document.body, {
      childList: true,
      subtree: true,
    });
    return seen;
  });
  for (const word of ['mid', 'too', 'new']) preview.update(items(word));
  await expect.poll(() => preview.topLine()).toBe(top?.replace('old', 'new'));
  expect(await wasEmpty.jsonValue()).toEqual({ empty: false });
});

test('a rebuilt page comes back to its place, from a state without content', async ({ preview }) => {
  preview.show([textItem('first'), textItem(numbered(9000))]);
  await preview.page.getByRole('option', { name: 'Item 2' }).click();
  await preview.shows('entry 1 ');
  await preview.find('entry 6000 ');
  await expect.poll(() => JSON.stringify(preview.states.at(-1))).toMatch(/"block":[1-9]/);
  const top = await preview.topLine();
  await preview.rebuild();
  await expect.poll(() => preview.topLine()).toBe(top);
  expect(preview.states.at(-1)).toMatchObject({ saved: { key: 'saved' } });
  expect(JSON.stringify(preview.states)).not.toMatch(/entry|first/);
});

test('a passage that starts low in the first view is scrolled into sight', async ({ preview }) => {
  preview.show(textItem(numbered(300)), { reveal: { item: 0, line: 24, endLine: 38 } });
  const last = preview.page.locator('.marked').last();
  await expect.poll(() => last.evaluate((line) => line.getBoundingClientRect().bottom < innerHeight)).toBe(true);
});

test('a click inside a selection is where the next one starts', async ({ preview }) => {
  const text = numbered(12);
  preview.show(textItem(text));
  const line = (number: number) => preview.page.locator('.line > div').nth(number - 1);
  const position = { x: 1, y: 5 };
  await line(2).click({ position });
  await line(8).click({ position, modifiers: ['Shift'] });
  await line(5).click({ position });
  await line(10).click({ position, modifiers: ['Shift'] });
  expect(await preview.copy(text)).toBe(
    text
      .split(/(?<=\n)/)
      .slice(4, 9)
      .join(''),
  );
});
