import { createHash } from 'node:crypto';
import type * as vscode from 'vscode';
import * as z from 'zod';
import type { Slot } from '../core/model/connection';
import type { ConfiguredServer } from '../core/model/server';
import type { Vault } from '../core/storage/sealed-ref';

const stored = z.object({ version: z.literal(1), fingerprint: z.string(), value: z.string() });

/** One value for each server: a new definition finds nothing, and what it stores replaces the old. */
function slot(vault: Vault, key: string, fingerprint: string): Slot {
  return {
    async get() {
      const { data } = stored.safeParse(JSON.parse((await vault.get(key)) ?? 'null'));
      return data?.fingerprint === fingerprint ? data.value : undefined;
    },
    async set(value) {
      await (value === undefined
        ? vault.delete(key)
        : vault.store(key, JSON.stringify({ version: 1, fingerprint, value })));
    },
  };
}

export function slotsOf(
  { globalState, secrets }: vscode.ExtensionContext,
  server: ConfiguredServer,
  fingerprint: string,
): { remembered: Slot; credentials: Slot } {
  // Every repository may have a `workspace/wiki`, so the file is part of the name.
  const name = createHash('sha256')
    .update(`${server.locations[0]?.file ?? ''}\n${server.key}`)
    .digest('hex')
    .slice(0, 24);
  const state: Vault = {
    get: (key) => Promise.resolve(globalState.get<string>(key)),
    store: (key, value) => globalState.update(key, value),
    delete: (key) => globalState.update(key, undefined),
  };
  return {
    remembered: slot(state, `era/${name}`, fingerprint),
    credentials: slot(secrets, `sign-in/${name}`, fingerprint),
  };
}
