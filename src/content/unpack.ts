import { gunzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { messageOf } from '../base/failure';
import { LIMITS } from '../base/limits';
import { formatBytes } from '../base/wording';

function tooLarge(limit: number = LIMITS.unpackedBytes): Error {
  return new Error(`It unpacks to more than ${formatBytes(limit)}. Use Save As, and open it elsewhere.`);
}

export function damaged(what: string, cause: unknown): Error {
  return new Error(`The ${what} could not be read (${messageOf(cause).slice(0, 200)}).`, { cause });
}

/** A few bytes of a document can stand for much text, as when they repeat a long value. */
export function checkTextLength(length: number): void {
  if (length > LIMITS.unpackedBytes) throw tooLarge();
}

export function gunzip(bytes: Uint8Array): Uint8Array {
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMITS.unpackedBytes });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge() : damaged('gzip file', error);
  }
}

/** No entry grows past the size that it states. */
export function unzip(bytes: Uint8Array, limit: number = LIMITS.unpackedBytes): Record<string, Uint8Array> {
  let total = 0;
  const fits = ({ originalSize, size }: { originalSize: number; size: number }): boolean => {
    total += Math.max(originalSize, size);
    return total <= limit;
  };
  let entries: Record<string, Uint8Array>;
  try {
    entries = unzipSync(bytes, { filter: fits });
  } catch (error) {
    throw damaged('file', error);
  }
  if (total > limit) throw tooLarge(limit);
  return entries;
}
