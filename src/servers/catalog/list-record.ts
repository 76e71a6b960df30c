import * as z from 'zod';
import { parseJson } from '../../base/exact-json';
import { giveWay } from '../../base/slices';
import { addressOf, type ListEntry, type ResourceEntry, type TemplateEntry } from '../../base/resource';
import { formatAge } from '../../base/wording';
import { maskText, maskUri } from '../../secrets/mask';

export const LIST_RECORD_VERSION = 1;
/** Few enough that writing or parsing one line holds up nothing. */
const ENTRIES_PER_LINE = 500;
const LONGEST = { address: 4000, text: 1000 };

/** What a server listed when it last ran. It is shown and searched, and decides nothing about what a model gets. */
export interface RememberedList {
  readonly at: number;
  /** False where the list was partial, or entries were left out. */
  readonly isComplete: boolean;
  readonly resources: readonly ResourceEntry[];
  readonly templates: readonly TemplateEntry[];
}

/** `listed 5 minutes ago` */
export function ageOf({ at, isComplete }: RememberedList): string {
  return `${isComplete ? '' : 'partly '}listed ${formatAge(at)}`;
}

const listed = {
  name: z.string(),
  title: z.string().optional(),
  description: z.string().optional(),
  mimeType: z.string().optional(),
  annotations: z
    .object({
      audience: z.array(z.enum(['user', 'assistant'])).optional(),
      priority: z.number().optional(),
      lastModified: z.number().optional(),
    })
    .optional(),
};
const header = z.object({
  version: z.literal(LIST_RECORD_VERSION),
  owner: z.string(),
  at: z.number(),
  isComplete: z.boolean(),
  /** How many lines follow. Release 0.2.0 did not say. */
  blocks: z.number().optional(),
});
const block = z.object({
  resources: z.array(z.object({ ...listed, uri: z.string(), size: z.number().optional() })).default([]),
  templates: z.array(z.object({ ...listed, uriTemplate: z.string(), isUnmarked: z.boolean().optional() })).default([]),
});

/** Without icons and `_meta`, which can hold anything. All addresses are scanned for secrets at once, and singly only after a hit. */
function keptOf(entries: readonly ListEntry[], secrets: readonly string[]): ListEntry[] {
  const fitting = entries.filter((entry) => addressOf(entry).length <= LONGEST.address);
  const pooled = fitting.map(addressOf).join('\n');
  const isClean = maskText(pooled, secrets) === pooled;
  const shown = (text: string): string => text.slice(0, LONGEST.text);
  return fitting.flatMap((entry) => {
    const address = addressOf(entry);
    if (maskUri(address) !== address || (!isClean && maskText(address, secrets) !== address)) return [];
    const { name, title, description, mimeType, annotations } = entry;
    return {
      ...('uri' in entry ? { uri: address, size: entry.size } : { uriTemplate: address, isUnmarked: entry.isUnmarked }),
      name: shown(name),
      title: title && shown(title),
      description: description && shown(description),
      mimeType: mimeType?.slice(0, LONGEST.text),
      annotations,
    };
  });
}

interface Keeping {
  readonly owner: string;
  readonly secrets: readonly string[];
  readonly mostBytes: number;
}

/** A header, and then blocks of entries, as lines of JSON. Entries whose URIs hold credentials are left out. */
export async function linesOfList(list: RememberedList, { owner, secrets, mostBytes }: Keeping): Promise<string[]> {
  const lines: string[] = [];
  let { isComplete } = list;
  let bytes = 0;
  for (const kind of ['templates', 'resources'] as const) {
    for (let from = 0; from < list[kind].length && bytes <= mostBytes; from += ENTRIES_PER_LINE) {
      const entries = list[kind].slice(from, from + ENTRIES_PER_LINE);
      const kept = keptOf(entries, secrets);
      const line = `${JSON.stringify({ [kind]: kept })}\n`;
      bytes += Buffer.byteLength(line);
      if (bytes <= mostBytes) lines.push(line);
      if (bytes > mostBytes || kept.length < entries.length) isComplete = false;
      await giveWay();
    }
  }
  const first = { version: LIST_RECORD_VERSION, owner, at: list.at, isComplete, blocks: lines.length };
  return [`${JSON.stringify(first)}\n`, ...lines];
}

/** Undefined where it is another owner's, or a later release's. Fails where the lines are broken. */
export async function listOfLines(
  [first = '', ...lines]: string[],
  owner: string,
): Promise<RememberedList | undefined> {
  const stated = header.safeParse(parseJson(first)).data;
  if (stated?.owner !== owner) return undefined;
  const resources: ResourceEntry[] = [];
  const templates: TemplateEntry[] = [];
  for (const line of lines) {
    const parsed = block.parse(JSON.parse(line));
    resources.push(...parsed.resources);
    templates.push(...parsed.templates);
    await giveWay();
  }
  const { at, isComplete, blocks = lines.length } = stated;
  return { at, isComplete: isComplete && blocks === lines.length, resources, templates };
}
