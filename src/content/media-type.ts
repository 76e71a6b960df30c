import { MIMEType } from 'node:util';
import { attempt } from '../base/failure';
import { DOCUMENT_FORMATS } from './document-formats';
import type { BytesItem, TextFormat } from './item';

interface MediaType {
  /** Lower case, without parameters, and under its usual name. */
  readonly essence: string;
  readonly charset: string | undefined;
}

export const UNKNOWN_TYPE = 'application/octet-stream';
const SAYS_NOTHING = /^(?:(?:application|binary)\/(?:octet-stream|unknown|binary)|.*\*.*)$/;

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
  'text/prs.fallenstein.rst': 'text/x-rst',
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

export const GZIP = 'application/gzip';

/** The binary types that have a text form, by their usual extensions. */
export const DOCUMENT_TYPES: ReadonlyMap<string, string> = new Map([
  ['gz', GZIP],
  ...Object.values(DOCUMENT_FORMATS).flatMap(({ types }) => Object.entries<string>(types)),
]);

export function isDocumentType(essence: string): boolean {
  return [...DOCUMENT_TYPES.values()].includes(essence);
}

const BINARY =
  /^(?:(?:image|audio|video|font)\/|application\/(?:pdf|zip|gzip|wasm|x-tar|vnd\.openxmlformats.*|.*\+zip)$)/;
const TEXT_IN_BINARY_FAMILY = /\+xml$|mpegurl$|x-portable-|x-x(?:pix|bit)map$/;

