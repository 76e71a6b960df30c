import { createHash } from 'node:crypto';
import type * as vscode from 'vscode';
import * as z from 'zod';
import type { Slot } from '../core/model/connection';
import type { ConfiguredServer } from '../core/model/configured-server';

const stored = z.object({ version: z.literal(1), fingerprint: z.string(), value: z.string() });

export function stateSlot({ globalState }: vscode.ExtensionContext, key: string): Slot {
  return {
    get: () => Promise.resolve(globalState.get(key)),
    set: async (value) => globalState.update(key, value),
  };
}

export function secretSlot({ secrets }: vscode.ExtensionContext, key: string): Slot {
  return {
    get: async () => secrets.get(key),
    set: async (value) => (value === undefined ? secrets.delete(key) : secrets.store(key, value)),
  };
}

/** One value for each server: a new definition finds nothing, and what it stores replaces the old. */
function tiedTo(fingerprint: string, slot: Slot): Slot {
  return {
    async get() {
      const { data } = stored.safeParse(JSON.parse((await slot.get()) ?? 'null'));
      return data?.fingerprint === fingerprint ? data.value : undefined;
    },
    set: (value) => slot.set(value === undefined ? undefined : JSON.stringify({ version: 1, fingerprint, value })),
  };
}

export function slotsOf(
  context: vscode.ExtensionContext,
  server: ConfiguredServer,
  fingerprint: string,
): { remembered: Slot; credentials: Slot } {
  // Every repository may have a `workspace/wiki`, so the file is part of the name.
  const name = createHash('sha256')
    .update(`${server.locations[0]?.file ?? ''}\n${server.key}`)
    .digest('hex')
    .slice(0, 24);
  return {
    remembered: tiedTo(fingerprint, stateSlot(context, `era/${name}`)),
    credentials: tiedTo(fingerprint, secretSlot(context, `sign-in/${name}`)),
  };
}
