import { isRecord } from '../base/fields';
import type { ValidatedContent } from '../content/validated-content';
import type { Connection } from '../base/connection';
import { markdownBlock, markdownText } from '../base/escape';
import type { ListEntry } from '../base/resource';
import { maskedStart } from '../secrets/mask';
import { shortJson } from '../secrets/short-json';
import type { Session } from './session';

const LIMITS = { textLength: 5000, members: 200, length: 200_000 };

/** What a server says of itself, as Markdown. */
export function serverDetails({ server, secrets }: Session, { info, raw }: Connection): string {
  const { reply } = raw.handshake;
  const result = isRecord(reply) && isRecord(reply.result) ? reply.result : {};
  const { capabilities, instructions, ...rest } = result;
  const fact = (name: string, value: string | undefined): string =>
    `- **${name}:** ${value ? markdownText(maskedStart(value, 500, secrets)) : 'not given'}`;
  const json = (value: unknown): string => markdownBlock(shortJson(value, secrets, LIMITS), 'json');
  const blocks = [
    [
      fact('Name', info.name),
      fact('Version', info.version),
      fact('Revision', `MCP ${info.revision}`),
      fact('Configured as', server.summary),
    ].join('\n'),
    '## Capabilities',
    json(capabilities),
    '## Instructions',
    typeof instructions === 'string'
      ? markdownBlock(maskedStart(instructions, LIMITS.length, secrets))
      : 'It gives none.',
    '## The rest of its handshake',
    json(rest),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** The `_meta` of a resource, by where it came. Undefined where it has none. */
export function metaOf(entry: ListEntry | undefined, content: ValidatedContent | undefined): object | undefined {
  const items = content?.itemMeta ?? [];
  const hasItemMeta = items.some((meta) => meta !== undefined && meta !== null);
  const listed = entry?._meta ?? undefined;
  if (listed === undefined && !hasItemMeta) return undefined;
  return {
    ...(listed !== undefined && { 'in the list': listed }),
    ...(hasItemMeta && { 'in the read': items.length === 1 ? items[0] : items }),
  };
}

export function metaJson(meta: object, { secrets }: Session): string {
  return shortJson(meta, secrets, LIMITS);
}
