import { expect } from 'vitest';
import { bytesItem, HEADING, textItem } from './support/content';
import { test } from './support/fixture';
import type { Preview } from './support/preview';

const actions = (preview: Preview): string[] =>
  preview.messages.flatMap((message) => (message.type === 'action' ? `${message.action} ${message.item}` : []));

test('the header tells where, what and when, and its age ticks', async ({ preview }) => {
  await preview.page.clock.install();
  preview.show(textItem('x'.repeat(4300), { annotations: { audience: ['user'], priority: 0.5 } }), {
    heading: { ...HEADING, title: '<b>Run\u202ebook</b>' },
  });
  await preview.shows('<b>Run<U+202E>book</b>');
  expect(await preview.text()).toContain('wiki docs://runbooks/deploy');
  expect(await preview.page.locator('.facts li').allTextContents()).toEqual([
    'text/plain',
    '4.2 KB',
    '~1,075 tokens',
    expect.stringMatching(/^read /),
    'live',
    'for user',
    'priority 0.5',
  ]);
  await preview.page.clock.runFor(125_000);
  await preview.shows('read 2 minutes ago');
});

test('the live state follows the status, also in a rebuilt page', async ({ preview }) => {
  const { status } = preview.show(textItem('value'));
  await preview.button('live: pause updates').click();
  preview.host.setStatus({ ...status, live: 'paused', changed: true });
  await preview.button('paused: resume updates').click();
  await preview.button('Changed: Reload').click();
  await expect.poll(() => actions(preview)).toEqual(['pause 0', 'resume 0', 'reload 0']);
  preview.host.setStatus({ ...status, live: 'reconnecting', refreshFailure: 'It is down.' });
  await preview.rebuild();
  await preview.shows('reconnecting');
  await preview.shows('this is the last version read. It is down.');
});

test('actions and findings are those of the chosen item, by keyboard alone', async ({ preview }) => {
  const findings = [{ code: 'base64-in-text', message: 'It looks like base64.' }] as const;
  preview.show([bytesItem('invalid', '', new Uint8Array()), textItem('aGk=', { findings })]);
  await preview.shows('could not be decoded');
  await preview.page.getByRole('listbox').press('ArrowRight');
  for (const name of ['Decode', 'Attach', 'Open in Editor', 'More Actions']) await preview.button(name).press('Enter');
  await preview.page.getByRole('menu').waitFor();
  for (const key of ['ArrowUp', 'Enter']) await preview.page.keyboard.press(key);
  await expect.poll(() => actions(preview)).toEqual(['decodeBase64 1', 'attach 1', 'openInEditor 1', 'showLog 1']);
  expect(await preview.page.evaluate(() => document.activeElement?.ariaLabel)).toBe('More Actions');
});

test('content that may not be attached offers no way to', async ({ preview }) => {
  const { status } = preview.show(textItem('private'));
  preview.host.setStatus({ ...status, canAttach: false });
  await preview.page.getByText('private').dblclick();
  await preview.button('More Actions').click();
  await preview.shows('Copy URI');
  expect(await preview.text()).not.toMatch(/Attach|Provenance/);
});

test('an update follows the chosen item when others come before it', async ({ preview }) => {
  const children = (...names: string[]) =>
    names.map((name) => textItem(`Body ${name} of ${names.length}`, { uri: `${HEADING.uri}/${name}` }));
  preview.show(children('b', 'c'));
  await preview.page.getByRole('option').last().click();
  await preview.shows('Body c of 2');
  preview.update(children('a', 'b', 'c'));
  await preview.shows('Body c of 3');
});

test('an empty read says so', async ({ preview }) => {
  preview.show([]);
  await preview.shows('The server returned no content.');
});

test('a quick read shows no loading screen, and a slow one can be cancelled', async ({ preview }) => {
  const loading = { type: 'loading', heading: HEADING, step: 'Reading…' } as const;
  await preview.page.clock.install({ time: 0 });
  preview.show(textItem('before'));
  await preview.shows('before');
  await preview.page.clock.pauseAt(3_600_000);
  const saves = preview.states.length;
  preview.showScreen(loading);
  await expect.poll(() => preview.states.length).toBeGreaterThan(saves);
  expect(await preview.text()).toContain('before');
  await preview.page.clock.resume();
  await preview.button('Cancel').click();
  await expect.poll(() => actions(preview)).toEqual(['cancel 0']);
});

test('a failure names its cause and offers what applies', async ({ preview }) => {
  const failure = { type: 'failed', heading: HEADING, kind: 'denied', message: '<i>No</i> entry.' } as const;
  preview.showScreen({ ...failure, canEditValues: true, canSignIn: true, fetchHost: 'wiki.test' });
  await preview.shows('<i>No</i> entry.');
  for (const button of await preview.page.getByRole('button').all()) await button.click();
  await expect
    .poll(() => actions(preview))
    .toEqual(['signIn 0', 'refresh 0', 'editValues 0', 'fetchFromWeb 0', 'showLog 0']);
  preview.showScreen({ ...failure, canEditValues: false, canSignIn: false });
  await expect.poll(() => preview.page.getByRole('button').allTextContents()).toEqual(['Retry', 'Show Log']);
});

test('a restored preview reads only when asked', async ({ preview }) => {
  preview.showScreen({ type: 'dormant', heading: HEADING });
  await preview.button('Load').click();
  await expect.poll(() => actions(preview)).toEqual(['refresh 0']);
});

test('a selection in an earlier version is neither attached nor copied', async ({ preview }) => {
  preview.show(textItem('before'));
  preview.update(textItem('after'));
  await preview.page.evaluate(`toHost({ type: 'excerpt', action: 'attach', version: 1, item: 0, start: 0, end: 3 })`);
  expect(preview.messages).toEqual([{ type: 'refused', reason: 'The content has changed. Select the text again.' }]);
});

test('a malformed message from the page is dropped', async ({ preview }) => {
  await preview.page.evaluate(`toHost({ type: 'action', action: 'quit', item: 0 }); toHost(null);
    toHost({ type: 'selection', active: true })`);
  expect(preview.messages).toEqual([{ type: 'selection', active: true }]);
});
