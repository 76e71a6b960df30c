import type { TextResourceContents } from '@modelcontextprotocol/server';

export const JSON_TYPE = 'application/json';

export function jsonContents(uri: string, value: unknown): TextResourceContents[] {
  return [{ uri, mimeType: JSON_TYPE, text: `${JSON.stringify(value, null, 2)}\n` }];
}
