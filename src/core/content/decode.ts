// Node's own TextDecoder reads Windows-1252 as Latin-1 in some releases, which loses the euro sign.
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { chunksOf, giveWay } from '../async/slices';

const SAMPLE = 8192;
// eslint-disable-next-line no-control-regex
const CONTROL = /[\x01-\x06\x0e-\x1a\x1c-\x1f]/g;

/** Either alphabet, with or without white space and padding. Undefined for anything else, which Node would skip. */
export async function decodeBase64(encoded: string): Promise<Buffer | undefined> {
  const bytes = Buffer.allocUnsafeSlow(Math.ceil(encoded.length * 0.75));
  const padding = encoded.indexOf('=');
  if (padding >= 0 && /[^=\s]/.test(encoded.slice(padding))) return undefined;
  let length = 0;
  let carried = '';
  for (const chunk of chunksOf(padding < 0 ? encoded : encoded.slice(0, padding))) {
    const symbols = carried + chunk.replace(/[\t\n\r ]+/g, '');
    if (/[^\w+/-]/.test(symbols)) return undefined;
    const whole = symbols.length - (symbols.length % 4);
    length += bytes.write(symbols.slice(0, whole), length, 'base64');
    carried = symbols.slice(whole);
    await giveWay();
  }
  return carried.length === 1 ? undefined : bytes.subarray(0, length + bytes.write(carried, length, 'base64'));
}

/** The base64 in a text that holds nothing else, judged by its start. */
export function base64In(text: string): string | undefined {
  const encoded = text.slice(/^\s*(?:data:[^,]{0,200};base64,)?/.exec(text)?.[0].length);
  return /^[\w+/-]{16}[\w+/\r\n-]*={0,2}\s*$/.test(encoded.slice(0, SAMPLE)) ? encoded : undefined;
}

export function encodingOf(bytes: Buffer, charset: string | undefined): string {
  return getBOMEncoding(bytes) ?? charset ?? 'utf-8';
}

/** Undefined where the bytes are not text in that encoding. */
export function decodeText(bytes: Buffer, encoding: string): string | undefined {
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    const sample = text.slice(0, SAMPLE);
    const controls = sample.match(CONTROL)?.length ?? 0;
    return sample.includes('\0') || controls > sample.length / 10 ? undefined : text;
  } catch {
    // Bytes that the encoding does not have, or a label that names none. The caller makes a finding of it.
    return undefined;
  }
}

export async function utf8Length(text: string): Promise<number> {
  let length = 0;
  for (const chunk of chunksOf(text)) {
    length += Buffer.byteLength(chunk);
    await giveWay();
  }
  return length;
}
