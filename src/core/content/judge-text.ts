import type { Finding } from '../model/finding';
import { base64In } from './decode';
import type { TextItem } from './item';
import { isBinaryType, renderedKind } from './media-type';
import { announcedTextType, signatureType } from './signature';
import { type TextType, textTypeOf, textTypeOfName } from './text-types';

export interface Claim {
  /** The declared type without parameters. Undefined where the server does not know it. */
  readonly type: string | undefined;
  /** Where that type was stated. */
  readonly stated: 'Listed' | 'Returned';
  readonly name: string;
}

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
export async function judgeText(text: string, { type, stated, name }: Claim, isBlob: boolean): Promise<Verdict> {
  if (!isBlob && (await holdsBase64(text, type))) {
    const message = 'The text field holds base64. The server should send these bytes in the blob field.';
    return shownAs('text/plain', undefined, [{ code: 'base64-in-text', message }]);
  }
  const announced = announcedTextType(text);
  const byName = textTypeOfName(name);
  if (type !== undefined && contradicts(type, text)) {
    const actual = announced ? NAMES[announced] : isBinaryType(type) ? 'text' : 'text of another kind';
    const message = `${stated} as ${type}, but the bytes are ${text ? actual : 'missing'}. Shown as source.`;
    const known = announced ? textTypeOf(announced) : byName?.format === 'code' ? byName : undefined;
    return { ...shownAs(known?.mimeType ?? 'text/plain', known, [{ code: 'mime-mismatch', message }]), format: 'code' };
  }
  const fitsName = byName && !contradicts(byName.mimeType, text) ? byName : undefined;
  if (type === undefined) {
    const known = fitsName ?? (announced && textTypeOf(announced));
    return shownAs(known?.mimeType ?? 'text/plain', known);
  }
  return shownAs(type, (type === 'text/plain' ? undefined : textTypeOf(type)) ?? fitsName);
}
