import { imageMeta } from 'image-meta';
import type { Finding } from '../model/finding';
import { LIMITS } from '../model/limits';
import { formatNumber } from '../model/wording';
import type { BytesItem, Claim } from './item';
import { isSameContainer, renderedKind, signatureType, textTypeOf } from './media-type';

type Verdict = Pick<BytesItem, 'kind' | 'mimeType' | 'dimensions' | 'findings'>;

const UNKNOWN = 'application/octet-stream';

function isTextual(type: string): boolean {
  return type.startsWith('text/') || textTypeOf(type) !== undefined;
}

function dimensionsOf(bytes: Uint8Array): BytesItem['dimensions'] {
  try {
    const { width, height, images = [] } = imageMeta(bytes);
    const largest = images.reduce((a, b) => (b.width * b.height > a.width * a.height ? b : a), { width, height });
    return largest.width > 0 && largest.height > 0 ? { width: largest.width, height: largest.height } : undefined;
  } catch {
    // A damaged header, of which the caller makes a finding.
    return undefined;
  }
}

function judgeImage(bytes: Uint8Array, mimeType: string, findings: Finding[]): Verdict {
  const dimensions = dimensionsOf(bytes);
  if (dimensions && dimensions.width * dimensions.height <= LIMITS.imagePixels) {
    return { kind: 'image', mimeType, dimensions, findings };
  }
  const refusal: Finding = dimensions
    ? {
        code: 'image-too-large',
        message:
          `The image claims ${formatNumber(dimensions.width)} × ${formatNumber(dimensions.height)} pixels, ` +
          `over the limit of ${LIMITS.imagePixels / 1e6} megapixels. Shown as bytes.`,
      }
    : { code: 'invalid-encoding', message: 'The image is damaged: its header gives no size. Shown as bytes.' };
  return { kind: 'binary', mimeType, dimensions, findings: [...findings, refusal] };
}

function mismatch({ type, stated }: Claim, actual: string): Finding {
  return { code: 'mime-mismatch', message: `${stated} as ${type ?? UNKNOWN}, but the bytes are ${actual}.` };
}

/** What to make of bytes that are not text in `encoding`. Only their signature decides what is rendered. */
export async function judgeBytes(bytes: Uint8Array, claim: Claim, encoding: string): Promise<Verdict> {
  const { type } = claim;
  const found = await signatureType(bytes);
  // Text in a wrong encoding often starts like a format with a two-letter signature.
  const isPlainlyBinary =
    found === 'application/pdf' || (found !== undefined && !isTextual(found) && bytes.subarray(0, 512).includes(0));
  if (type !== undefined && isTextual(type) && !isPlainlyBinary) {
    const message = `${claim.stated} as ${type}, but the bytes are not text in ${encoding.slice(0, 40)}. The server should name their charset.`;
    return { kind: 'binary', mimeType: UNKNOWN, findings: [{ code: 'invalid-encoding', message }] };
  }
  if (found === undefined) {
    return type !== undefined && renderedKind(type)
      ? { kind: 'binary', mimeType: UNKNOWN, findings: [mismatch(claim, 'of no known type')] }
      : { kind: 'binary', mimeType: type ?? UNKNOWN, findings: [] };
  }
  // Documents and packages have many names for the archive that they are, so only a plain contradiction counts.
  const isComparable = type !== undefined && Boolean(isTextual(type) || (renderedKind(type) ?? renderedKind(found)));
  const agrees = type !== undefined && (!isComparable || isSameContainer(type, found));
  const findings = type === undefined || agrees ? [] : [mismatch(claim, found)];
  const mimeType = agrees ? type : found;
  const kind = renderedKind(mimeType) ?? 'binary';
  return kind === 'image' ? judgeImage(bytes, mimeType, findings) : { kind, mimeType, findings };
}
