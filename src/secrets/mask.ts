import { detectSecrets, mergeSecrets } from './detector';
import { valuesIn } from './known-values';
import { NAME_STEM } from './secret-names';
import { mayHoldVendorToken } from './secret-shapes';
import { replacedSpans, type Span } from '../base/span';

const mask = (): string => '***';
/** How far past a cut the end of a secret is looked for. */
const LOOKAHEAD = 4096;

function secretsIn(text: string, known: readonly string[]): Span[] {
  return mergeSecrets(detectSecrets(text, { isWary: true }).concat(valuesIn(text, known)));
}

/** Spares nearly every URI of a long list the search. */
function mayHoldSecret(uri: string): boolean {
  if (/@|%(?:25|3d|40)|hooks|\/bot\d/i.test(uri)) return true;
  return (uri.includes('=') && NAME_STEM.test(uri)) || mayHoldVendorToken(uri);
}

/** A URI for display, logs and prompts: passwords and tokens in it are replaced. */
export function maskUri(uri: string): string {
  if (!mayHoldSecret(uri)) return uri;
  // In a text these would end the address. Here they are part of it.
  const unbroken = uri.replace(/[\s"'`<>\\]/g, '_');
  return replacedSpans(uri, detectSecrets(unbroken, { isWary: true }), mask);
}

/** Free text, such as a name or a server's message, without its likely secrets and the `known` ones. */
export function maskText(text: string, known: readonly string[] = []): string {
  return replacedSpans(text, secretsIn(text, known), mask);
}

/** The start of a text, masked before it is cut: half a secret is no longer recognised. An ellipsis marks a cut. */
export function maskedStart(text: string, maxLength: number, known: readonly string[] = []): string {
  if (text.length <= maxLength) return maskText(text, known);
  const secrets = secretsIn(text.slice(0, maxLength + LOOKAHEAD), known).filter(({ start }) => start < maxLength - 1);
  return `${replacedSpans(text.slice(0, maxLength - 1), secrets, mask).toWellFormed()}…`;
}
