// Node's own TextDecoder reads Windows-1252 as Latin-1 in some releases, which loses the euro sign.
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { attempt } from '../base/failure';
import { chunksOf, giveWay } from '../base/slices';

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

/** A byte order mark comes first, then the user's choice, the charset and an XML declaration. Nothing is guessed. */
export function encodingOf(bytes: Buffer, chosen: string | undefined, charset: string | undefined): string {
  // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
  const declared = /^<\?xml\s[^>]*?encoding\s*=\s*["'](?!utf-16)([\w.:-]+)/i.exec(
    bytes.toString('latin1', 0, 200),
  )?.[1];
  return getBOMEncoding(bytes) ?? chosen ?? charset ?? declared ?? 'utf-8';
}

export function looksLikeText(text: string): boolean {
  const sample = text.slice(0, SAMPLE);
  return !sample.includes('\0') && (sample.match(CONTROL)?.length ?? 0) <= sample.length / 10;
}

/** Undefined where the bytes are not text in that encoding. `replacesInvalid` puts U+FFFD for the bytes that it lacks. */
export function decodeText(bytes: Buffer, encoding: string, replacesInvalid: boolean): string | undefined {
  const text = attempt(() => new TextDecoder(encoding, { fatal: !replacesInvalid }).decode(bytes));
  return text !== undefined && looksLikeText(text) ? text : undefined;
}

export async function utf8Length(text: string): Promise<number> {
  let length = 0;
  for (const chunk of chunksOf(text)) {
    if (length > 0) await giveWay();
    length += Buffer.byteLength(chunk);
  }
  return length;
}

/** As UTF-8 that another thread can read in place. Posting the text itself would copy it without a pause. */
export async function inSharedMemory(text: string): Promise<SharedArrayBuffer> {
  const memory = new SharedArrayBuffer(await utf8Length(text));
  let length = 0;
  for (const chunk of chunksOf(text)) {
    length += Buffer.from(memory).write(chunk, length);
    await giveWay();
  }
  return memory;
}
