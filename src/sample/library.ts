import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import * as path from 'node:path';
import type { ReadResourceResult, Resource } from '@modelcontextprotocol/server';

const TEXT_TYPES: Readonly<Record<string, string>> = {
  '.csv': 'text/csv',
  '.md': 'text/markdown',
  '.sql': 'application/sql',
  '.yaml': 'application/yaml',
};
const BINARY_TYPES: Readonly<Record<string, string>> = { '.png': 'image/png' };

const DESCRIPTIONS: Readonly<Record<string, string>> = {
  'file:///welcome.md': 'Start here: what this server holds, and what to try.',
  'file:///data/orders.csv': 'A day of orders.',
  'file:///data/schema.sql': 'The tables of the shop.',
  'file:///guides/architecture.png': 'How an order travels between the services.',
  'file:///guides/orders-api.yaml': 'The OpenAPI description of the orders API.',
  'file:///runbooks/deploy.md': 'How to release, watch and roll back the shop.',
  'file:///runbooks/payment-outage.md': 'A review of the payment timeouts on Thursday.',
  'file:///skills/incident-summary/SKILL.md': 'An agent skill that writes a summary of an incident.',
};

const LOCAL_FILE_URI = /^file:\/\/(?:localhost)?\/([^?#]+)$/i;
/** Separators, drive letters and streams, NUL and other controls, and the endings that Windows strips (`..` too). */
const UNSAFE_NAME = /[/\\:\p{Cc}]|[. ]$|^$/u;
/** Windows opens a device for these names in any folder and with any extension. */
const DEVICE_NAME = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;

/** The URI of a file, relative to the served folder so that it tells nothing about the machine. */
function fileUri(relativePath: string): string {
  return `file:///${relativePath.split(path.sep).map(encodeURIComponent).join('/')}`;
}

/** The real path of the regular file under `root` that `uri` names. Every refusal looks alike, and so reveals nothing. */
export async function confine(root: string, uri: string): Promise<string | undefined> {
  try {
    const names = LOCAL_FILE_URI.exec(uri)?.[1]?.split('/').map(decodeURIComponent);
    if (!names || names.some((name) => UNSAFE_NAME.test(name) || DEVICE_NAME.test(name))) return undefined;

    const realRoot = await realpath(root);
    const file = await realpath(path.join(realRoot, ...names));
    return file.startsWith(realRoot + path.sep) && (await stat(file)).isFile() ? file : undefined;
  } catch {
    // A broken escape, a missing file or a loop of links.
    return undefined;
  }
}

function mimeTypeOf(file: string): string {
  const extension = path.extname(file);
  return TEXT_TYPES[extension] ?? BINARY_TYPES[extension] ?? 'application/octet-stream';
}

export async function listDocuments(root: string): Promise<Resource[]> {
  const resources: Resource[] = [];
  for (const relativePath of (await readdir(root, { recursive: true })).sort()) {
    const uri = fileUri(relativePath);
    const file = await confine(root, uri);
    if (!file) continue;
    const { size } = await stat(file);
    const name = path.basename(relativePath);
    resources.push({ uri, name, description: DESCRIPTIONS[uri], mimeType: mimeTypeOf(file), size });
  }
  return resources;
}

export async function readDocument(root: string, uri: string): Promise<ReadResourceResult | undefined> {
  const file = await confine(root, uri);
  if (!file) return undefined;
  const bytes = await readFile(file);
  const body = path.extname(file) in TEXT_TYPES ? { text: bytes.toString() } : { blob: bytes.toString('base64') };
  return { contents: [{ uri, mimeType: mimeTypeOf(file), ...body }], ttlMs: 300_000, cacheScope: 'public' };
}
