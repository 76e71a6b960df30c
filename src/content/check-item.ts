import { oneLine } from '../base/escape';
import type { Finding } from '../base/finding';
import { maskUri } from '../secrets/mask';
import type { RawItem, ResourceEntry } from '../base/resource';
import { lastSegment, relation } from '../secrets/uri-text';
import { formatBytes } from '../base/wording';
import { base64In, decodeBase64, decodeText, encodingOf, utf8Length } from './decode';
import type { Claim, ContentItem, TextItem } from './item';
import { judgeBytes } from './judge-bytes';
import {
  announcedTextType,
  documentTypeOfName,
  hasKnownExtension,
  isBinaryType,
  isSameContainer,
  parseMediaType,
  renderedKind,
  signatureType,
  startsLikeDocument,
  type TextType,
  textTypeOf,
  textTypeOfName,
  UNKNOWN_TYPE,
} from './media-type';

/** A listed size is a hint: it counts as wrong only when it is off by this factor and this many bytes. */
const SIZE_TOLERANCE = { factor: 2, bytes: 512 };

type Verdict = Pick<TextItem, 'mimeType' | 'format' | 'language' | 'findings'>;

export interface UncheckedItem extends RawItem {
  /** The encoding that the user chose. */
  readonly encoding?: string;
}

/** The transport makes a lone surrogate of each byte that is not UTF-8. */
const NOT_UTF_8: Finding = {
  code: 'invalid-encoding',
  message:
    'The answer is not valid UTF-8, so some characters are lost, and show as \ufffd. The server must send UTF-8.',
};

