import type { Launch } from '../../src/base/configured-server';
import { Registry } from '../../src/servers/registry';
import { Trace } from '../../src/servers/trace/trace';
import { configured } from './contents';
import { MemoryStore } from './memory-store';

/** A registry of one server, over the real client. Only what the application would supply is made here. */
export function coreFor(launch: Launch) {
  const requestLimits = { timeoutMs: 60_000, maxResponseBytes: 2 ** 27 };
  const settings = {
    requestLimits,
    idleMs: 0,
    fingerprint: 'first',
    secrets: [] as string[],
    servers: [configured('wiki')],
  };
  const trace = new Trace(() => undefined);
  const logged: string[] = [];
  const registry: Registry = new Registry(
    {
      openWorkspace: () => Promise.reject(new Error('There is none.')),
      trace,
      store: new MemoryStore(),
      launcher: { prepare: async () => ({ launch, fingerprint: settings.fingerprint, secrets: settings.secrets }) },
      browser: { reachable: async (url) => url, open: async () => false },
      prompts: { askFor: () => async () => ({ action: 'cancel' }) },
      settings,
      log: { server: (_, line) => logged.push(line) },
    },
    async () => registry.update(settings.servers),
    () => false,
  );
  return { settings, trace, logged, registry };
}
