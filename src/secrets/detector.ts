import type { Secret } from '../base/jobs';
import { findAddressPasswords } from './address-passwords';
import { findMembers } from './in-settings';
import { findNamedValues } from './named-values';
import { secretNamesIn } from './secret-names';
import { findShapes, mayHoldVendorToken } from './secret-shapes';
import { findSecretColumns } from './table-columns';
import { findThroughEscapes } from './unescaping';

/** The kind of the one secret of a file that is a credential as a whole. */
export const CREDENTIAL_FILE = 'credential file';

/** Paths, one to a line. Without a space or a sign, no name in them can have a value. */
const BARE_PATHS = /^(?![^]*hooks)[\w./\n-]*$/;

/** In order, with those that overlap joined under the kind of the first. */
export function mergeSecrets(secrets: readonly Secret[]): Secret[] {
  const merged: Secret[] = [];
  for (const secret of secrets.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) merged[merged.length - 1] = { ...last, end: Math.max(last.end, secret.end) };
    else merged.push(secret);
  }
  return merged;
}

/** A value that seems to run from one string of a JSON text into the next ends with the first. */
function withinString(text: string, secret: Secret): Secret {
  const end = text.slice(secret.start, secret.end + 2).search(/(?<=(?:^|[^\\])(?:\\\\){0,8})"(?:[,:] ?["{[]|[\]}])/);
  return end < 0 ? secret : { ...secret, end: Math.min(secret.end, secret.start + end) };
}

export interface Candidate extends Secret {
  /** Only a name beside it gives it away. */
  readonly isNamed?: true;
}

/** What may be a secret in plain text, in no order. */
export function findCandidates(text: string, isWary = false): Candidate[] {
  const find = (level: string): Candidate[] => {
    const names = secretNamesIn(level);
    const named = [findNamedValues(level, names, isWary), findSecretColumns(level, names), findMembers(level, names)];
    const marked = named.flat().map((secret) => ({ ...secret, isNamed: true as const }));
    return findShapes(level).concat(findAddressPasswords(level, isWary), marked);
  };
  const secrets = findThroughEscapes(text, find).map((secret) => withinString(text, secret));
  return secrets.filter(({ start, end }) => end > start);
}

/**
 * The likely secrets of any text, in time linear in its length. `isWary` is for what is only shown, where a mask too
 * many costs little: there, whatever stands in an address in the place of a credential counts.
 */
export function detectSecrets(text: string, { isWary = false } = {}): Secret[] {
  if (BARE_PATHS.test(text) && !mayHoldVendorToken(text)) return [];
  return mergeSecrets(findCandidates(text, isWary));
}
