import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { parseExactJson, parseJson } from '../../base/exact-json';
import { Failure } from '../../base/failure';
import { shortJson } from '../../secrets/short-json';
import { excerpt, hint, icons, jsonObject, sifted } from './schemas';
import { assertFewValues } from './value-count';

export const ERROR_CODES = {
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  resourceNotFound: -32002,
  unsupportedRevision: -32022,
  visitPageFirst: -32042,
} as const;

export const GIVES_CONTENT = ['resources/read', 'tools/call'];

/** The server has no such method, or no such resource. */
export function meansAbsent(code: number | undefined): boolean {
  const { methodNotFound, invalidParams, resourceNotFound } = ERROR_CODES;
  return code === methodNotFound || code === invalidParams || code === resourceNotFound;
}

const refusalData = z.object({ supported: z.array(z.string()).min(1) });

/** The revisions that the data of an error names. */
export function supportedIn(data: unknown): string[] | undefined {
  return refusalData.safeParse(data).data?.supported;
}

/** From 2026-07-28 on, a result says what it is. One that does not counts as complete, and only a read or a call can ask for input. */
export function assertKnownType({ resultType }: Readonly<Record<string, unknown>>, method: string): void {
  const type = resultType ?? 'complete';
  if (type === 'complete' || (type === 'input_required' && GIVES_CONTENT.includes(method))) return;
  const named = excerpt(shortJson(type), 80);
  throw new Failure('upstream', `The server's reply has the "resultType" ${named}, which ${method} cannot have.`);
}

const UNEXPLAINED = { code: ERROR_CODES.internal, message: 'no reason given' };
const error = z
  .union([
    z.object({
      code: z.int().catch(UNEXPLAINED.code),
      message: z.string().catch(UNEXPLAINED.message),
      data: z.unknown().optional(),
    }),
    z.string().transform((message) => ({ ...UNEXPLAINED, message })),
  ])
  .catch(UNEXPLAINED);
const params = hint(jsonObject.pipe(z.looseObject({ _meta: hint(jsonObject) })));
const envelope = z.compile(
  z.object({
    id: hint(z.union([z.string(), z.int()])),
    method: hint(z.string()),
    params,
    result: z.unknown().optional(),
    error: error.nullish(),
  }),
);

/** A symbol, so that it travels with a message and the SDK does not see it. */
const ORIGINAL = Symbol('original');

/** A message of `parseMessages` as the server wrote it. */
export function originalOf(message: JSONRPCMessage): unknown {
  return (message as { [ORIGINAL]?: unknown })[ORIGINAL];
}

/** We send no batch, so a server has little to put in one. */
const MAX_BATCH = 100;
const LOG_LINE_LENGTH = 4000;

/**
 * The JSON-RPC messages in `text`, in the exact shape that the SDK insists on. Empty when there are none. Throws
 * `too-large` for more values than a reply to `method` may have.
 */
export function parseMessages(text: string, method?: string): JSONRPCMessage[] {
  // A banner without a line break, or a byte order mark, may precede the message.
  const start = text.search(/(?:\[\s*)?\{\s*"/);
  if (start < 0) return [];
  const json = text.slice(start);
  assertFewValues(json, method);
  const parsed = parseJson(json, method === 'tools/call' ? parseExactJson : JSON.parse);
  const values: unknown[] = Array.isArray(parsed) ? parsed.slice(0, MAX_BATCH) : [parsed];
  return values.flatMap((value) => {
    const message = toMessage(value, json.length);
    return message ? Object.assign(message, { [ORIGINAL]: value }) : [];
  });
}

/** A result gains `replyLength`, which is what a page counts towards the size of a list. */
function toMessage(value: unknown, replyLength: number): JSONRPCMessage | undefined {
  const { id, method, params, result, error } = envelope.safeParse(value).data ?? {};
  const jsonrpc = '2.0';
  if (method !== undefined) return { jsonrpc, ...(id !== undefined && { id }), method, params };
  if (error) return { jsonrpc, id, error };
  if (id === undefined || result === undefined) return undefined;
  return { jsonrpc, id, result: Object.assign(jsonObject.safeParse(result).data ?? {}, { replyLength }) };
}

const logMessage = z
  .object({ level: hint(z.string()), logger: hint(z.string()), data: z.unknown().optional() })
  .catch({});

/** The params of `notifications/message` as a line of the log. */
export function logLineOf(params: unknown): string {
  const { level = 'info', logger, data } = logMessage.parse(params);
  const text = typeof data === 'string' ? data : shortJson(data);
  return excerpt(`[${level}] ${logger ? `${logger}: ` : ''}${text}`, LOG_LINE_LENGTH);
}

const VERSION = String.raw`"jsonrpc"\s*:\s*"2\.0"`;
const ID = String.raw`"id"\s*:\s*(\d+|"[\w:-]*")`;
const ID_FIRST = new RegExp(
  String.raw`^[^{]*\{\s*(?:${VERSION}\s*,\s*)?${ID}\s*,\s*(?:${VERSION}\s*,\s*)?"(?:result|error)"`,
);
const ID_LAST = new RegExp(String.raw`${ID}\s*(?:,\s*${VERSION}\s*)?\}\s*$`);
const REPLY_FIRST = new RegExp(String.raw`^[^{]*\{\s*(?:${VERSION}\s*,\s*)?"(?:result|error)"`);

/** What the two ends of a message that cannot be parsed say: whether it is a reply, and to which request. */
export function identifyReply(head: string, tail = ''): { id: RequestId | undefined } | undefined {
  const startsAsReply = REPLY_FIRST.test(head);
  const id = (startsAsReply ? ID_LAST.exec(tail) : ID_FIRST.exec(head))?.[1];
  if (id !== undefined) return { id: id.startsWith('"') ? id.slice(1, -1) : Number(id) };
  return startsAsReply ? { id } : undefined;
}

const lenientText = z.string().catch('');
const flag = hint(z.boolean());
const serverInfo = z.object({ name: lenientText, version: lenientText, icons }).catch({ name: '', version: '' });
const offered = (schema: z.ZodObject): z.ZodOptional =>
  z.preprocess((value) => (value === true ? {} : value), hint(schema)).optional();
const capabilities = z
  .object({
    resources: offered(z.object({ subscribe: flag, listChanged: flag })),
    completions: offered(z.object({})),
    logging: offered(z.object({})),
    tools: offered(z.object({ listChanged: flag })),
  })
  .catch({});

const HANDSHAKES: Readonly<Record<string, z.ZodType<Record<string, unknown>>>> = {
  initialize: z.object({ protocolVersion: lenientText, capabilities, serverInfo }),
  'server/discover': z.object({
    resultType: z.literal('complete').catch('complete'),
    supportedVersions: sifted(z.string()).catch([]),
    capabilities,
    _meta: hint(z.object({ 'io.modelcontextprotocol/serverInfo': serverInfo })),
  }),
};

/**
 * The SDK refuses a whole result for one sloppy field, or never answers for it. So it gets only the fields of a
 * handshake that we use, and every other result without `_meta` and with a `resultType`.
 */
export function mendResult(method: string, result: Readonly<Record<string, unknown>>): Record<string, unknown> {
  return HANDSHAKES[method]?.parse(result) ?? { ...result, _meta: {}, resultType: result.resultType ?? 'complete' };
}

export function isHandshake(method: string): boolean {
  return method in HANDSHAKES;
}
