import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { messageOf } from '../base/failure';
import { LIMITS } from '../base/limits';
import { formatBytes } from '../base/wording';

const TOO_LARGE = `It unpacks to more than ${formatBytes(LIMITS.unpackedBytes)}. Use Save As, and open it elsewhere.`;

export function damaged(what: string, cause: unknown): Error {
  return new Error(`The ${what} could not be read (${messageOf(cause).slice(0, 200)}).`, { cause });
}

/** A few bytes of a document can stand for much text, as when they repeat a long value. */
export function checkTextLength(length: number): void {
  if (length > LIMITS.unpackedBytes) throw new Error(TOO_LARGE);
}

export function gunzip(bytes: Uint8Array): Uint8Array {
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMITS.unpackedBytes });
  } catch (error) {
    throw error instanceof RangeError ? new Error(TOO_LARGE) : damaged('gzip file', error);
  }
}

/** No entry grows past the size that it states. */
export function unzip(bytes: Uint8Array): Record<string, Uint8Array> {
  let total = 0;
  const fits = ({ originalSize, size }: { originalSize: number; size: number }): boolean => {
    total += Math.max(originalSize, size);
    return total <= LIMITS.unpackedBytes;
  };
  let entries: Record<string, Uint8Array>;
  try {
    entries = unzipSync(bytes, { filter: fits });
  } catch (error) {
    throw damaged('file', error);
  }
  if (total > LIMITS.unpackedBytes) throw new Error(TOO_LARGE);
  return entries;
}
