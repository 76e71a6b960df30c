import * as z from 'zod';
import { Fault, isRecord, looseName, pickFields, valueAt } from '../base/fields';

const MAX_LIST_ITEMS = 1000;

const must = (what: string): { error: string } => ({ error: `must be ${what}` });

/** An object whose keys may be in any letter case. Unknown keys are dropped. */
function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => pickFields(value, Object.keys(shape)), z.object(shape, must('an object')));
}

function asText(value: unknown): unknown {
  return ['number', 'bigint', 'boolean'].includes(typeof value) ? String(value) : value;
}

const text = z
  .string(must('text in quotes'))
  .refine((value) => !value.includes('\0'), 'must not hold a NUL character')
  .refine((value) => !value.includes('\ufffd'), 'holds a character that is not UTF-8; save the file as UTF-8');
const scalar = z.preprocess(asText, text);
const trimmed = text.transform((value) => value.trim() || undefined);
const flag = z.preprocess(asText, z.stringbool(must('true or false')));
const list = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item, must('a list in [ ]')).max(MAX_LIST_ITEMS, `may hold ${MAX_LIST_ITEMS} items at most`);
const named = <Value extends z.ZodType>(value: Value): z.ZodRecord<z.ZodString, Value> =>
  z.record(z.string(), value, must('an object of names and values'));
const scopes = z.preprocess((value) => (typeof value === 'string' ? (value.match(/\S+/g) ?? []) : value), list(text));

const TRANSPORT_ALIASES: Readonly<Record<string, string>> = { local: 'stdio', remote: 'http', streamablehttp: 'http' };
const transport = text
  .transform((name) => TRANSPORT_ALIASES[looseName(name)] ?? looseName(name))
  .pipe(z.enum(['stdio', 'http', 'sse'], must('"stdio", "http" or "sse"')));

const entrySchema = fields({
  type: transport.optional(),
  transportType: transport.optional(),
  disabled: flag.optional(),
  enabled: flag.optional(),
  command: trimmed.optional(),
  args: list(scalar).default([]),
  cwd: trimmed.optional(),
  env: named(scalar.nullable()).default({}),
  envFile: trimmed.optional(),
  env_vars: list(z.preprocess((value) => valueAt(value, 'name') ?? value, text)).default([]),
  sandboxEnabled: flag.default(false),
  url: trimmed.optional(),
  httpUrl: trimmed.optional(),
  serverUrl: trimmed.optional(),
  headers: named(scalar).default({}),
  http_headers: named(scalar).default({}),
  env_http_headers: named(text).default({}),
  bearer_token_env_var: trimmed.optional(),
  bearer_token: z.never('is not read; put the token in a variable and name that in "bearer_token_env_var"').optional(),
  headersHelper: trimmed.optional(),
  http_headers_helper: trimmed.optional(),
  oauth_resource: trimmed.optional(),
  scopes: scopes.optional(),
  dev: fields({ watch: z.preprocess((value) => [value ?? []].flat(), list(text)) }).optional(),
});

const oauthSchema = fields({
  clientId: scalar.optional(),
  clientSecret: scalar.optional(),
  scopes: scopes.optional(),
  callbackPort: z.coerce.number(must('a port number')).int().min(1).max(65535).optional(),
  redirectUri: trimmed.optional(),
});

const option = z.preprocess(
  (value) => (isRecord(value) ? value : { value }),
  fields({ label: scalar.optional(), value: scalar }),
);
const inputSchema = fields({
  type: text
    .transform(looseName)
    .pipe(z.enum(['promptstring', 'pickstring', 'command'], must('"promptString", "pickString" or "command"')))
    .default('promptstring'),
  description: scalar.optional(),
  default: scalar.optional(),
  password: flag.default(false),
  options: list(option).default([]),
  command: text.default(''),
  /** As JSON. */
  args: z
    .unknown()
    .transform((value) => JSON.stringify(value))
    .optional(),
})
  .refine((input) => input.type !== 'pickstring' || input.options.length > 0, 'needs "options" to choose from')
  .refine((input) => input.type !== 'command' || input.command, 'needs a "command" to run');

export type EntryFields = z.output<typeof entrySchema>;
export type OAuthFields = z.output<typeof oauthSchema>;
export type Input = z.output<typeof inputSchema>;

function check<Output>(schema: z.ZodType<Output>, value: unknown, subject: string, at?: string): Output {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [{ path, message } = { path: [], message: 'is not valid' }] = error.issues;
  const field = path.filter((step) => typeof step === 'string').join('.');
  const item = typeof path.at(-1) === 'number' ? 'each item of ' : '';
  throw new Fault(`${field ? `${item}"${field}" of ` : ''}${subject} ${message}`, at === undefined ? path : [at]);
}

/** OpenCode writes the whole command line as a list, and early Zed as an object. */
function programFields(command: unknown): Record<string, unknown> {
  if (Array.isArray(command)) return { command: command[0], args: command.slice(1) };
  const path = valueAt(command, 'path');
  return path === undefined ? {} : { command: path, args: valueAt(command, 'args'), env: valueAt(command, 'env') };
}

/** The entry with its fields where most clients have them. */
function inUsualShape(entry: Readonly<Record<string, unknown>>): unknown {
  // Cline's command line nests the connection under `transport`, and early VS Code under `config`.
  const nested = valueAt(entry, 'transport') ?? valueAt(entry, 'config');
  const lifted = isRecord(nested)
    ? nested
    : { transportType: valueAt(entry, 'transport') ?? valueAt(entry, 'transportType') };
  const env = valueAt(entry, 'environment');
  const headers = valueAt(entry, 'requestOptions', 'headers');
  const renamed = { ...(isRecord(env) && { env }), ...(isRecord(headers) && { headers }) };
  return {
    ...lifted,
    ...renamed,
    ...entry,
    ...(valueAt(entry, 'args') === undefined && programFields(valueAt(entry, 'command'))),
  };
}

export function parseEntryFields(entry: unknown): EntryFields {
  return check(entrySchema, isRecord(entry) ? inUsualShape(entry) : entry, 'this server');
}

/** Whether it says how to reach a server at all. */
export function isEntry(value: unknown): boolean {
  return ['command', 'url', 'serverUrl', 'httpUrl'].some((field) => valueAt(value, field) !== undefined);
}

export function parseOAuthFields(entry: unknown, field: string): OAuthFields {
  const nested = valueAt(entry, field);
  // Copilot and Amazon Q have these beside the address.
  const clientId = valueAt(entry, 'oauthClientId');
  const scopes = valueAt(entry, 'oauthScopes') ?? valueAt(nested, 'oauthScopes');
  const hasAny = isRecord(nested) || clientId !== undefined || scopes !== undefined;
  if (!hasAny) return {};
  const own = check(oauthSchema, isRecord(nested) ? nested : {}, `"${field}"`, field);
  const beside = check(oauthSchema, { clientId, scopes }, 'this server');
  return { ...own, clientId: own.clientId ?? beside.clientId, scopes: own.scopes ?? beside.scopes };
}

export function parseInput(inputs: unknown, id: string): Input {
  const input: unknown = Array.isArray(inputs) ? inputs.findLast((item) => valueAt(item, 'id') === id) : undefined;
  if (!input) throw new Fault(`this server uses \${input:${id}}, but "inputs" has no entry with that "id"`);
  return check(inputSchema, input, `the input "${id}"`, 'inputs');
}
