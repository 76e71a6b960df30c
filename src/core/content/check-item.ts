import { markedEncoding } from '../model/byte-order-mark';
import { oneLine } from '../model/escape';
import type { Finding } from '../model/finding';
import { maskUri } from '../model/mask';
import type { RawItem, ResourceEntry } from '../model/resource';
import { lastSegment, relation } from '../model/uri-text';
import { formatBytes } from '../model/wording';
import { decodeBase64, decodeText, utf8Length } from './decode';
import type { ContentItem } from './item';
import { judgeBytes } from './judge-bytes';
import { type Claim, judgeText } from './judge-text';
import { isBinaryType, isSameContainer, parseMediaType } from './media-type';
import { isPdf } from './signature';
import { textTypeOf, textTypeOfName } from './text-types';

/** A listed size is a hint: it counts as wrong only when it is off by this factor and this many bytes. */
const SIZE_TOLERANCE = { factor: 2, bytes: 512 };

function invalid(uri: string, message: string): ContentItem {
  const findings: Finding[] = [{ code: 'invalid-encoding', message }];
  return { uri, kind: 'invalid', mimeType: 'application/octet-stream', size: 0, bytes: new Uint8Array(), findings };
}

async function judge(raw: RawItem, uri: string, claim: Claim, charset: string | undefined): Promise<ContentItem> {
  // Some servers fill the field that they do not use with an empty string.
  if (raw.text !== undefined && (raw.text !== '' || !raw.blob)) {
    const { text } = raw;
    return { uri, kind: 'text', text, size: await utf8Length(text), ...(await judgeText(text, claim, false)) };
  }
  if (raw.blob === undefined && claim.type !== 'inode/directory') {
    return invalid(uri, 'This item has neither a text nor a blob.');
  }
  const bytes = await decodeBase64(raw.blob ?? '');
  if (!bytes) {
    const hint = raw.blob?.startsWith('data:') ? ' The server should send it without the "data:" prefix.' : '';
    return invalid(uri, `The blob of this item is not valid base64.${hint}`);
  }
  const encoding = markedEncoding(bytes) ?? charset ?? 'utf-8';
  const text = isPdf(bytes) ? undefined : decodeText(bytes, encoding);
  return text === undefined
    ? { uri, bytes, size: bytes.length, ...(await judgeBytes(bytes, claim, encoding)) }
    : { uri, kind: 'text', text, bytes, size: bytes.length, ...(await judgeText(text, claim, true)) };
}

function areCompatible(a: string, b: string): boolean {
  if (isSameContainer(a, b) || a === 'inode/directory') return true;
  // Server frameworks fill in text/plain where the author named no type.
  if (a === 'text/plain' || b === 'text/plain') return !isBinaryType(a) && !isBinaryType(b);
  return textTypeOf(a) !== undefined && textTypeOf(a) === textTypeOf(b);
}

function isFarFrom(size: number, listed: number): boolean {
  const [small, large] = [Math.min(size, listed), Math.max(size, listed)];
  return large > small * SIZE_TOLERANCE.factor && large - small > SIZE_TOLERANCE.bytes;
}

/** Checks one item of the answer to a read of `asked`, which the server listed as `entry`. */
export async function checkItem(raw: RawItem, asked: string, entry: ResourceEntry | undefined): Promise<ContentItem> {
  const uri = raw.uri ?? asked;
  const kinship = relation(uri, asked);
  const listing = kinship === 'same' ? entry : undefined;
  const [listed, returned] = [parseMediaType(listing?.mimeType), parseMediaType(raw.mimeType)];
  const isListedTypeBetter =
    listed && (!returned || (returned.essence === 'text/plain' && textTypeOf(listed.essence) !== undefined));
  const type = (isListedTypeBetter ? listed : returned)?.essence;
  const claim: Claim = {
    type,
    stated: type === listed?.essence ? 'Listed' : 'Returned',
    name: listing && textTypeOfName(listing.name) ? listing.name : lastSegment(uri),
  };
  const item = await judge(raw, uri, claim, returned?.charset ?? listed?.charset);

  const findings = [...item.findings];
  if (listed && returned && !areCompatible(listed.essence, returned.essence)) {
    findings.push({
      code: 'mime-mismatch',
      message: `Listed as ${listed.essence}, but returned as ${returned.essence}.`,
    });
  }
  const hasSize = item.kind !== 'invalid' && type !== 'inode/directory';
  if (hasSize && listing?.size !== undefined && isFarFrom(item.size, listing.size)) {
    const message = `Listed as ${formatBytes(listing.size)}, but ${formatBytes(item.size)} arrived.`;
    findings.push({ code: 'size-mismatch', message });
  }
  if (kinship === 'unrelated') {
    const message = `This item is from ${oneLine(maskUri(uri))}, which is not the URI that was read.`;
    findings.push({ code: 'uri-mismatch', message });
  }
  const annotations = raw.annotations ? { ...listing?.annotations, ...raw.annotations } : listing?.annotations;
  return { ...item, annotations, findings };
}
