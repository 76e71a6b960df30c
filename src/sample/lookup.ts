import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { listDocuments } from './library';

const Service = z.enum(['storefront', 'checkout', 'warehouse']);
const ON_CALL = {
  storefront: { person: 'Imani', reading: ['deploy.md', 'architecture.png'] },
  checkout: { person: 'Teodor', reading: ['payment-outage.md', 'deploy.md'] },
  warehouse: { person: 'Mei', reading: ['orders-api.yaml', 'schema.sql'] },
};

export function registerLookup(mcp: McpServer, root: string): void {
  const definition = {
    title: 'Who is on call',
    description: 'Who answers for a service today, with links to what they would read first.',
    inputSchema: z.object({ service: Service.describe('The service in trouble.') }),
    annotations: { readOnlyHint: true, openWorldHint: false },
  };
  mcp.registerTool('who_is_on_call', definition, async ({ service }) => {
    const { person, reading } = ON_CALL[service];
    const documents = (await listDocuments(root)).filter(({ name }) => reading.includes(name));
    return {
      content: [
        { type: 'text', text: `**${person}** is on call for the ${service} today, and would start with:` },
        ...documents.map((document) => ({ type: 'resource_link' as const, ...document })),
      ],
    };
  });
}
