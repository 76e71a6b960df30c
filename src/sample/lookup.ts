import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { CallToolRequestParams, CallToolResult, Tool } from '@modelcontextprotocol/server';
import { listDocuments } from './library';

const ON_CALL = [
  { service: 'storefront', person: 'Imani', reading: ['deploy.md', 'architecture.png'] },
  { service: 'checkout', person: 'Teodor', reading: ['payment-outage.md', 'deploy.md'] },
  { service: 'warehouse', person: 'Mei', reading: ['orders-api.yaml', 'schema.sql'] },
];

export const ON_CALL_TOOL: Tool = {
  name: 'who_is_on_call',
  title: 'Who is on call',
  description: 'Who answers for a service today, with links to what they would read first.',
  inputSchema: {
    type: 'object',
    properties: {
      service: { type: 'string', enum: ON_CALL.map(({ service }) => service), description: 'The service in trouble.' },
    },
    required: ['service'],
  },
  annotations: { readOnlyHint: true, openWorldHint: false },
};

export async function callTool(
  root: string,
  { name, arguments: values }: CallToolRequestParams,
): Promise<CallToolResult> {
  if (name !== ON_CALL_TOOL.name) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'No such tool.');
  const found = ON_CALL.find(({ service }) => service === values?.service);
  if (!found) return { content: [{ type: 'text', text: 'There is no such service.' }], isError: true };
  const documents = (await listDocuments(root)).filter((document) => found.reading.includes(document.name));
  return {
    content: [
      { type: 'text', text: `**${found.person}** is on call for the ${found.service} today, and would start with:` },
      ...documents.map((document) => ({ type: 'resource_link' as const, ...document })),
    ],
  };
}
