/** A text's first byte tells its byte order mark apart: neither JSON, TOML nor an env file starts with these. */
const ENCODING_BY_MARK: Readonly<Record<number, string>> = { 0xef: 'utf-8', 0xff: 'utf-16le', 0xfe: 'utf-16be' };

function markedEncoding([first = 0]: Uint8Array): string | undefined {
  return ENCODING_BY_MARK[first];
}

/** UTF-8, or the UTF-16 that a byte order mark announces. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(markedEncoding(bytes)).decode(bytes);
}

export function encodeLike(original: Uint8Array, text: string): Uint8Array {
  const encoding = markedEncoding(original);
  if (!encoding) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
