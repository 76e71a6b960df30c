import * as z from 'zod';
import type { MessageHead } from '../../base/connection';
import { exactJson, parseExactJson, parseJson } from '../../base/exact-json';
import { Failure, type FailureKind } from '../../base/failure';
import { shortJson } from '../../secrets/short-json';
import { EDGE_LENGTH } from '../transport/framing';
import { formatNumber } from '../../base/wording';
import { excerpt, hint, jsonObject } from './schemas';

export type RequestId = string | number;
export type Fields = Record<string, unknown>;

/** A request or a notification has a `method`. A reply has a `result` or an `error`. */
export interface Message extends MessageHead {
  readonly params?: Fields & { readonly _meta?: Fields };
  readonly result?: Fields;
  readonly error?: RpcError;
}

export const ERROR_CODES = {
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  resourceNotFound: -32002,
  unsupportedRevision: -32022,
  visitPageFirst: -32042,
} as const;

/** Begins the protocol's own keys in `_meta`. */
export const META = 'io.modelcontextprotocol/';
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

/** An error that the server answered with, in our words. */
export class RpcFailure extends Failure {
  constructor(
    readonly error: RpcError,
    kind: FailureKind = 'upstream',
  ) {
    const { code, message, data = null } = error;
    const revisions = code === ERROR_CODES.unsupportedRevision ? supportedIn(data)?.join(', ') : undefined;
    const words = revisions ? `speaks only MCP ${excerpt(revisions, 100)}.` : `says: ${excerpt(message)} (${code})`;
    super(kind, `The server ${words}`, { code, data: revisions || data === null ? undefined : shortJson(data) });
  }
}

/** From 2026-07-28 on, a result says what it is. One that does not counts as complete, and only a read or a call can ask for input. */
export function assertKnownType({ resultType }: Fields, method: string): void {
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
    z.string().transform((message) => ({ ...UNEXPLAINED, message, data: undefined })),
  ])
  .catch(UNEXPLAINED);
export type RpcError = z.output<typeof error>;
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

/** We send no batch, so a server has little to put in one. */
const MAX_BATCH = 100;
const LOG_LINE_LENGTH = 4000;

export function serialize(message: Message): string {
  return exactJson({ jsonrpc: '2.0', ...message });
}

/** The JSON-RPC messages in `text`, if any. Throws `too-large` for more values than a reply to `method` may have. */
export function parseMessages(text: string, method?: string): Message[] {
  // A banner without a line break, or a byte order mark, may precede the message.
  const start = text.search(/(?:\[\s*)?\{\s*"/);
  if (start < 0) return [];
  const json = text.slice(start);
  assertFewValues(json, method);
  const parsed = parseJson(json, method === 'tools/call' ? parseExactJson : JSON.parse);
  const values: unknown[] = Array.isArray(parsed) ? parsed.slice(0, MAX_BATCH) : [parsed];
  return values.flatMap((value) => toMessage(value, json.length) ?? []);
}

/** A result gains `replyLength`, which is what a page counts towards the size of a list. */
function toMessage(original: unknown, replyLength: number): Message | undefined {
  const { id, method, params, result, error } = envelope.safeParse(original).data ?? {};
  if (method !== undefined) return { id, method, params, original };
  if (error) return { id, error, original };
  if (id === undefined || result === undefined) return undefined;
  return { id, result: Object.assign(jsonObject.safeParse(result).data ?? {}, { replyLength }), original };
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
export function identifyReply(start: string, end = start): { id: RequestId | undefined } | undefined {
  const [head, tail] = [start.slice(0, EDGE_LENGTH), end.slice(-EDGE_LENGTH)];
  const startsAsReply = REPLY_FIRST.test(head);
  const id = (startsAsReply ? ID_LAST.exec(tail) : ID_FIRST.exec(head))?.[1];
  if (id !== undefined) return { id: id.startsWith('"') ? id.slice(1, -1) : Number(id) };
  return startsAsReply ? { id } : undefined;
}

// Building JSON costs time and memory by the value, not by the byte: 30 MB of `{},` takes seconds and a gigabyte.

const MAX_VALUES = 500_000;
/** A page may hold a whole list, as long as it is not denser than entries with URIs can be. */
const MAX_LIST_VALUES = 5_000_000;
const MIN_LIST_VALUE_LENGTH = 6;

const QUOTE = 0x22;
const COMMA = 0x2c;
const OPEN_BRACKET = 0x5b;
const BACKSLASH = 0x5c;
const OPEN_BRACE = 0x7b;

/** Refuses JSON that has more values than a reply to `method` may have, without building any of them. */
function assertFewValues(json: string, method: string | undefined): void {
  const ofList = Math.min(MAX_LIST_VALUES, Math.floor(json.length / MIN_LIST_VALUE_LENGTH));
  const limit = method === 'resources/list' ? Math.max(MAX_VALUES, ofList) : MAX_VALUES;
  if (!hasMoreValues(json, limit)) return;
  const message = `The response has more than ${formatNumber(limit)} JSON values. The server should send it in parts.`;
  throw new Failure('too-large', message);
}

/** Counts the commas and opening brackets outside strings, one of which comes before each value. */
export function hasMoreValues(json: string, limit: number): boolean {
  if (json.length <= limit) return false;
  let count = 0;
  for (let at = 0; at < json.length && count <= limit; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(json, at);
    else if (code === COMMA || code === OPEN_BRACE || code === OPEN_BRACKET) count++;
  }
  return count > limit;
}

function closingQuote(json: string, opening: number): number {
  for (let at = json.indexOf('"', opening + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}
