import * as z from 'zod';
import type { Page, Suggestions } from '../../core/model/connection';
import { maskText } from '../../core/model/mask';
import type { ResourceEntry, TemplateEntry } from '../../core/model/resource';
import { lastSegment } from '../../core/model/uri-text';
import { annotations, hint, icons, label, sifted, ttlMs } from './hints';
import { excerpt, parseResult } from './results';

const SPACE = 0x20;
const TEXT_FIELDS = new Set(['uri', 'name', 'title', 'description', 'mimeType']);

const listed = { name: label, title: label, description: label, mimeType: label, annotations, icons };
const resource = z.object({ uri: z.string().min(1), size: hint(z.int().min(0)), ...listed });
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

export function parseResourcePage(result: unknown): Page<ResourceEntry> {
  const page = parseResult(resourcePage, result);
  return toPage(page, page.resources, 'uri', (value) => {
    if (isPlainResource(value)) return value;
    const entry = resource.safeParse(value).data;
    return entry && { ...entry, name: entry.name ?? entry.title ?? lastSegment(entry.uri) };
  });
}

export function parseTemplatePage(result: unknown): Page<TemplateEntry> {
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

function toPage<Entry>(
  page: { nextCursor?: string | null; ttlMs?: number },
  values: readonly unknown[] | null,
  addressField: string,
  parse: (value: unknown) => Entry | undefined,
): Page<Entry> {
  const kept: Entry[] = [];
  const rejected: string[] = [];
  values?.forEach((value, index) => {
    const entry = parse(value);
    if (entry) kept.push(entry);
    else rejected.push(`${describe(value, index)} was left out: it has no valid "${addressField}".`);
  });
  return { entries: kept, rejected, nextCursor: page.nextCursor ?? undefined, ttlMs: page.ttlMs };
}

/** Most entries need no mending. Taking those as they are halves the time that a long list takes. */
function isPlainResource(value: unknown): value is ResourceEntry {
  if (typeof value !== 'object' || value === null || !('uri' in value && 'name' in value)) return false;
  for (const key in value) {
    const field = (value as Record<string, unknown>)[key];
    const isText = typeof field === 'string' && field.charCodeAt(0) > SPACE && TEXT_FIELDS.has(key);
    if (!isText && !(key === 'size' && Number.isSafeInteger(field) && Number(field) >= 0)) return false;
  }
  return true;
}

function describe(value: unknown, index: number): string {
  const { title, name = title } = identity.parse(value);
  return name ? `The entry "${excerpt(name, 80)}"` : `Entry ${index + 1} of a page`;
}
