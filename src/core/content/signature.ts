import { parseMediaType } from './media-type';

const HEAD_BYTES = 65_536;

/** The type that the first bytes announce. Ask only about what is not text: "BMW" starts like a bitmap. */
export async function signatureType(bytes: Uint8Array): Promise<string | undefined> {
  const { fileTypeFromBuffer } = await import('file-type/core');
  // An archive is unpacked to tell its kind, so it gets no more than its head. Sound may start with a long cover.
  const isArchive = bytes[0] === 0x1f || (bytes[0] === 0x50 && bytes[1] === 0x4b);
  const found = await fileTypeFromBuffer(isArchive ? bytes.subarray(0, HEAD_BYTES) : bytes).catch(() => undefined);
  return parseMediaType(found?.mime)?.essence;
}

export function isPdf(bytes: Buffer): boolean {
  return /^%PDF-\d/.test(bytes.toString('latin1', 0, 6));
}

/** The type that a text's first characters announce beyond doubt. */
export function announcedTextType(text: string): 'text/html' | 'image/svg+xml' | 'application/xml' | undefined {
  const head = text.slice(0, 1024).trimStart();
  const root = head.replace(/^<\?xml[^>]*>\s*/, '');
  if (/^<(?:!doctype\s+html|html[\s>])/i.test(root)) return 'text/html';
  if (/^<(?:!doctype\s+svg|svg[\s>])/i.test(root)) return 'image/svg+xml';
  return root === head ? undefined : 'application/xml';
}
