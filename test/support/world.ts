import { onTestFinished } from 'vitest';
import { coreFor } from './core';
import { type Script, startWireServer } from './wire-server';

export const USER = { interactive: true };

export async function world(script: Script) {
  const wire = await startWireServer(script);
  const core = coreFor(wire.launch);
  onTestFinished(() => core.registry.dispose());
  const server = await core.registry.find('wiki');
  return { ...core, ...server, server, wire };
}
