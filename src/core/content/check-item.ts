import { oneLine } from '../model/escape';
import type { Finding } from '../model/finding';
import { maskUri } from '../model/mask';
import type { RawItem, ResourceEntry } from '../model/resource';
import { lastSegment, relation } from '../model/uri-text';
import { formatBytes } from '../model/wording';
import { base64In, decodeBase64, decodeText, encodingOf, utf8Length } from './decode';
import type { Claim, ContentItem, TextItem } from './item';
import { judgeBytes } from './judge-bytes';
import {
  announcedTextType,
  isBinaryType,
  isPdf,
  isSameContainer,
  parseMediaType,
  renderedKind,
  signatureType,
  type TextType,
  textTypeOf,
  textTypeOfName,
} from './media-type';

/** A listed size is a hint: it counts as wrong only when it is off by this factor and this many bytes. */
const SIZE_TOLERANCE = { factor: 2, bytes: 512 };

type Verdict = Pick<TextItem, 'mimeType' | 'format' | 'language' | 'findings'>;

/** How a text of each structured format may begin. */
const STARTS: Partial<Record<TextType['format'], RegExp>> = {
  json: /^\s*(?:[{["/]|-?\d[\d.eE+-]*\s*$|(?:true|false|null)\s*$|$)/,
  xml: /^\s*(?:<|$)/,
  svg: /^\s*(?:<|$)/,
};
const NAMES = { 'text/html': 'HTML', 'image/svg+xml': 'SVG', 'application/xml': 'XML' };

function contradicts(type: string, text: string): boolean {
  if (isBinaryType(type)) return true;
  const known = textTypeOf(type);
  if (!known || known.mimeType === 'text/plain' || known.mimeType === 'text/html') return false;
  // A web page in place of data is nearly always an error or a sign-in page. Templates in code do start like one.
  const isData = known.format !== 'code' || known.language === 'yaml';
  if (isData && known.format !== 'xml' && announcedTextType(text) === 'text/html') return true;
  if (known.format === 'xml' && /^\s*<!doctype html>/i.test(text.slice(0, 256))) return true;
  return STARTS[known.format]?.test(text.slice(0, 256)) === false;
}

async function holdsBase64(text: string, type: string | undefined): Promise<boolean> {
  const encoded = base64In(text);
  if (encoded === undefined) return false;
  if (type !== undefined && isBinaryType(type)) return true;
  const head = Buffer.from(encoded.slice(0, 8192), 'base64');
  if (type !== undefined && contradicts(type, text)) return /^\s*[{[<]/.test(head.toString('latin1', 0, 64));
  // Keys and hashes are base64 too, so a plain text needs a long signature before it counts.
  const found = (await signatureType(head)) ?? '';
  return /^image\/(?:png|jpeg|gif|webp)$|^application\/(?:zip|gzip)$/.test(found) || renderedKind(found) === 'pdf';
}

function shownAs(mimeType: string, known: TextType | undefined, findings: Finding[] = []): Verdict {
  return { mimeType, format: known?.format ?? 'code', language: known?.language, findings };
}

/** How to show a text: by its declared type, then by its name, unless the text itself says otherwise. */
async function judgeText(text: string, { type, stated, name }: Claim, isBlob: boolean): Promise<Verdict> {
  if (!isBlob && (await holdsBase64(text, type))) {
    const message = 'The text field holds base64. The server should send these bytes in the blob field.';
    return shownAs('text/plain', undefined, [{ code: 'base64-in-text', message }]);
  }
  const announced = announcedTextType(text);
  const byName = textTypeOfName(name);
  if (type !== undefined && contradicts(type, text)) {
    const otherText = isBinaryType(type) ? 'text' : 'text of another kind';
    const actual = announced ? NAMES[announced] : otherText;
    const message = `${stated} as ${type}, but the bytes are ${text ? actual : 'missing'}. Shown as source.`;
    const code = byName?.format === 'code' ? byName : undefined;
    const known = announced ? textTypeOf(announced) : code;
    return { ...shownAs(known?.mimeType ?? 'text/plain', known, [{ code: 'mime-mismatch', message }]), format: 'code' };
  }
  const fitsName = byName && !contradicts(byName.mimeType, text) ? byName : undefined;
  if (type === undefined) {
    const known = fitsName ?? (announced && textTypeOf(announced));
    return shownAs(known?.mimeType ?? 'text/plain', known);
  }
  return shownAs(type, (type === 'text/plain' ? undefined : textTypeOf(type)) ?? fitsName);
}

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
  const encoding = encodingOf(bytes, charset);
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
  const small = Math.min(size, listed);
  const large = Math.max(size, listed);
  return large > small * SIZE_TOLERANCE.factor && large - small > SIZE_TOLERANCE.bytes;
}

/** Checks one item of the answer to a read of `asked`, which the server listed as `entry`. */
export async function checkItem(raw: RawItem, asked: string, entry: ResourceEntry | undefined): Promise<ContentItem> {
  const uri = raw.uri ?? asked;
  const kinship = relation(uri, asked);
  const listing = kinship === 'same' ? entry : undefined;
  const listed = parseMediaType(listing?.mimeType);
  const returned = parseMediaType(raw.mimeType);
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
