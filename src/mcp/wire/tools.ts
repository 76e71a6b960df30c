import * as z from 'zod';
import { exactJson, longNumberIn } from '../../base/exact-json';
import { isRecord } from '../../base/fields';
import type { Tool, ToolEffect, ToolValues } from '../../base/tool';
import { hint, icons, jsonObject, label } from './schemas';

const HEADER_KEY = 'x-mcp-header';
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const MIRRORED_TYPES: readonly unknown[] = ['string', 'integer', 'boolean'];
const DEEPEST_VALUE = 20;

const hints = z.object({ title: label, readOnlyHint: z.unknown().optional(), destructiveHint: z.unknown().optional() });
const tool = z.object({
  name: z.string().min(1),
  title: label,
  description: label,
  icons,
  annotations: hint(hints),
  inputSchema: jsonObject.catch({}),
});

/** A hint that is no boolean counts against the tool. `destructiveHint` has a meaning only for a tool that writes. */
function effectOf({ readOnlyHint, destructiveHint }: Partial<z.infer<typeof hints>> = {}): ToolEffect {
  if (readOnlyHint === true) return 'reads';
  return (readOnlyHint ?? destructiveHint ?? undefined) === undefined ? 'unmarked' : 'writes';
}

/** The schemas of the values, and of the values inside them, that name a header. */
function withHeaders(schema: unknown, path: string[]): { header: unknown; type: unknown; path: string[] }[] {
  if (!isRecord(schema) || path.length > DEEPEST_VALUE) return [];
  const properties = Object.entries(jsonObject.safeParse(schema.properties).data ?? {});
  const inner = properties.flatMap(([name, property]) => withHeaders(property, [...path, name]));
  return HEADER_KEY in schema ? [{ header: schema[HEADER_KEY], type: schema.type, path }, ...inner] : inner;
}

/** Undefined where a header has a bad name, is named twice, or stands anywhere but on a plain value. */
function mirroredIn(schema: Tool['inputSchema']): Tool['mirrored'] | undefined {
  const count = JSON.stringify(schema).split(`"${HEADER_KEY}":`).length - 1;
  if (count === 0) return [];
  const sound = withHeaders(schema, []).flatMap(({ header, type, path }) =>
    typeof header === 'string' && HEADER_NAME.test(header) && MIRRORED_TYPES.includes(type) ? { header, path } : [],
  );
  return new Set(sound.map(({ header }) => header.toLowerCase())).size === count ? sound : undefined;
}

/** Undefined for a tool that cannot be called. Only Streamable HTTP, from 2026-07-28 on, `mirrors` values in headers. */
export function parseTool(value: unknown, mirrors: boolean): Tool | undefined {
  const { success, data } = tool.safeParse(value);
  if (!success) return undefined;
  const { annotations, title = annotations?.title, ...rest } = data;
  const mirrored = mirrors ? mirroredIn(rest.inputSchema) : [];
  return mirrored && { ...rest, title, mirrored, effect: effectOf(annotations) };
}

export function mirroredValues({ mirrored }: Tool, values: ToolValues): Record<string, string> {
  const pairs = mirrored.flatMap(({ header, path }) => {
    const value = path.reduce<unknown>((parent, name) => (isRecord(parent) ? parent[name] : undefined), values);
    if (typeof value === 'string') return [[header, value] as const];
    const isPlain = typeof value === 'number' || typeof value === 'boolean' || longNumberIn(value) !== undefined;
    return isPlain ? [[header, exactJson(value)] as const] : [];
  });
  return Object.fromEntries(pairs);
}
