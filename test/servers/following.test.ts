import { describe, expect, onTestFinished, test } from 'vitest';
import { LiveResource } from '../../src/servers/reading/live-resource';
import type { Script } from '../support/wire-server';
import { world } from '../support/world';

const URI = 'x://status';

async function viewed(script: Script) {
  const texts = { [URI]: 'v1' };
  const made = await world({ ...script, texts });
  const resource = new LiveResource(made.server, URI);
  onTestFinished(() => resource.dispose());
  await resource.load(false);
  const change = (text: string) => {
    texts[URI] = text;
    made.wire.updated(URI);
  };
  const shown = () => (resource.content?.items[0] as { text: string })?.text;
  return { ...made, texts, resource, change, shown };
}

describe.each<Script>([
  { wire: 'stdio', era: 'modern' },
  { wire: 'stdio', era: 'legacy' },
  { wire: 'http', era: 'modern' },
  { wire: 'http', era: 'legacy' },
])('$era $wire', (script) => {
  test('a storm of changes causes few reads, and the last state is shown', async () => {
    const { resource, change, shown, wire } = await viewed(script);
    await expect.poll(() => resource.liveness).toBe('live');
    const [start, before] = [Date.now(), wire.received('resources/read').length];
    for (let i = 2; i <= 1000; i++) change(`v${i}`);
    await expect.poll(shown).toBe('v1000');
    // One at once, and one after each rest of 350 ms.
    expect(wire.received('resources/read').length - before).toBeLessThanOrEqual(1 + (Date.now() - start) / 340);
  });

  test('after a crash it subscribes again, and shows what it missed', async () => {
    const { resource, change, shown, wire, texts } = await viewed(script);
    await expect.poll(() => resource.liveness).toBe('live');
    wire.crash();
    texts[URI] = 'missed';
    await expect.poll(shown).toBe('missed');
    await expect.poll(() => resource.liveness).toBe('live');
    change('after');
    await expect.poll(shown).toBe('after');
  });
});

const STDIO: Script = { wire: 'stdio', era: 'modern' };

test.each(['paused', 'selecting'])('a change waits while %s', async (hold) => {
  const { resource, change, shown } = await viewed(STDIO);
  await expect.poll(() => resource.liveness).toBe('live');
  resource.hold({ [hold]: true });
  change('v2');
  await expect.poll(() => resource.isChanged).toBe(true);
  expect(shown()).toBe('v1');
  resource.hold({ [hold]: false });
  await expect.poll(shown).toBe('v2');
});

test('a paused preview shows that its server went down, and is still paused when it is back', async () => {
  const { resource, wire } = await viewed(STDIO);
  await expect.poll(() => resource.liveness).toBe('live');
  resource.hold({ paused: true });
  const states = new Set<string>();
  resource.onDidChange(() => states.add(resource.liveness));
  wire.crash();
  await expect.poll(() => states.has('reconnecting')).toBe(true);
  await expect.poll(() => resource.liveness).toBe('paused');
});

test('a hidden preview unsubscribes, and catches up when it shows again', async () => {
  const { resource, change, shown, wire } = await viewed(STDIO);
  resource.setVisible(false);
  await expect.poll(() => wire.subscribers()).toBe(0);
  change('v2');
  resource.setVisible(true);
  await expect.poll(shown).toBe('v2');
});

test('a disconnect is final, and new credentials take the content off the screen', async () => {
  const { resource, session, shown, wire } = await viewed(STDIO);
  await session.disconnect();
  resource.setVisible(false);
  resource.setVisible(true);
  expect([resource.liveness, shown(), session.state, wire.starts()]).toEqual(['off', 'v1', 'stopped', 1]);
  await session.forget();
  expect(resource.state).toEqual({ type: 'dormant' });
});

test('a server that announces nothing is not called live', async () => {
  const { resource, shown } = await viewed({
    wire: 'stdio',
    era: 'legacy',
    capabilities: { resources: {} },
  });
  expect([resource.liveness, shown()]).toEqual(['off', 'v1']);
});
