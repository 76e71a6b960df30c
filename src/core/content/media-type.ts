import { MIMEType } from 'node:util';
import type { BytesItem } from './item';

export interface MediaType {
  /** Lower case, without parameters, and under its usual name. */
  readonly essence: string;
  readonly charset: string | undefined;
}

const UNKNOWN = /^(?:(?:application|binary)\/(?:octet-stream|unknown|binary)|.*\*.*)$/;

const ALIASES: Readonly<Record<string, string>> = {
  'image/jpg': 'image/jpeg',
  'image/pjpeg': 'image/jpeg',
  'image/x-png': 'image/png',
  'image/apng': 'image/png',
  'image/x-bmp': 'image/bmp',
  'image/x-ms-bmp': 'image/bmp',
  'image/ico': 'image/x-icon',
  'image/vnd.microsoft.icon': 'image/x-icon',
  'image/svg': 'image/svg+xml',
  'audio/mp3': 'audio/mpeg',
  'audio/x-mp3': 'audio/mpeg',
  'audio/x-mpeg': 'audio/mpeg',
  'audio/wave': 'audio/wav',
  'audio/x-wav': 'audio/wav',
  'audio/vnd.wave': 'audio/wav',
  'audio/x-flac': 'audio/flac',
  'audio/x-aac': 'audio/aac',
  'audio/m4a': 'audio/mp4',
  'audio/x-m4a': 'audio/mp4',
  'audio/opus': 'audio/ogg',
  'application/ogg': 'audio/ogg',
  'video/x-m4v': 'video/mp4',
  'application/x-pdf': 'application/pdf',
  'application/x-gzip': 'application/gzip',
  'application/x-zip-compressed': 'application/zip',
  'text/json': 'application/json',
  'text/xml': 'application/xml',
  'text/x-markdown': 'text/markdown',
  'text/md': 'text/markdown',
  'application/markdown': 'text/markdown',
  'application/csv': 'text/csv',
  'text/x-csv': 'text/csv',
  'text/tsv': 'text/tab-separated-values',
  'text/directory': 'inode/directory',
  'application/x-directory': 'inode/directory',
};

/** The allowlist: nothing else is handed to a decoder. */
const RENDERED = new Set([
  ...['png', 'jpeg', 'gif', 'webp', 'avif', 'bmp', 'x-icon'].map((subtype) => `image/${subtype}`),
  ...['mpeg', 'wav', 'ogg', 'flac', 'aac', 'mp4', 'webm'].map((subtype) => `audio/${subtype}`),
  ...['mp4', 'webm', 'ogg'].map((subtype) => `video/${subtype}`),
  'application/pdf',
]);

const BINARY =
  /^(?:(?:image|audio|video|font)\/|application\/(?:pdf|zip|gzip|wasm|x-tar|vnd\.openxmlformats.*|.*\+zip)$)/;
const TEXT_IN_BINARY_FAMILY = /\+xml$|mpegurl$|x-portable-|x-x(?:pix|bit)map$/;

/** Undefined where the server does not know the type, or what it wrote is none. */
export function parseMediaType(declared: string | undefined): MediaType | undefined {
  try {
    const { essence, params } = new MIMEType(declared ?? '');
    if (UNKNOWN.test(essence) || essence.length > 255) return undefined;
    return { essence: ALIASES[essence] ?? essence, charset: params.get('charset') ?? undefined };
  } catch {
    return undefined;
  }
}

export function renderedKind(essence: string): BytesItem['kind'] | undefined {
  if (!RENDERED.has(essence)) return undefined;
  return essence === 'application/pdf' ? 'pdf' : (essence.slice(0, 5) as 'image' | 'audio' | 'video');
}

/** Whether no content of this type is text. An unfamiliar type may be either. */
export function isBinaryType(essence: string): boolean {
  return BINARY.test(essence) && !TEXT_IN_BINARY_FAMILY.test(essence);
}

/** Sound and film share their containers, and the first bytes do not tell which one is inside. */
export function isSameContainer(a: string, b: string): boolean {
  const container = (essence: string): string => essence.replace(/^(?:audio|video)\/(mp4|webm|ogg)$/, '$1');
  return container(a) === container(b);
}
