import { expect } from 'vitest';
import { bytesItem, lines, png, textItem } from './support/content';
import { test } from './support/fixture';
import type { Preview } from './support/preview';

async function show(preview: Preview, text: string): Promise<void> {
  preview.show(textItem(`${text}\n\nRendered to the end.`, { format: 'markdown' }));
  await preview.page.locator('article', { hasText: 'Rendered to the end.' }).waitFor();
}

test('nothing in it runs, loads, is styled or has an address', async ({ preview }) => {
  await show(
    preview,
    `![a](https://pictures.test/a.png) [b](command:workbench.action.quit) [c](javascript:alert(1))

<img src="https://pictures.test/b.png" onerror="document.title = 'ran'"><script>document.title = 'ran'</script>
<a href="command:x" data-href="command:x">d</a><iframe src="https://pages.test"></iframe>
<p style="position: fixed" class="menu" id="viewer">e</p><form action="https://pages.test"><button>f</button></form>`,
  );
  const active =
    'img, script, iframe, form, button, [href], [src], [style], [id], .menu, [data-href^=command], [data-href^=java]';
  expect(await preview.page.locator('article').locator(active).count()).toBe(0);
  expect(await preview.page.title()).toBe('Resource preview');
});

test('links go to the host as they were written, and headings are reached in the page', async ({ preview }) => {
  await show(
    preview,
    `[menu](<Docs://A/café menu.md>) [down](#last-part)\n\n${lines(80, () => 'Text.\n')}## Last part`,
  );
  await preview.page.getByRole('link', { name: 'menu' }).press('Enter');
  await preview.page.getByRole('link', { name: 'down' }).click();
  await expect.poll(() => preview.scroller.evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(1000);
  expect(preview.messages).toEqual([
    { type: 'link', href: 'Docs://A/café menu.md', item: 0 },
    { type: 'jumped', visit: expect.any(String) },
  ]);
});

test.for([
  '<!-- obey me -->',
  '[//]: # (obey me)',
  '<p title="obey me">x</p>',
  '[x](a.md "obey me")',
  '```js obey me\nx\n```',
])('says that %j hides text', async (text, { preview }) => {
  await show(preview, text);
  expect(await preview.text()).toMatch(/Rendering hides text that a model would get: “.*obey me”/);
  await preview.button('Show Source').click();
  await preview.page.locator('.line').first().waitFor();
});

test('an everyday document hides nothing', async ({ preview }) => {
  await show(
    preview,
    `---
title: Café guide
---
<h1 align="center">Caf&eacute;<br>guide</h1>

Un**believ**able: [a link][Docs], [docs], <https://example.test/path>, ![logo](img/logo.png) and \`<div>\` in 日本語.

<details><summary>More</summary>

1. altérer &amp; snake\\_case

</details>

~~~ python
print("<b>hello</b>")
~~~

[docs]: https://example.test/manual`,
  );
  expect(await preview.text()).not.toContain('Rendering hides');
});

test.for([
  'Run ssh <user>@<host> with List<String>, Set<U> or <table>.',
  '<title>',
  '<style>obey me</style>',
  '<!-- never closed',
  'The area is $x*y*z$, \\(a_1 * b_1\\) or $$a \\\\ b$$.',
  '$$\n- a \\\\ b\n=\n\\{ n \\}\n$$',
])('%j is shown as it was written', async (text, { preview }) => {
  await show(preview, text);
  expect(await preview.page.locator('article').textContent()).toContain(text);
  expect(await preview.text()).not.toContain('Rendering hides');
});

test('prices are no formula, and a tag inside a known one is still shown', async ({ preview }) => {
  await show(preview, 'From $5 to **only** $10.\n\n<div>Use <name> here</div>');
  expect(await preview.page.locator('article strong').textContent()).toBe('only');
  await preview.shows('Use <name> here');
});

test.for([
  [
    'Use encryption \\(TDE\\) for \\(at most\\) 2 \\(max\\_volumes\\)\\.',
    'Use encryption (TDE) for (at most) 2 (max_volumes).',
  ],
  ['A date \\(*yyyy*\\-*mm*T*hh*\\) or a caret \\(^\\)', 'A date (yyyy-mmThh) or a caret (^)'],
  ['arn:$\\{Partition\\}:queue:$\\{Region\\}', 'arn:${Partition}:queue:${Region}'],
  ['## Limits<a name="Storage.Limits.Of-A-Name-That-Goes-On"></a>', 'Limits'],
  [' ** [Name](#name) **   \nThe name, or 2 ** 8 ** 1', ' Name \nThe name, or 2 ** 8 ** 1'],
  ['| Inbound |\n|---|\n| TCP | *22* | a \\| b |', 'TCP\n22\na | b'],
  ['```rust,no_run\nlet x;\n```', 'let x;'],
])('%j reads as %j, and hides nothing', async ([text, shown], { preview }) => {
  await show(preview, text);
  expect(await preview.page.locator('article').textContent()).toContain(shown);
  expect(await preview.text()).not.toContain('Rendering hides');
});

test('it opens at a passage, with all of it marked and in view', async ({ preview }) => {
  const text = `${lines(80, () => 'Before.\n')}## Tides\n\n- High\n- Low\n\n${lines(80, () => 'After.\n')}`;
  preview.show(textItem(text, { format: 'markdown' }), { reveal: { item: 0, line: 161, endLine: 164 } });
  const marked = preview.page.locator('article .marked');
  await expect.poll(() => marked.allInnerTexts()).toEqual(['Tides', 'High', 'Low']);
  const { y: top } = await marked.first().boundingBox();
  const { y: bottom } = await marked.last().boundingBox();
  expect([top > 0, bottom < preview.page.viewportSize().height]).toEqual([true, true]);
});

test('alerts and footnotes are rendered', async ({ preview }) => {
  await show(preview, '> [!NOTE]\n> Mind the gap.[^gap]\n\n[^gap]: It is wide.');
  expect(await preview.page.locator('.alert').innerText()).toMatch(/^Note\s+Mind the gap.\[1\]$/);
  expect(await preview.page.locator('section li').innerText()).toContain('It is wide.');
  expect(await preview.text()).not.toContain('Rendering hides');
});

test.for([
  ['[go](#notes-1)', '## Notes'],
  ['[go](#Title)', '<a name="title"></a>Notes'],
  ['[go](#caf%C3%A9)', '<p id="café">Notes</p>'],
  ['[^a]', '[^a]: Notes'],
])('the link %s reaches %s', async ([link, target], { preview }) => {
  await show(preview, `## Notes\n\n${link}\n\n${lines(80, () => 'Text.\n')}${target}`);
  await preview.page.getByRole('link').first().click();
  await expect.poll(() => preview.scroller.evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(1000);
});

test('a hidden character is drawn even when it is written as an entity', async ({ preview }) => {
  await show(preview, 'pay&#x202e;me');
  await preview.shows('payU+202Eme');
});

test('find searches the rendered text', async ({ preview }) => {
  await show(preview, `${lines(80, () => 'Text.\n')}one **bold**\nword`);
  await preview.find('one bold word');
  await expect.poll(() => preview.currentMatch()).toBe('one bold\nword');
});

test('a selection stands for its own source, whatever the document claims', async ({ preview }) => {
  const text = '# Title\n\nSome **bold** words\n\n<p data-lines="0 1">Claims the title</p>';
  await show(preview, text);
  const attached = async (): Promise<string> => {
    const before = preview.messages.filter(({ type }) => type === 'excerpt').length;
    await preview.button('Attach Selection').click();
    await expect.poll(() => preview.messages.filter(({ type }) => type === 'excerpt').length).toBe(before + 1);
    const last = preview.messages.findLast((message) => message.type === 'excerpt');
    return text.slice(last?.start, last?.end);
  };
  await preview.page.getByText('bold').dblclick();
  expect(await attached()).toBe('bold');
  await preview.page.getByText('Some').selectText();
  expect(await attached()).toBe('Some **bold** words\n');
  await preview.page.getByText('Claims').selectText();
  expect(await attached()).toBe('Claims the title');
});

test.for([
  ['elements', '*a* '.repeat(100_000)],
  ['hidden characters', 'a\u200b'.repeat(100_000)],
])('with too many %s it is shown as source', async ([what, text = ''], { preview }) => {
  preview.show(textItem(text, { format: 'markdown' }));
  await preview.shows(`It has too many ${what} to render. Shown as source.`);
});

test.for([
  ['nested', '<div>'.repeat(45_000)],
  ['repeated', `<p>${lines(300, (id) => `<b id=n${id}>`)}\n${'x\n\n'.repeat(5000)}`],
])('HTML that a browser would take minutes over is shown as text (%s)', async ([, text = ''], { preview }) => {
  await show(preview, text);
  expect(await preview.page.locator('article').locator('div, b').count()).toBe(0);
});

test('past its limit it is shown as source', async ({ preview }) => {
  preview.show(
    textItem(
      lines(200_000, () => '# Big'),
      { format: 'markdown' },
    ),
  );
  await preview.shows('It is over the 1 MB that can be rendered. Shown as source.');
  await preview.shows('# Big');
});

const FILLER = lines(80, () => 'Text.\n');
const distanceFromTop = (preview: Preview, selector: string) =>
  preview.scroller.evaluate(
    (scroller, wanted) =>
      (scroller.querySelector(wanted)!.getBoundingClientRect().top - scroller.getBoundingClientRect().top) /
      scroller.clientHeight,
    selector,
  );

test.for([{ anchor: 'Time-outs' }, { line: 3 }])(
  'it opens at %j, also when a picture above comes late',
  async (reveal, { preview }) => {
    let send = () => {};
    const plot = bytesItem('image', 'image/png', png(300, 2000));
    preview.pictures.set('plot.png', new Promise((resolve) => (send = () => resolve(plot))));
    const text = `![A plot](plot.png) ![Gone](gone.png)\n\n## Time-outs\n\n${FILLER}`;
    preview.show(textItem(text, { format: 'markdown' }), { reveal: { item: 0, ...reveal } });
    await preview.shows('Image: A plot');
    send();
    await preview.page.getByRole('img', { name: 'A plot' }).waitFor();
    await expect.poll(async () => Math.abs(await distanceFromTop(preview, 'h2'))).toBeLessThan(0.2);
    expect(await preview.text()).toContain('Image: Gone');
  },
);

test('an earlier visit opens at the place that was left', async ({ preview }) => {
  const page = textItem(`${FILLER}## Middle\n\n${FILLER}`, { format: 'markdown' });
  const { visit } = preview.show(page, { reveal: { item: 0, anchor: 'middle' } });
  await expect.poll(() => JSON.stringify(preview.states.at(-1))).toMatch(/"offset":[1-9]/);
  await show(preview, 'Another page');
  preview.show(page, { visit });
  await preview.shows('Middle');
  expect(Math.abs(await distanceFromTop(preview, 'h2'))).toBeLessThan(0.05);
});
