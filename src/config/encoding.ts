import { getBOMEncoding } from '@exodus/bytes/encoding.js';

/** UTF-8, or the UTF-16 that a byte order mark announces. */
export { legacyHookDecode as decodeText } from '@exodus/bytes/encoding.js';

export function encodeLike(original: Uint8Array, text: string): Uint8Array {
  const encoding = getBOMEncoding(original);
  if (!encoding) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
