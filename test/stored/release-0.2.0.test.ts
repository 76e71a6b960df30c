import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { NEVER } from '../support/app';
// The code of commit 738e6d5 wrote this.
import RELEASE from './release-0.2.0.json';
import { windowOnRelease } from './releases';

test('its attachments open, keep their labels, and compare with a source in which they have moved', async () => {
  const { local, library, openWindow } = await windowOnRelease(RELEASE);
  await local.forgetUnsent();
  const { app: next } = await openWindow();
  const records = next.history.list.items;
  expect(records).toMatchObject([
    {
      group: RELEASE.store.workspace.attachments.items[0].set,
      items: [{ part: { names: ['Steps'] }, changes: ['redacted'], firstLine: 3 }],
    },
    { pastedInto: 'Gemini CLI', items: [{ partName: 'whole', changes: ['all-at-signs'] }] },
    { items: [{ part: { spans: [{ start: 4, end: 12 }] } }] },
    { items: [{ partName: 'lines 2, 4 of 4' }] },
  ]);

  library['d://log'] = `no boat\n${library['d://log']}`;
  library['d://mail'] += 'Or call.\n';
  const sides = [];
  for (const record of records) {
    const [{ before, after }] = (await next.comparisons.withSource(record, NEVER)).pairs;
    sides.push([before!.item.text, after!.item.text]);
  }
  expect(sides).toEqual([
    Array(2).fill(expect.stringMatching(/^## Steps\nDB_PASSWORD=\[REDACTED/)),
    ['Write to desk\\@harbour.test\n', 'Write to desk\\@harbour.test\nOr call.\n'],
    Array(2).fill('boat\ntwo\n'),
    Array(2).fill('two boats\n[…]\nfour boats\n'),
  ]);
});

test('its watches become pins, with the credentials of their URIs', async () => {
  const { app, store } = await windowOnRelease(RELEASE);
  await expect.poll(() => store.held.workspace.watches).toEqual({ version: 1, items: [] });
  const pinned = await Promise.all(app.bookmarks.pins.items.map(({ ref }) => app.uriSecrets.open(ref)));
  expect(pinned.map(({ uri }) => uri)).toEqual(['d://log', 'd://r?token=Aa11bb22']);
});

test('its chosen encoding and its place for questions still hold', async () => {
  const { app, target } = await windowOnRelease(RELEASE);
  const { server, uri } = await target('wiki d://old.txt');
  expect((await server.reader.read(uri, { interactive: true })).items).toMatchObject([{ text: 'Zürich' }]);
  expect((await app.places.remembered())!.servers).toEqual([server]);
});

// An approval holds hashes of paths, so it cannot be in the file. This is how that release made them.
test('a set that it approved is still approved, and no other', async () => {
  const { app, root, store, write } = await windowOnRelease(RELEASE);
  const file = 'shop/.vscode/mcp-context.json';
  const items = [
    { section: 'Steps', server: 'wiki', uri: 'd://deploy.md' },
    { prefix: 'd://', server: 'wiki' },
  ];
  write(file, { version: 1, sets: { release: { items }, other: { items } } });
  const hash = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('hex');
  const { id } = (await app.registry.find('wiki')).session.server;
  const approved = { [hash([join(root, file), 'release']).slice(0, 24)]: hash(items.map((item) => [item, id])) };
  store.held.global['sets.approvals'] = JSON.stringify({ version: 1, approved });

  const isApproved = async (name: string) => app.sets.isApproved((await app.sets.named(name))[0]);
  expect([await isApproved('release'), await isApproved('other')]).toEqual([true, false]);
});
