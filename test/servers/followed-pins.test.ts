import { expect, test } from 'vitest';
import { bookmarkOf } from '../../src/servers/target';
import { appWith } from '../support/app';

const URI = 'docs://a';
const ASKED = { interactive: true };

async function pinned() {
  const texts = { [URI]: 'A' };
  const { app: first, target, wires, openWindow } = await appWith({ wiki: { wire: 'stdio', era: 'modern', texts } });
  await first.bookmarks.pin([await bookmarkOf(first.uriSecrets, await target(`wiki ${URI}`))]);
  await first.dispose();
  const { app } = await openWindow();
  const server = await app.registry.find('wiki');
  const status = () => app.followedPins.statusOf({ server: server.key, uri: URI });
  expect([status(), server.session.state, wires.wiki.starts()]).toEqual(['off', 'stopped', 0]);
  await server.session.connect(ASKED);
  await expect.poll(() => [status(), server.cache.bodies.versionsOf(URI).length]).toEqual(['live', 1]);
  return { app, server, status, texts, wire: wires.wiki };
}

test('a pin starts no server, is marked from a change until it is read, and is followed until it is unpinned', async () => {
  const { app, server, status, wire } = await pinned();
  wire.updated(URI);
  await expect.poll(status).toBe('changed');
  expect(app.followedPins.changedCount).toBe(1);
  await server.reader.read(URI, ASKED);
  expect(status()).toBe('live');
  await app.bookmarks.unpin([{ server: server.key, uri: URI }]);
  await expect.poll(status).toBe('off');
});

test('after a gap, a pin is marked only if it has changed', async () => {
  const { app, server, status, texts } = await pinned();
  const read = new Promise((resolve) => app.registry.onResourceEvent(resolve));
  await server.session.restart();
  await read;
  await server.session.disconnect();
  expect(status()).toBe('off');
  texts[URI] = 'B';
  await server.session.connect(ASKED);
  await expect.poll(status).toBe('changed');
});
