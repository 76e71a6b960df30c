import { createHash } from 'node:crypto';
import { getOrMake } from '../base/groups';
import { chunksOf, giveWay } from '../base/slices';
import type { ContentItem } from './item';

const CHUNK_BYTES = 1 << 20;

function* slicesOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) yield bytes.subarray(start, start + CHUNK_BYTES);
}

export async function sha256(body: string | Uint8Array): Promise<string> {
  const hash = createHash('sha256');
  for (const piece of typeof body === 'string' ? chunksOf(body) : slicesOf(body)) {
    hash.update(piece);
    await giveWay();
  }
  return hash.digest('hex');
}

const hashes = new WeakMap<ContentItem, Promise<string>>();

/** Of the item as it was sent. */
export function hashOf(item: ContentItem): Promise<string> {
  return getOrMake(hashes, item, () => sha256(sentBody(item)));
}

/** An item as the server sent it. A string stands for its UTF-8. */
export function sentBody(item: ContentItem): string | Uint8Array {
  return item.kind === 'text' ? (item.bytes ?? item.text) : item.bytes;
}
