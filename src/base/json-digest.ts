import { createHash, createHmac } from 'node:crypto';
import { isRecord } from './fields';

/** JSON in which the order of an object's keys does not count. */
function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, inner: unknown) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
}

export function digestOf(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('hex');
}

/** Without the key, nobody can test a guess at a password against the result. */
export function keyedDigestOf(value: unknown, key: string): string {
  return createHmac('sha256', key).update(canonicalJson(value)).digest('hex');
}
