import { readdir, readFile, stat } from 'node:fs/promises';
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

/**
 * The regular files under `root`, by URIs that tell nothing about the machine. Only these are served, so no path is
 * ever made of a client's text, and neither `..` nor a link can lead out of the folder.
 */
async function filesIn(root: string): Promise<Map<string, string>> {
  const entries = await readdir(root, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => path.join(parentPath, name));
  const stepsOf = (file: string): string[] => path.relative(root, file).split(path.sep).map(encodeURIComponent);
  return new Map(files.sort().map((file) => [`file:///${stepsOf(file).join('/')}`, file]));
}

function mimeTypeOf(file: string): string {
  const extension = path.extname(file);
  return TEXT_TYPES[extension] ?? BINARY_TYPES[extension] ?? 'application/octet-stream';
}

export async function listDocuments(root: string): Promise<Resource[]> {
  const resources: Resource[] = [];
  for (const [uri, file] of await filesIn(root)) {
    const { size } = await stat(file);
    resources.push({
      uri,
      name: path.basename(file),
      description: DESCRIPTIONS[uri],
      mimeType: mimeTypeOf(file),
      size,
    });
  }
  return resources;
}

export async function readDocument(root: string, uri: string): Promise<ReadResourceResult | undefined> {
  const file = (await filesIn(root)).get(uri);
  if (!file) return undefined;
  const bytes = await readFile(file);
  const body = path.extname(file) in TEXT_TYPES ? { text: bytes.toString() } : { blob: bytes.toString('base64') };
  return { contents: [{ uri, mimeType: mimeTypeOf(file), ...body }], ttlMs: 300_000, cacheScope: 'public' };
}
