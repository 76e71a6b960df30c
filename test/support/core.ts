import type { Slot } from '../../src/core/model/connection';
import type { ConfiguredServer, Launch } from '../../src/core/model/configured-server';
import { BodyCache } from '../../src/core/reading/body-cache';
import { Registry } from '../../src/core/servers/registry';
import { Trace } from '../../src/core/trace/trace';
import { connect } from '../../src/mcp/index';
import { configured } from './contents';

function slot(): Slot {
  let stored: string | undefined;
  return { get: async () => stored, set: async (value) => void (stored = value) };
}

/** All of core over the real client, with one server. Only what the editor would supply is made here. */
export function coreFor(launch: Launch) {
  const settings = { idleMs: 0, fingerprint: 'first', secrets: [] as string[], servers: [configured('wiki')] };
  const [memory, trace, logged] = [new BodyCache(), new Trace(), [] as string[]];
  const slots = { remembered: slot(), credentials: slot() };
  const registry = new Registry(
    async (): Promise<ConfiguredServer[]> => settings.servers,
    {
      connect,
      trace,
      launcher: { prepare: async () => ({ launch, fingerprint: settings.fingerprint, secrets: settings.secrets }) },
      browser: { reachable: async (url) => url, open: async () => false },
      limits: () => ({ timeoutMs: 60_000, maxResponseBytes: 2 ** 27 }),
      idleMs: () => settings.idleMs,
      log: (_, line) => logged.push(line),
      slots: () => slots,
    },
    memory,
  );
  return { settings, memory, trace, logged, registry };
}
