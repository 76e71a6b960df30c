import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Snapshots } from '../../src/delivery/snapshots';
import { snapshotFolderIn, snapshotFolders } from '../../src/editor/platform/snapshot-folders';

const DAY_MS = 86_400_000;
const chip = (text: string) => ({ title: 'tides.md', name: 'wiki · tides.md', text, images: [] });

function userFolder() {
  const user = mkdtempSync(join(tmpdir(), 'user-'));
  onTestFinished(() => rmSync(user, { recursive: true }));
  return user;
}

test('an old snapshot of any workspace becomes a notice, and a newer one stays', async () => {
  const user = userFolder();
  const snapshots = new Snapshots(snapshotFolderIn(join(user, 'workspaceStorage/abc/our.extension')));
  const foreign = new Snapshots(snapshotFolderIn(join(user, 'workspaceStorage/abc/another.extension')));
  const [old, recent, theirs] = [
    await snapshots.write(chip('old')),
    await snapshots.write(chip('recent')),
    await foreign.write(chip('theirs')),
  ];
  const longAgo = new Date(Date.now() - 8 * DAY_MS);
  for (const folder of [snapshots.pathOf(old.id), foreign.pathOf(theirs.id)]) utimesSync(folder, longAgo, longAgo);

  for (const folder of await snapshotFolders(join(user, 'globalStorage/our.extension'))) {
    await new Snapshots(folder).expire(Date.now() - 7 * DAY_MS);
  }
  expect(readFileSync(snapshots.pathOf(old.file), 'utf8')).toMatch(/^\[.*expired.*\]\n$/);
  expect(readFileSync(snapshots.pathOf(recent.file), 'utf8')).toBe('recent');
  expect(readFileSync(foreign.pathOf(theirs.file), 'utf8')).toBe('theirs');
});

test('a snapshot is private and read-only, and clearing leaves no image', async () => {
  const snapshots = new Snapshots(userFolder());
  const image = { name: 'chart.png', bytes: Buffer.from('pixels') };
  const { id, file, imageFiles } = await snapshots.write({ ...chip('label'), images: [image] });
  const modes = [file, id].map((path) => statSync(snapshots.pathOf(path)).mode & 0o777);
  if (process.platform !== 'win32') expect(modes).toEqual([0o400, 0o700]);

  await snapshots.expire(Infinity);
  expect(readdirSync(join(snapshots.pathOf(imageFiles[0]), '..'))).toEqual(['expired.txt']);
});
