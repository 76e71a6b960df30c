import { imageMeta } from 'image-meta';
import { attempt } from '../base/failure';
import type { Finding } from '../base/finding';
import { LIMITS } from '../base/limits';
import { formatNumber } from '../base/wording';
import { looksLikeText } from './decode';
import type { BytesItem, Claim } from './item';
import {
  documentTypeOfName,
  isDocumentType,
  isSameContainer,
  renderedKind,
  signatureType,
  textTypeOf,
  textTypeOfName,
  UNKNOWN_TYPE,
} from './media-type';

type Verdict = Pick<BytesItem, 'kind' | 'mimeType' | 'dimensions' | 'findings'>;

function isTextual(type: string): boolean {
  return type.startsWith('text/') || textTypeOf(type) !== undefined;
}

/** Undefined for a damaged header. */
function dimensionsOf(bytes: Uint8Array): BytesItem['dimensions'] {
  const { width = 0, height = 0, images = [] } = attempt(() => imageMeta(bytes)) ?? {};
  const largest = images.reduce((a, b) => (b.width * b.height > a.width * a.height ? b : a), { width, height });
  return largest.width > 0 && largest.height > 0 ? { width: largest.width, height: largest.height } : undefined;
}

function judgeImage(bytes: Uint8Array, mimeType: string, findings: Finding[]): Verdict {
  const dimensions = dimensionsOf(bytes);
  if (dimensions && dimensions.width * dimensions.height <= LIMITS.imagePixels) {
    return { kind: 'image', mimeType, dimensions, findings };
  }
  const size = dimensions && `${formatNumber(dimensions.width)} × ${formatNumber(dimensions.height)} pixels`;
  const limit = `${LIMITS.imagePixels / 1e6} megapixels`;
  const refusal: Finding = size
    ? { code: 'image-too-large', message: `The image claims ${size}, over the limit of ${limit}. Shown as bytes.` }
    : { code: 'invalid-encoding', message: 'The image is damaged: its header gives no size. Shown as bytes.' };
  return { kind: 'binary', mimeType, dimensions, findings: [...findings, refusal] };
}

function endsJpeg(bytes: Buffer): boolean {
  // A thumbnail has an end mark of its own, so the search starts where the picture's data does.
  let at = 2;
  while (at + 4 <= bytes.length && bytes[at] === 0xff && bytes[at + 1] !== 0xda) {
    at += bytes[at + 1] === 0xff ? 1 : 2 + bytes.readUInt16BE(at + 2);
  }
  return bytes.includes('ffd9', at, 'hex');
}

/** Decoders draw as much as there is of these formats, and do not say that the rest is missing. */
const IS_WHOLE: Partial<Record<string, (bytes: Buffer) => boolean>> = {
  'image/png': (bytes) => bytes.lastIndexOf('IEND') >= 0,
  'image/jpeg': endsJpeg,
  'image/gif': (bytes) => bytes.subarray(-32).includes('003b', 0, 'hex'),
  'image/webp': (bytes) => bytes.length >= bytes.readUInt32LE(4) + 8,
  'image/bmp': (bytes) => bytes.length < 6 || bytes.length >= bytes.readUInt32LE(2),
  'application/pdf': (bytes) => bytes.lastIndexOf('%%EOF') > bytes.lastIndexOf('endobj'),
};

/** The first bytes of an Office file often tell no more than its container. */
function documentTypeOf(found: string, { type, name }: Claim): string | undefined {
  if (found === 'application/gzip') return /tar|tgz/.test(type ?? '') ? undefined : found;
  if (isDocumentType(found)) return found;
  if (found !== 'application/zip' && found !== 'application/x-cfb') return undefined;
  return [type, documentTypeOfName(name)].find((each) => each?.includes('/vnd.') && isDocumentType(each));
}

function mismatch({ type, stated }: Claim, actual: string): Finding {
  return { code: 'mime-mismatch', message: `${stated} as ${type ?? UNKNOWN_TYPE}, but the bytes are ${actual}.` };
}

/** What to make of bytes that are not text in `encoding`. Only their signature decides what is rendered. */
export async function judgeBytes(bytes: Buffer, claim: Claim, encoding: string): Promise<Verdict> {
  const { type } = claim;
  const found = await signatureType(bytes);
  // Text in a wrong encoding often starts like a format with a two-letter signature.
  const isPlainlyBinary =
    found !== undefined && (isDocumentType(found) || (!isTextual(found) && bytes.subarray(0, 512).includes(0)));
  const isCalledText = type === undefined ? textTypeOfName(claim.name) !== undefined : isTextual(type);
  const seemsText = !renderedKind(type ?? '') && looksLikeText(bytes.toString('latin1', 0, 8192));
  if ((isCalledText && !isPlainlyBinary) || (seemsText && (found === undefined || isTextual(found)))) {
    const message = `The bytes are not valid ${encoding.slice(0, 40)}. They may be text in another encoding.`;
    return { kind: 'binary', mimeType: UNKNOWN_TYPE, findings: [{ code: 'invalid-encoding', message }] };
  }
  if (found === undefined) {
    return type !== undefined && renderedKind(type)
      ? { kind: 'binary', mimeType: UNKNOWN_TYPE, findings: [mismatch(claim, 'of no known type')] }
      : { kind: 'binary', mimeType: type ?? UNKNOWN_TYPE, findings: [] };
  }
  // Documents and packages have many names for the archive that they are, so only a plain contradiction counts.
  const isComparable = type !== undefined && Boolean(isTextual(type) || (renderedKind(type) ?? renderedKind(found)));
  const agrees = type !== undefined && (!isComparable || isSameContainer(type, found));
  const findings = type === undefined || agrees ? [] : [mismatch(claim, found)];
  if (IS_WHOLE[found]?.(bytes) === false) {
    findings.push({ code: 'invalid-encoding', message: 'The file is cut off, so a part of it is missing.' });
  }
  const mimeType = documentTypeOf(found, claim) ?? (agrees ? type : found);
  const kind = renderedKind(mimeType) ?? 'binary';
  return kind === 'image' ? judgeImage(bytes, mimeType, findings) : { kind, mimeType, findings };
}
