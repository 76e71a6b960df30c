import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isBlocked, isOpenToAgents } from '../../../src/core/servers/access';
import { AttachmentLog } from '../../../src/core/storage/attachment-log';
import { Bookmarks } from '../../../src/core/storage/bookmarks';
import { UriSecrets } from '../../../src/core/storage/stored-ref';
import { Snapshots } from '../../../src/node/snapshots';
import { configured, TOKEN } from '../../support/contents';
import VERSION_1 from './version-1.json';

function shelf(held: Record<string, unknown> = {}) {
  const set = async (key: string, value?: unknown) => void (held[key] = value);
  return { held, get: (key: string) => held[key] as never, update: set, store: set, delete: set };
}

test('what version 1 stored opens whole', () => {
  const stored = shelf(VERSION_1);
  const bookmarks = new Bookmarks(stored);
  expect(bookmarks.pins.items).toEqual(VERSION_1.pins.items);
  expect(bookmarks.recents.items).toEqual(VERSION_1.recents.items);
  expect(bookmarks.recentValues({ server: 'user/db', template: 'db://{table}', variable: 'table' })).toEqual([
    'orders',
  ]);
  expect(new AttachmentLog(stored).list.items).toEqual(VERSION_1.attachments.items);
});

test('what a later release stored is never overwritten', async () => {
  const stored = shelf({ pins: { version: 2, groups: [] } });
  await expect(new Bookmarks(stored).pin([{ ref: { server: 's', uri: 'x://a' }, title: 'a' }])).rejects.toThrow(
    /newer release/,
  );
  expect(stored.held).toEqual({ pins: { version: 2, groups: [] } });
});

test('credentials in a URI and secret-looking values stay out of the stored state', async () => {
  const [stored, vault] = [shelf(), shelf()];
  const [bookmarks, ref] = [new Bookmarks(stored), { server: 's', uri: 'db://app:hunter2@h/t' }];
  for (let i = 0; i < 2; i++) await bookmarks.pin([{ ref: await new UriSecrets(vault).seal(ref), title: 't' }]);
  await bookmarks.rememberValues(
    's',
    't',
    new Map([
      ['password', 'hunter2'],
      ['q', TOKEN],
      ['table', 'orders'],
    ]),
  );
  expect(JSON.stringify(stored.held)).not.toMatch(/hunter2|ghp_/);
  expect(bookmarks.pins.items).toHaveLength(1);
  expect(await new UriSecrets(vault).open(bookmarks.pins.items[0].ref)).toEqual(ref);
});

test('a snapshot is private and read-only, and expires to a notice', async () => {
  const root = mkdtempSync(join(tmpdir(), 'snapshots-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const snapshots = new Snapshots(root);
  const image = { name: 'a.png', bytes: Uint8Array.of(1) };
  const { file, imageFile } = await snapshots.write({ name: 'a.txt', envelopes: [{ text: 'body' } as never], image });
  const path = snapshots.pathOf(file);
  if (process.platform !== 'win32')
    expect([path, dirname(path)].map((each) => statSync(each).mode & 0o777)).toEqual([0o400, 0o700]);
  await snapshots.expire(Date.now() - 60_000);
  expect(readFileSync(path, 'utf8')).toBe('body');
  await snapshots.expire(Infinity);
  expect(readFileSync(path, 'utf8')).toMatch(/^.*expired.*\n$/);
  expect(() => statSync(snapshots.pathOf(imageFile))).toThrow(/ENOENT/);
});

test('an invitation is for one definition, and a block outlasts an edit', () => {
  const own = configured('wiki');
  const cloned = configured('wiki', { key: 'workspace/wiki', id: 'workspace/wiki#2', scope: 'workspace' });
  const open = (invited: string[], blocked: string[] = []) =>
    [own, cloned].map((server) => isOpenToAgents(server, { invited, blocked }));
  expect(open(['wiki'])).toEqual([true, false]);
  expect(open(['workspace/wiki#2'])).toEqual([false, true]);
  expect(open(['workspace/wiki#1', 'workspace/wiki'])).toEqual([false, false]);
  expect(open(['wiki', 'workspace/wiki#2'], ['Wiki'])).toEqual([false, false]);
  expect(isBlocked(cloned, ['workspace/wiki#1'])).toBe(true);
});
