import type { JSONRPCMessage, RequestId } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { ERROR_CODES } from './error-codes';
import { hint, jsonObject } from './hints';

const error = z
  .object({
    code: z.int().catch(ERROR_CODES.internal),
    message: z.string().catch('no reason given'),
    data: z.unknown().optional(),
  })
  .catch(({ value }) => ({
    code: ERROR_CODES.internal,
    message: typeof value === 'string' ? value : 'no reason given',
  }));
const params = hint(z.looseObject({ _meta: hint(jsonObject) }));
const envelope = z.object({
  id: hint(z.union([z.string(), z.int()])),
  method: hint(z.string()),
  params,
  result: z.unknown().optional(),
  error: error.nullish(),
});

/** The JSON-RPC messages in `text`, in the exact shape that the SDK insists on. Empty when there are none. */
export function parseMessages(text: string): JSONRPCMessage[] {
  // A banner without a line break, or a byte order mark, may precede the message.
  const json = parseJson(text) ?? parseJson(text.slice(Math.max(0, text.indexOf('{"'))));
  return [json].flat().flatMap((value) => toMessage(value) ?? []);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function toMessage(value: unknown): JSONRPCMessage | undefined {
  const { id, method, params, result, error } = envelope.safeParse(value).data ?? {};
  const jsonrpc = '2.0';
  if (method !== undefined) return { jsonrpc, ...(id !== undefined && { id }), method, params };
  // Given the data, the SDK would report this code as another.
  if (error?.code === ERROR_CODES.resourceNotFound) return { jsonrpc, id, error: { ...error, data: undefined } };
  if (error) return { jsonrpc, id, error };
  if (id === undefined || result === undefined) return undefined;
  return { jsonrpc, id, result: jsonObject.safeParse(result).data ?? {} };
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
