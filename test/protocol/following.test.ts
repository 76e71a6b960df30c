import { describe, expect, onTestFinished, test } from 'vitest';
import { LiveResource } from '../../src/core/reading/live-resource';
import { Watched } from '../../src/core/reading/watched';
import type { Script } from '../support/wire-server';
import { world } from '../support/world';

const URI = 'x://status';
const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 20_000 });

async function viewed(script: Script) {
  const texts = { [URI]: 'v1' };
  const made = await world({ ...script, texts });
  const viewing = new LiveResource(made.server, URI, async () => ({ action: 'cancel' }));
  onTestFinished(() => viewing.dispose());
  await viewing.load(false);
  const change = (text: string) => {
    texts[URI] = text;
    made.wire.updated(URI);
  };
  const shown = () => (viewing.content?.items[0] as { text: string })?.text;
  return { ...made, texts, viewing, change, shown };
}

describe.each<Script>([
  { wire: 'stdio', era: 'modern' },
  { wire: 'stdio', era: 'legacy' },
  { wire: 'http', era: 'modern' },
  { wire: 'http', era: 'legacy' },
])('$era $wire', (script) => {
  test('a storm of changes causes few reads, and the last state is shown', async () => {
    const { viewing, change, shown, wire } = await viewed(script);
    await eventually(() => viewing.liveness).toBe('live');
    for (let i = 2; i <= 1000; i++) change(`v${i}`);
    await eventually(shown).toBe('v1000');
    expect(wire.received('resources/read').length).toBeLessThan(10);
  });

  test('after a crash it subscribes again, and shows what it missed', async () => {
    const { viewing, change, shown, wire, texts } = await viewed(script);
    await eventually(() => viewing.liveness).toBe('live');
    wire.crash();
    texts[URI] = 'missed';
    await eventually(shown).toBe('missed');
    await eventually(() => viewing.liveness).toBe('live');
    change('after');
    await eventually(shown).toBe('after');
  });
});

const STDIO: Script = { wire: 'stdio', era: 'modern' };

test.each(['paused', 'selecting'])('a change waits while %s', async (hold) => {
  const { viewing, change, shown } = await viewed(STDIO);
  await eventually(() => viewing.liveness).toBe('live');
  viewing.hold({ [hold]: true });
  change('v2');
  await eventually(() => viewing.isChanged).toBe(true);
  expect(shown()).toBe('v1');
  viewing.hold({ [hold]: false });
  await eventually(shown).toBe('v2');
});

test('a hidden preview unsubscribes, and catches up when it shows again', async () => {
  const { viewing, change, shown, wire } = await viewed(STDIO);
  viewing.setVisible(false);
  await eventually(() => wire.subscribers()).toBe(0);
  change('v2');
  viewing.setVisible(true);
  await eventually(shown).toBe('v2');
});

test('a disconnect is final, and new credentials take the content off the screen', async () => {
  const { viewing, session, shown, wire } = await viewed(STDIO);
  await session.disconnect();
  viewing.setVisible(false);
  viewing.setVisible(true);
  expect([viewing.liveness, shown(), session.state, wire.starts()]).toEqual(['off', 'v1', 'stopped', 1]);
  await session.forget();
  expect(viewing.state).toEqual({ type: 'dormant' });
});

test('a server that announces nothing is not called live, and cannot be watched', async () => {
  const { viewing, shown, registry, memory, server } = await viewed({
    wire: 'stdio',
    era: 'legacy',
    capabilities: { resources: {} },
  });
  expect([viewing.liveness, shown()]).toEqual(['off', 'v1']);
  await expect(new Watched(registry, memory).start(server, URI)).rejects.toThrow(/does not announce/);
});

test('a watched row is marked until the resource is read', async () => {
  const { registry, memory, server, wire, key, reader } = await world({ ...STDIO, texts: { [URI]: 'v1' } });
  const watched = new Watched(registry, memory);
  onTestFinished(() => watched.dispose());
  await watched.start(server, URI);
  wire.updated(URI);
  await eventually(() => watched.statusOf({ server: key, uri: URI })).toBe('changed');
  await reader.read(URI, { interactive: true });
  expect(watched.statusOf({ server: key, uri: URI })).toBe('live');
});
