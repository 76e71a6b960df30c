import * as z from 'zod';
// As `z.core.toDotPath`, it would bring zod's messages in every language into the bundle.
import { toDotPath } from 'zod/v4/core';
import { isRecord, looseName } from '../../base/fields';
import type { ProblemSite, Problems } from './problems';
import { MODERN_REVISION, type RuleId } from './rules';

// The specification's types, applied strictly. Each `error` completes "It must be …".

const MOST_ISSUES = 10;

export const SCHEME = /^[a-z][a-z\d+.-]*:/i;
const MEDIA_TYPE = /^[\w!#$&^.+-]+\/[\w!#$&^.+-]+\s*(?:;|$)/;
const TIMESTAMP = z.iso.datetime({ offset: true });

const text = z.string('a string');
/** A string that breaks a rule of its own where it is not sound. */
const textUnder = (rule: RuleId, error: string, isSound: (value: string) => boolean): z.ZodString =>
  text.refine(isSound, { error, params: { rule } });
const mimeType = textUnder('invalid-mime-type', 'a media type', (type) => MEDIA_TYPE.test(type)).optional();
const timestamp = textUnder('invalid-timestamp', 'a time with a zone', (time) => TIMESTAMP.safeParse(time).success);
const safeUri = textUnder(
  'unsafe-icon',
  'https: or data:',
  (uri) => !SCHEME.test(uri) || /^(?:https|data):/i.test(uri),
);
const flag = z.boolean('true or false');
const count = z.int('a whole number').min(0, '0 or more');
const object = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> => z.object(shape, 'an object');
const listOf = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> => z.array(item, 'a list');
/** Its members are checked one by one, so that each is named. */
const list = z.custom<unknown[]>(Array.isArray, 'a list');
const anyObject = z.custom<Record<string, unknown>>(isRecord, 'an object');
const _meta = anyObject.optional();

const annotations = object({
  audience: listOf(z.enum(['user', 'assistant'], '"user" or "assistant"')).optional(),
  priority: z.number('a number').min(0, 'from 0 to 1').max(1, 'from 0 to 1').optional(),
  lastModified: timestamp.optional(),
});
const icon = object({
  src: safeUri.refine((src) => URL.canParse(src), 'a whole URI'),
  mimeType: text.optional(),
  sizes: listOf(text).optional(),
  theme: z.enum(['light', 'dark'], '"light" or "dark"').optional(),
});
const named = { name: text, title: text.optional(), icons: listOf(icon).optional() };
const listed = { ...named, description: text.optional(), mimeType, annotations: annotations.optional(), _meta };
const paged = { nextCursor: text.optional(), _meta };
const implementation = object({ ...named, version: text });
const capabilities = object({
  resources: object({ subscribe: flag.optional(), listChanged: flag.optional() }).optional(),
  completions: anyObject.optional(),
  logging: anyObject.optional(),
  extensions: anyObject.optional(),
});

export const SHAPES = {
  reply: object({
    jsonrpc: z.literal('2.0', '"2.0"'),
    result: anyObject.optional(),
    error: object({ code: z.int('a whole number'), message: text }).nullish(),
  }),
  complete: object({ resultType: z.literal('complete', '"complete"') }),
  initialize: object({
    protocolVersion: text,
    capabilities,
    serverInfo: implementation,
    instructions: text.optional(),
  }),
  discover: object({
    supportedVersions: listOf(text),
    capabilities,
    instructions: text.optional(),
    _meta: object({ 'io.modelcontextprotocol/serverInfo': implementation.optional() }).optional(),
  }),
  cacheHints: object({
    ttlMs: z.number('a number').min(0, '0 or more'),
    cacheScope: z.enum(['public', 'private'], '"public" or "private"'),
  }),
  resources: object({ resources: list, ...paged }),
  resourceTemplates: object({ resourceTemplates: list, ...paged }),
  skills: object({ skills: list, ...paged }),
  resource: object({ uri: text, size: count.optional(), ...listed }),
  template: object({ uriTemplate: text, ...listed }),
  read: object({ contents: list, _meta }),
  item: object({ uri: text, mimeType, text: text.optional(), blob: text.optional(), _meta }),
  completion: object({
    completion: object({
      values: listOf(text).max(100, 'at most 100 values'),
      total: count.optional(),
      hasMore: flag.optional(),
    }),
  }),
  skill: object({
    uri: text.endsWith('/SKILL.md', 'the URI of a SKILL.md'),
    frontmatter: z.looseObject(
      {
        name: text
          .max(64, 'at most 64 characters')
          .regex(
            /^[\p{Ll}\p{Lo}\p{N}]+(?:-[\p{Ll}\p{Lo}\p{N}]+)*$/u,
            'small letters and digits, with single hyphens between them',
          ),
        description: text.min(1, 'from 1 to 1,024 characters').max(1024, 'from 1 to 1,024 characters'),
      },
      'an object',
    ),
    resources: z.union([z.literal('dynamic'), list], 'a list of files, or "dynamic"'),
  }),
  skillFile: object({
    uri: text,
    digest: text.regex(/^sha256:[\da-f]{64}$/, '"sha256:" and 64 small hexadecimal digits'),
    size: count,
  }),
};

/** The revision that brought a field. */
const SINCE: Readonly<Record<string, string>> = {
  completions: '2025-03-26',
  title: '2025-06-18',
  lastModified: '2025-06-18',
  _meta: '2025-06-18',
  icons: '2025-11-25',
  extensions: MODERN_REVISION,
};

/** Other words for a field, as `looseName` spells them. Its own name in another case needs no entry. */
const MISTAKEN_FOR: Readonly<Record<string, readonly string[]>> = {
  uri: ['url', 'href', 'path'],
  uriTemplate: ['uri', 'template', 'urltemplate', 'pattern'],
  mimeType: ['mime', 'mediatype', 'contenttype'],
  description: ['desc'],
  annotations: ['annotation'],
  icons: ['icon'],
  nextCursor: ['cursor', 'next', 'nextpage'],
  resourceTemplates: ['templates'],
  contents: ['content'],
  text: ['content', 'body'],
  blob: ['data', 'base64'],
  ttlMs: ['ttl'],
  completions: ['completion'],
  resources: ['resource', 'files'],
  subscribe: ['subscriptions'],
  lastModified: ['modified', 'updatedat'],
};

function ruleFor(issue: z.core.$ZodIssue): RuleId {
  const { path, input } = issue;
  if (issue.code === 'custom' && issue.params) return issue.params.rule as RuleId;
  if (path.includes('annotations')) return 'invalid-annotation';
  if (path.includes('icons')) return 'invalid-icon';
  return input === undefined ? 'missing-field' : 'wrong-type';
}

function checkSpelling(problems: Problems, place: ProblemSite, shape: z.ZodType, value: unknown): void {
  const inner: unknown = shape instanceof z.ZodOptional ? shape.unwrap() : shape;
  if (!(inner instanceof z.ZodObject) || !isRecord(value)) return;
  const fields = inner.shape as Record<string, z.ZodType>;
  for (const name of Object.keys(value).slice(0, 100)) {
    const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
    if (field) {
      checkSpelling(problems, place, field, value[name]);
      continue;
    }
    const loose = looseName(name);
    const meant = Object.keys(fields).find((own) => looseName(own) === loose || MISTAKEN_FOR[own]?.includes(loose));
    if (meant === undefined || meant in value) continue;
    problems.add('misspelled-field', place, `It has ${problems.quote(name)}, where MCP has "${meant}".`);
  }
}

/** Reports how a value differs from a shape, and gives it where it does not. `rule` stands for every difference. */
export function checkShape<T>(
  problems: Problems,
  place: ProblemSite,
  shape: z.ZodType<T>,
  value: unknown,
  rule?: RuleId,
): T | undefined {
  checkSpelling(problems, place, shape, value);
  const { data, error } = shape.safeParse(value, { reportInput: true });
  for (const issue of error?.issues.slice(0, MOST_ISSUES) ?? []) {
    const { path, input, message } = issue;
    const field = path.length > 0 ? `"${toDotPath(path)}"` : 'It';
    const fault = input === undefined ? 'is missing.' : `is ${problems.quote(input)}. It must be ${message}.`;
    const revisions = path.map((step) => SINCE[String(step)] ?? '');
    problems.add(rule ?? ruleFor(issue), place, `${field} ${fault}`, revisions.sort().at(-1));
  }
  return data;
}
