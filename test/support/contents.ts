import { ValidatedContent } from '../../src/content/validated-content';
import type { RawItem, ResourceEntry } from '../../src/base/resource';
import type { ConfiguredServer } from '../../src/base/configured-server';

export const SEED = { seed: 20260728, numRuns: 300 };
/** Made up, and in pieces so that no scanner takes this file for a leak. */
export const TOKEN = ['ghp', 'Zq81mKx0Lw7R'.repeat(3)].join('_');

export function configured(name: string, more: Partial<ConfiguredServer> = {}): ConfiguredServer {
  const key = `user/${name}`;
  return { key, id: `${key}#1`, name, scope: 'user', source: 'User', locations: [], summary: '', ...more };
}

export function blob(bytes: string | Uint8Array | number[], mimeType?: string): RawItem {
  return { blob: Buffer.from(bytes as Uint8Array).toString('base64'), mimeType };
}

export function validated(items: RawItem | RawItem[], uri = 'doc://a/b', listed?: Partial<ResourceEntry>) {
  const entry = listed && { uri, name: 'b', ...listed };
  return ValidatedContent.from([items].flat(), { ref: { server: 'user/wiki', uri }, entry, readAt: 0, way: 'read' });
}

/** What stands between the labels of each item, with a line end. */
export function bodiesIn(text: string): string[] {
  const frame = /\[MCP resource (\w{6}): .*\n([^]*?)^\[end of MCP resource \1\]/gm;
  return Array.from(text.matchAll(frame), ([, , body]) => body);
}
