import * as z from 'zod';
import { inSlices } from '../../core/async/slices';
import type { Page, Suggestions } from '../../core/model/connection';
import { maskText } from '../../core/secrets/mask';
import type { ResourceEntry, TemplateEntry } from '../../core/model/resource';
import { lastSegment } from '../../core/model/uri-text';
import { annotations, excerpt, hint, icons, label, parseResult, sifted, ttlMs } from './schemas';

const SPACE = 0x20;
const TEXT_FIELDS = new Set(['uri', 'name', 'title', 'description', 'mimeType']);

const listed = { name: label, title: label, description: label, mimeType: label, annotations, icons };
const resourceFields = new Map(
  Object.entries({ uri: hint(z.string().min(1)), size: hint(z.int().min(0)), ...listed }).map(([name, schema]) => [
    name,
    z.compile<z.ZodType>(schema),
  ]),
);
const template = z.object({ uriTemplate: z.string().min(1), ...listed });
const identity = z.object({ name: label, title: label }).catch({});

// Go servers write an empty list as null.
const entries = z.custom<unknown[]>(Array.isArray).nullable();
const paging = { nextCursor: z.union([z.string(), z.number().transform(String)]).nullish(), ttlMs };
const resourcePage = z.object({ resources: entries, ...paging });
const templatePage = z.object({ resourceTemplates: entries.default(null), ...paging });

const completion = z.object({
  completion: z.object({
    values: sifted(z.union([z.string(), z.number().transform(String)])).catch([]),
    total: hint(z.number()),
    hasMore: hint(z.boolean()),
  }),
});

export async function parseResourcePage(result: unknown): Promise<Page<ResourceEntry>> {
  const page = parseResult(resourcePage, result);
  return toPage(page, page.resources, 'uri', mendResource);
}

export async function parseTemplatePage(result: unknown): Promise<Page<TemplateEntry>> {
  const page = parseResult(templatePage, result);
  return toPage(page, page.resourceTemplates, 'uriTemplate', (value) => {
    const entry = template.safeParse(value).data;
    return entry && { ...entry, name: entry.name ?? entry.title ?? maskText(entry.uriTemplate) };
  });
}

export function parseSuggestions(result: unknown): Suggestions {
  const { values, total = 0, hasMore } = parseResult(completion, result).completion;
  return { values, hasMore: hasMore ?? total > values.length };
}

async function toPage<Entry>(
  page: { nextCursor?: string | null; ttlMs?: number },
  values: readonly unknown[] | null,
  addressField: string,
  parse: (value: unknown) => Entry | undefined,
): Promise<Page<Entry>> {
  const kept: Entry[] = [];
  const rejected: string[] = [];
  await inSlices(0, values?.length ?? 0, (index) => {
    const value = values?.[index];
    const entry = parse(value);
    if (entry) kept.push(entry);
    else rejected.push(`${describe(value, index)} was left out: it has no valid "${addressField}".`);
  });
  return { entries: kept, rejected, nextCursor: page.nextCursor ?? undefined, ttlMs: page.ttlMs };
}

/**
 * Mends an entry where it lies, field by field, because a list may hold a million. Parsing each as a whole object
 * takes several times as long as reading its JSON did.
 */
function mendResource(value: unknown): ResourceEntry | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const fields = value as Record<string, unknown>;
  for (const name in fields) {
    const field = fields[name];
    const isSoundText = typeof field === 'string' && field.charCodeAt(0) > SPACE && TEXT_FIELDS.has(name);
    if (!isSoundText) fields[name] = field === null ? undefined : resourceFields.get(name)?.parse(field);
  }
  const entry = fields as { -readonly [Name in keyof ResourceEntry]?: ResourceEntry[Name] };
  if (entry.uri === undefined) return undefined;
  entry.name ??= entry.title ?? lastSegment(entry.uri);
  return entry as ResourceEntry;
}

function describe(value: unknown, index: number): string {
  const { title, name = title } = identity.parse(value);
  return name ? `The entry "${excerpt(name, 80)}"` : `Entry ${index + 1} of a page`;
}
