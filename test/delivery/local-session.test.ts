import { expect, test } from 'vitest';
import { appWith, type Library, serving } from '../support/app';

const lines = (tag: string, count: number) =>
  Array.from({ length: count }, (_, i) => `${tag} ${i}: the crane lifted another box of tea onto the quay.\n`).join('');

async function locally(library: Library) {
  const found = await appWith({ wiki: serving(library) });
  found.chat.isLocal = true;
  return found;
}

test.each([3, 200])('the first line, which survives a cut, says how long a chip of %i lines is', async (count) => {
  const { attach, chat } = await locally({ 'd://a': 'A', 'd://page': lines('page', count) });
  await attach('wiki d://a', 'wiki d://page');
  const all = chat.text().split('\n');
  expect(all[0]).toContain(`This file has ${all.length} lines with 2 labelled items. If any are omitted`);
});

test('a chip that would cost an unsent one its lines asks first, also after a reload', async () => {
  const { attach, openWindow } = await locally({ 'd://big': lines('big', 450), 'd://small': 'One line.' });
  await attach('wiki d://big');

  const second = await openWindow();
  second.chat.isLocal = true;
  await expect(second.attach('wiki d://small')).rejects.toMatchObject({ kind: 'cancelled' });
  expect(second.chat.dialogs).toEqual([
    [
      'With this chip, chat may cut an attachment.',
      expect.stringMatching(/share is ~6,826 tokens[^]*yet: wiki · big /),
      expect.objectContaining({ part: false }),
    ],
  ]);
  second.user.answers = { crowding: 'earlier-are-gone' };
  await second.attach('wiki d://small');
  expect(second.local.unsent.map(({ title }) => title)).toEqual(['small']);
});

test('a part can be chosen that leaves the earlier chips whole', async () => {
  const { attach, user, chat, local } = await locally({ 'd://big': lines('big', 450), 'd://small': 'One line.' });
  await attach('wiki d://small');
  user.answers = { crowding: 'part', part: 'start' };
  const { sent } = await attach('wiki d://big');

  expect(sent!.tokens).toBeLessThanOrEqual(6826);
  chat.windows = [32_000, 128_000, 0];
  expect(await local.describeUnsent()).toContain('That fits m128000. It would be cut for m32000. ');
});

test('once a message is sent, the whole budget is free', async () => {
  const { attach, local, user } = await locally({ 'd://a': lines('a', 450), 'd://b': lines('b', 450) });
  await attach('wiki d://a');
  await local.forgetUnsent();
  await attach('wiki d://b');
  expect(user.asked).toEqual([]);
});

test('the budget follows the largest model that the user has, and leaves room for a chip of their own', async () => {
  const { attach, chat, user } = await locally({ 'd://big': lines('big', 450) });
  chat.windows = [0, 8000, 48_000];
  user.answers = { part: 'end' };
  const { sent } = await attach('wiki d://big');
  expect(sent!.tokens).toBeLessThanOrEqual(3840);
  expect(sent!.tokens).toBeGreaterThan(3500);
});
