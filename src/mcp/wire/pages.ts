import * as z from 'zod';
import { inSlices } from '../../base/slices';
import type { Page, Suggestions } from '../../base/connection';
import { LIMITS } from '../../base/limits';
import { maskText } from '../../secrets/mask';
import type { ResourceEntry, TemplateEntry } from '../../base/resource';
import type { Skill } from '../../base/skill';
import type { Tool } from '../../base/tool';
import { lastSegment } from '../../secrets/uri-text';
import { annotations, excerpt, hint, icons, label, MAX_SIFTED, meta, parseResult, sifted, ttlMs } from './schemas';
import type { Fields } from './messages';
import { parseSkill } from './skill-entries';
import { parseTool } from './tools';
import { isRecord } from '../../base/fields';

const SPACE = 0x20;
const TEXT_FIELDS = new Set(['uri', 'name', 'title', 'description', 'mimeType']);

/** Stricter than RFC 6570 about names, since a URI may have braces of its own, as around a GUID. */
const EXPRESSION = /\{(?![\da-f]{8}-)[+#./;?&]?[a-z_][\w.,:*-]*\}/gi;

const listed = { name: label, title: label, description: label, mimeType: label, annotations, icons, _meta: meta };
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
const paging = {
  nextCursor: z.union([z.string(), z.number().transform(String)]).nullish(),
  ttlMs,
  replyLength: z.number().catch(0),
};
const resourcePage = z.object({ resources: entries, ...paging });
const templatePage = z.object({ resourceTemplates: entries.default(null), ...paging });
const skillPage = z.object({ skills: entries, ...paging });
const toolPage = z.object({ tools: entries, ...paging });
type Paging = z.infer<z.ZodObject<typeof paging>>;

const completion = z.object({
  completion: z.object({ values: entries.catch(null), total: hint(z.number()), hasMore: hint(z.boolean()) }),
});
const suggestions = sifted(z.union([z.string(), z.number().transform(String)]));

export async function parseResourcePage(result: unknown): Promise<Page<ResourceEntry>> {
  const page = parseResult(resourcePage, result);
  const templates: TemplateEntry[] = [];
  const parse = (fields: Fields): ResourceEntry | 'kept apart' | undefined => {
    const uriTemplate = templateIn(fields);
    if (uriTemplate === undefined) return mendResource(fields);
    const template = parseTemplate({ ...fields, uriTemplate });
    if (template) templates.push(template);
    return template && 'kept apart';
  };
  return { ...(await pageOf(page.resources, page, 'uri', parse)), templates };
}

export async function parseTemplatePage(result: unknown): Promise<Page<TemplateEntry>> {
  const page = parseResult(templatePage, result);
  return pageOf(page.resourceTemplates, page, 'uriTemplate', parseTemplate);
}

export async function parseSkillPage(result: unknown): Promise<Page<Skill>> {
  const page = parseResult(skillPage, result);
  return pageOf(page.skills, page, 'uri', parseSkill);
}

export async function parseToolPage(result: unknown, mirrors: boolean): Promise<Page<Tool>> {
  const page = parseResult(toolPage, result);
  return pageOf(page.tools, page, mirrors ? 'name" or "x-mcp-header' : 'name', (fields) => parseTool(fields, mirrors));
}

export function parseSuggestions(result: unknown): Suggestions {
  const { values: sent, total = 0, hasMore } = parseResult(completion, result).completion;
  const values = suggestions.parse(sent ?? []);
  const wasCut = sent !== null && sent.length > MAX_SIFTED;
  return { values, hasMore: wasCut || (hasMore ?? total > values.length) };
}

/** Keeps the entries that `parse` gives, and accounts for all that it refuses or that is no object. */
async function pageOf<Entry extends object>(
  values: readonly unknown[] | null,
  { nextCursor, ttlMs, replyLength: size }: Paging,
  addressField: string,
  parse: (fields: Fields) => Entry | 'kept apart' | undefined,
): Promise<Page<Entry>> {
  const entries: Entry[] = [];
  const rejected: string[] = [];
  let unnamedRejects = 0;
  await inSlices(0, values?.length ?? 0, (index) => {
    const value = values?.[index];
    const entry = isRecord(value) ? parse(value) : undefined;
    if (entry === 'kept apart') return;
    if (entry) entries.push(entry);
    else if (rejected.length === LIMITS.namedRejects) unnamedRejects++;
    else rejected.push(`${describe(value, index)} was left out: it has no valid "${addressField}".`);
  });
  return { entries, rejected, unnamedRejects, nextCursor: nextCursor ?? undefined, ttlMs, size };
}

function parseTemplate(fields: Fields): TemplateEntry | undefined {
  const entry = template.safeParse(fields).data;
  return entry && { ...entry, name: entry.name ?? entry.title ?? maskText(entry.uriTemplate) };
}

/** The template that an entry of `resources/list` really is, if any. What has a size is one resource. */
function templateIn({ uri, uriTemplate, size }: Fields): string | undefined {
  if (typeof uri !== 'string' || uri === '') return typeof uriTemplate === 'string' ? uriTemplate : undefined;
  if (!uri.includes('{') || (typeof size === 'number' && size > 0)) return undefined;
  return /[{}]/.test(uri.replace(EXPRESSION, '')) ? undefined : uri;
}

/**
 * Mends an entry where it lies, field by field, because a list may hold a million. Parsing each as a whole object
 * takes several times as long as reading its JSON did.
 */
function mendResource(fields: Fields): ResourceEntry | undefined {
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