/** Undefined where the server does not know the type, or what it wrote is none. */
export function parseMediaType(declared: string | undefined): MediaType | undefined {
  const type = declared && attempt(() => new MIMEType(declared));
  if (!type || SAYS_NOTHING.test(type.essence) || type.essence.length > 255) return undefined;
  return { essence: ALIASES[type.essence] ?? type.essence, charset: type.params.get('charset') ?? undefined };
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

export interface TextType {
  readonly mimeType: string;
  /** The usual one first. */
  readonly extensions: readonly string[];
  readonly format: TextFormat;
  /** As highlight.js names it. */
  readonly language: string | undefined;
}

type TextTypeSpec = [mimeType: string, extensions: string, language?: string, format?: TextFormat];

const SPECS: readonly TextTypeSpec[] = [
  ['text/plain', 'txt log text'],
  ['text/markdown', 'md markdown mdx', 'markdown', 'markdown'],
  ['application/json', 'json jsonc geojson', 'json', 'json'],
  ['application/json5', 'json5', 'json'],
  ['application/x-ipynb+json', 'ipynb', 'json', 'notebook'],
  ['application/x-ndjson', 'jsonl ndjson jsonlines', 'json', 'json'],
  ['application/xml', 'xml xsd xsl rss atom plist', 'xml', 'xml'],
  ['image/svg+xml', 'svg', 'xml', 'svg'],
  ['text/html', 'html htm xhtml', 'html'],
  ['text/x-vue', 'vue', 'xml'],
  ['text/asciidoc', 'adoc asciidoc', 'asciidoc'],
  ['text/x-rst', 'rst restructuredtext', 'rst'],
  ['text/csv', 'csv', undefined, 'table'],
  ['text/tab-separated-values', 'tsv', undefined, 'table'],
  ['application/yaml', 'yaml yml', 'yaml'],
  ['application/toml', 'toml', 'ini'],
  ['text/x-ini', 'ini cfg conf properties env', 'ini'],
  ['text/css', 'css', 'css'],
  ['text/x-scss', 'scss', 'scss'],
  ['text/x-less', 'less', 'less'],
  ['text/javascript', 'js mjs cjs jsx ecmascript', 'javascript'],
  ['text/typescript', 'ts mts cts tsx', 'typescript'],
  ['text/x-python', 'py pyi', 'python'],
  ['application/sql', 'sql ddl', 'sql'],
  ['application/graphql', 'graphql gql', 'graphql'],
  ['text/x-shellscript', 'sh bash zsh shell', 'bash'],
  ['text/x-powershell', 'ps1', 'powershell'],
  ['text/x-c', 'c h csrc', 'c'],
  ['text/x-c++', 'cpp cc cxx hpp', 'cpp'],
  ['text/x-csharp', 'cs', 'csharp'],
  ['text/x-java', 'java java-source', 'java'],
  ['text/x-kotlin', 'kt kts', 'kotlin'],
  ['text/x-go', 'go golang', 'go'],
  ['text/x-rust', 'rs', 'rust'],
  ['text/x-ruby', 'rb', 'ruby'],
  ['text/x-php', 'php httpd-php', 'php'],
  ['text/x-swift', 'swift', 'swift'],
  ['text/x-lua', 'lua', 'lua'],
  ['text/x-perl', 'pl', 'perl'],
  ['text/x-r', 'r', 'r'],
  ['text/x-diff', 'diff patch', 'diff'],
  ['text/x-protobuf', 'proto', 'protobuf'],
  ['text/x-makefile', 'mk makefile', 'makefile'],
  ['text/x-dockerfile', 'dockerfile', 'dockerfile'],
  ['inode/directory', '', undefined, 'directory'],
];

const TYPES = SPECS.map(([mimeType, extensions, language, format = 'code']): TextType => ({
  mimeType,
  extensions: extensions.split(' ').filter(Boolean),
  language,
  format,
}));
const subtypeOf = (essence: string): string => essence.replace(/^.*\/(?:x-)?/, '');
const BY_EXTENSION = new Map(TYPES.flatMap((type) => type.extensions.map((extension) => [extension, type] as const)));
const BY_SUBTYPE = new Map(TYPES.map((type) => [subtypeOf(type.mimeType), type]));

/** `text/x-yaml`, `application/yml` and `application/openapi+yaml` are all YAML. */
export function textTypeOf(essence: string): TextType | undefined {
  const subtype = subtypeOf(essence);
  const bare = subtype.replace(/\+.*/, '');
  if (bare === 'xhtml' || bare === 'html') return BY_SUBTYPE.get('html');
  return BY_SUBTYPE.get(subtype) ?? BY_SUBTYPE.get(subtype.replace(/.*\+/, '')) ?? BY_EXTENSION.get(subtype);
}

/** By the extension, or by the whole name for the likes of `Dockerfile`. */
export function textTypeOfName(name: string): TextType | undefined {
  const extension = /\.([^.]+)$|^(makefile|dockerfile)$/.exec(name.toLowerCase());
  return BY_EXTENSION.get(extension?.[1] ?? extension?.[2] ?? '');
}

export function documentTypeOfName(name: string): string | undefined {
  return DOCUMENT_TYPES.get(/\.(\w+)$/.exec(name.toLowerCase())?.[1] ?? '');
}

export function hasKnownExtension(name: string): boolean {
  return (textTypeOfName(name) ?? documentTypeOfName(name)) !== undefined;
}

const HEAD_BYTES = 65_536;

/** The type that the first bytes announce. Ask only about what is not text: "BMW" starts like a bitmap. */
export async function signatureType(bytes: Uint8Array): Promise<string | undefined> {
  const { fileTypeFromBuffer } = await import('file-type/core');
  // An archive is unpacked to tell its kind, so it gets no more than its head. Sound may start with a long cover.
  const isArchive = bytes[0] === 0x1f || (bytes[0] === 0x50 && bytes[1] === 0x4b);
  // It throws at a header that is cut off, which announces no type.
  const found = await fileTypeFromBuffer(isArchive ? bytes.subarray(0, HEAD_BYTES) : bytes).catch(() => undefined);
  return parseMediaType(found?.mime)?.essence;
}

/** PDF, gzip and zip: their bytes can pass for text in some encodings. */
export function startsLikeDocument(bytes: Buffer): boolean {
  return /^(?:%PDF-\d|\x1f\x8b\x08|PK\x03\x04)/.test(bytes.toString('latin1', 0, 6)); // eslint-disable-line no-control-regex
}

/** The type that a text's first characters announce beyond doubt. */
export function announcedTextType(
  text: string,
): 'text/html' | 'image/svg+xml' | 'application/xml' | 'application/json' | undefined {
  const head = text.slice(0, 1024).trimStart();
  if (/^(?:\[\s*)?\{\s*"[^"\n]*"\s*:/.test(head) && /[}\]]\s*$/.test(text.slice(-64))) return 'application/json';
  const root = head.replace(/^<\?xml[^>]*>\s*/, '');
  if (/^<(?:!doctype\s+html|html[\s>])/i.test(root)) return 'text/html';
  if (/^<(?:!doctype\s+svg|svg[\s>])/i.test(root)) return 'image/svg+xml';
  return root === head ? undefined : 'application/xml';
}
