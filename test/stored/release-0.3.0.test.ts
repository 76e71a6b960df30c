import { expect, test } from 'vitest';
import { NEVER } from '../support/app';
// The code of commit 378ba3e wrote this.
import RELEASE from './release-0.3.0.json';
import { windowOnRelease } from './releases';

test('its attachments open, and compare as only what has changed, also once they are written anew', async () => {
  const { local, library, store, openWindow } = await windowOnRelease(RELEASE);
  await local.forgetUnsent();
  expect(store.held.workspace.attachments).toMatchObject({ version: 4 });
  library['d://log'] = `no boat\n${library['d://log']}`;
  library['d://line'] += '\nEbb.';

  const { app } = await openWindow();
  const sides = [];
  for (const record of app.history.list.items) {
    for (const { before, after } of (await app.comparisons.withSource(record, NEVER)).pairs) {
      sides.push([before!.item.text, after!.item.text.replace(before!.item.text, '=')]);
    }
  }
  expect(sides).toEqual([
    [RELEASE.library['d://log'], 'no boat\n='],
    ['Report\n', '='],
    [expect.stringMatching(/^(?:[a-z ]{2000,2010}\n){5}[a-z ]+\n$/), '=Ebb.\n'],
    ['two boats\n[…]\nfour boats\n', '='],
    [expect.stringMatching(/^## Steps\nDB_PASSWORD=\[REDACTED/), '='],
  ]);
});

test('its pins, with the credentials of their URIs, and its place for questions still hold', async () => {
  const { app } = await windowOnRelease(RELEASE);
  const pinned = await Promise.all(app.bookmarks.pins.items.map(({ ref }) => app.uriSecrets.open(ref)));
  expect(pinned.map(({ uri }) => uri)).toEqual(['d://r?token=Aa11bb22', 'd://log']);
  expect((await app.places.remembered())!.servers.map(({ name }) => name)).toEqual(['wiki']);
});

test('its attached lines have no surroundings, so a comparison says when it has to guess their ends', async () => {
  const { app, library } = await windowOnRelease(RELEASE);
  library['d://log'] = library['d://log'].replace('two boats', 'a ferry');
  const record = app.history.list.items.find(({ items }) => items.some(({ part }) => part.type === 'lines'))!;
  const { pairs } = await app.comparisons.withSource(record, NEVER, ({ part }) => part.type === 'lines');
  expect(pairs).toMatchObject([
    { after: { item: { text: 'a ferry\n[…]\nfour boats\n' } }, note: expect.stringContaining('its old place') },
  ]);
});
