import { type Message, META } from '../wire/messages';

export const POST_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
export const STREAM_HEADERS = { accept: 'text/event-stream' };

/** On the params of a call: the values that the tool wants in headers too. As a symbol, it stays out of the body. */
export const MIRRORED = Symbol('mirrored');

const PLAIN_VALUE = /^(?! |=\?base64\?)[ -~]*(?<! )$/;

/** From 2026-07-28 on, parts of the body are repeated in headers, for gateways to route by. */
export function routingHeaders({ method, params }: Message): Record<string, string> | undefined {
  const { _meta, uri, name = uri } = params ?? {};
  const mirrored = (params as { [MIRRORED]?: Record<string, string> } | undefined)?.[MIRRORED] ?? {};
  const revision = _meta?.[`${META}protocolVersion`];
  if (method === undefined || typeof revision !== 'string') return undefined;
  return {
    'mcp-protocol-version': revision,
    'mcp-method': method,
    ...(typeof name === 'string' && { 'mcp-name': headerValue(name) }),
    ...Object.fromEntries(
      Object.entries(mirrored).map(([header, value]) => [`mcp-param-${header}`, headerValue(value)]),
    ),
  };
}

function headerValue(text: string): string {
  return PLAIN_VALUE.test(text) ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}