/** The bytes of a larger text in plain UTF-8 are not kept beside it, though only they can be decoded in another way. */
const LARGE_BYTES = 8 << 20;
const HEAD = 1024;
const NAMES = { 'text/html': 'HTML', 'image/svg+xml': 'SVG', 'application/xml': 'XML', 'application/json': 'JSON' };
/** A string or a comment may run past the end of the head. */
const JSON_TOKEN =
  /"(?:[^"\\]|\\[^]?)*(?:"|$)|\/\/.*|\/\*[^]*?(?:\*\/|$)|-?\d[\d.eE+-]*|true|false|null|NaN|-?Infinity|[\s{}[\]:,]/g;

function startsLikeJson(text: string): boolean {
  const head = text.length > HEAD ? text.slice(0, HEAD).replace(/[\w/-]{1,9}$/, '') : text;
  return head.replace(JSON_TOKEN, '') === '';
}

function contradicts(type: string, text: string): boolean {
  if (isBinaryType(type)) return true;
  const known = textTypeOf(type);
  // Something else in place of data is nearly always an error or a sign-in page.
  const announced = announcedTextType(text);
  const head = text.slice(0, HEAD);
  switch (known?.format) {
    case 'json':
    case 'notebook':
      return !startsLikeJson(text);
    case 'table':
      return announced !== undefined;
    case 'xml':
      return !/^\s*(?:<(?!!doctype html>)|$)/i.test(head);
    case 'svg':
      return announced === 'text/html' || !/^\s*(?:<|$)/.test(head);
    case 'markdown':
    case 'directory':
      return announced === 'text/html' || (known.format === 'markdown' && announced === 'application/json');
    default:
      // Templates in code do start like a web page.
      return known?.language === 'yaml' && announced === 'text/html';
  }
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
  // Without a type, a file's name is its claim. In the text field, a server may mean to give a document's words.
  const named =
    (isBlob || announced ? documentTypeOfName(name) : undefined) ??
    (announced === 'text/html' ? byName?.mimeType : undefined);
  const claimed = type ?? named;
  if (claimed !== undefined && contradicts(claimed, text)) {
    const otherText = isBinaryType(claimed) ? 'text' : 'text of another kind';
    const actual = announced ? NAMES[announced] : otherText;
    const message = `${type ? stated : 'Named'} as ${claimed}, but the bytes are ${text ? actual : 'missing'}. Shown as source.`;
    const code = byName?.format === 'code' ? byName : undefined;
    const known = announced ? textTypeOf(announced) : code;
    return { ...shownAs(known?.mimeType ?? 'text/plain', known, [{ code: 'mime-mismatch', message }]), format: 'code' };
  }
  const fitsName = byName && !contradicts(byName.mimeType, text) ? byName : undefined;
  if (type === undefined) {
    const known = fitsName ?? (announced && textTypeOf(announced));
    return shownAs(known?.mimeType ?? 'text/plain', known);
  }
  const byType = type === 'text/plain' ? undefined : textTypeOf(type);
  // A notebook is JSON, and most servers call it no more than that.
  const isNotebook = byType?.format === 'json' && fitsName?.format === 'notebook';
  return shownAs(type, isNotebook ? fitsName : (byType ?? fitsName));
}

function invalid(uri: string, message: string): ContentItem {
  const findings: Finding[] = [{ code: 'invalid-encoding', message }];
  return {
    uri,
    kind: 'invalid',
    mimeType: UNKNOWN_TYPE,
    size: 0,
    bytes: new Uint8Array(),
    findings,
    changes: [],
  };
}

async function judge(raw: UncheckedItem, uri: string, claim: Claim, charset: string | undefined): Promise<ContentItem> {
  // Some servers fill the field that they do not use with an empty string.
  if (raw.text !== undefined && (raw.text !== '' || !raw.blob)) {
    const text = raw.text.toWellFormed();
    const verdict = await judgeText(text, claim, false);
    const item = { uri, kind: 'text', text, size: await utf8Length(text), changes: [], ...verdict } as const;
    if (text === raw.text) return raw.readable ? { ...item, readable: raw.readable } : item;
    return { ...item, changes: ['bytes that are not UTF-8 replaced'], findings: [...verdict.findings, NOT_UTF_8] };
  }
  if (raw.blob === undefined && !raw.bytes && claim.type !== 'inode/directory') {
    return invalid(uri, 'This item has neither a text nor a blob.');
  }
  const bytes = raw.bytes
    ? Buffer.from(raw.bytes.buffer, raw.bytes.byteOffset, raw.bytes.length)
    : await decodeBase64(raw.blob ?? '');
  if (!bytes) {
    const hint = raw.blob?.startsWith('data:') ? ' The server should send it without the "data:" prefix.' : '';
    return invalid(uri, `The blob of this item is not valid base64.${hint}`);
  }
  const encoding = encodingOf(bytes, raw.encoding, charset);
  const isChosen = raw.encoding !== undefined;
  const mayBeText = !startsLikeDocument(bytes);
  const exact = mayBeText ? decodeText(bytes, encoding, false) : undefined;
  const text = exact ?? (mayBeText && isChosen ? decodeText(bytes, encoding, true) : undefined);
  const sent = { uri, bytes, size: bytes.length };
  if (text === undefined) {
    return { ...sent, changes: [], encoding: raw.encoding, ...(await judgeBytes(bytes, claim, encoding)) };
  }
  const replaced = exact === undefined ? ' with invalid bytes replaced' : '';
  const changes = isChosen ? [`decoded as ${encoding}${replaced}`] : [];
  const isRedundant = !isChosen && bytes.length > LARGE_BYTES && encoding === 'utf-8' && bytes[0] !== 0xef;
  const kept = isRedundant ? { uri, size: bytes.length } : { ...sent, decodedAs: encoding };
  return { ...kept, kind: 'text', text, changes, ...(await judgeText(text, claim, true)) };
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
export async function checkItem(
  raw: UncheckedItem,
  asked: string,
  entry: ResourceEntry | undefined,
): Promise<ContentItem> {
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
    name: listing && hasKnownExtension(listing.name) ? listing.name : lastSegment(uri),
  };
  const item = await judge(raw, uri, claim, returned?.charset ?? listed?.charset);

  const findings = [...(raw.findings ?? []), ...item.findings];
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
  return { ...item, listedName: listing?.name, annotations, findings };
}
