import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import type { Slot } from '../../model/connection';
import { keyedDigestOf } from '../json-digest';
import { VersionedSlot } from '../versioned-slot';

async function loadKey(stored: VersionedSlot<string>): Promise<string> {
  const existing = await stored.read();
  if (existing) return existing;
  const key = randomBytes(32).toString('hex');
  await stored.write(key);
  return key;
}

/** Hashes under a key that is made on first use and kept in `slot`. */
export function fingerprinter(slot: Slot): (value: unknown) => Promise<string> {
  let key: Promise<string> | undefined;
  return async (value) => {
    key ??= loadKey(new VersionedSlot(slot, z.string())).catch((error: unknown) => {
      key = undefined;
      throw error;
    });
    return keyedDigestOf(value, await key);
  };
}
