import * as path from 'node:path';
import { type McpRequestContext, McpServer, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { readSettings, requireStateFor, SETTINGS, stateCodec } from './checkout-settings';
import { listDocuments, readDocument } from './library';
import { completeMetric, METRIC_TEMPLATE, OrderQueue, QUEUE, readMetric } from './metrics';

// This file runs as dist/sample.js.
const documents = path.join(__dirname, '..', 'media', 'sample');

/** The lists are the same for everyone, and change only when the extension is updated. */
const LIST_CACHING = { ttlMs: 300_000, cacheScope: 'public' } as const;

const Service = z.enum(['storefront', 'checkout', 'warehouse']);
const ON_CALL = {
  storefront: { person: 'Imani', reading: ['deploy.md', 'architecture.png'] },
  checkout: { person: 'Teodor', reading: ['payment-outage.md', 'deploy.md'] },
  warehouse: { person: 'Mei', reading: ['orders-api.yaml', 'schema.sql'] },
};

function registerLookup(mcp: McpServer): void {
  const definition = {
    title: 'Who is on call',
    description: 'Who answers for a service today, with links to what they would read first.',
    inputSchema: z.object({ service: Service.describe('The service in trouble.') }),
    annotations: { readOnlyHint: true, openWorldHint: false },
  };
  mcp.registerTool('who_is_on_call', definition, async ({ service }) => {
    const { person, reading } = ON_CALL[service];
    const linked = (await listDocuments(documents)).filter(({ name }) => reading.includes(name));
    return {
      content: [
        { type: 'text', text: `**${person}** is on call for the ${service} today, and would start with:` },
        ...linked.map((document) => ({ type: 'resource_link' as const, ...document })),
      ],
    };
  });
}

/** One connection's server. It sets its own handlers for resources: `registerResource` would normalise a URI before we judge it. */
function createServer({ era }: McpRequestContext): McpServer {
  const mcp = new McpServer(
    { name: 'tidewater-sample', title: 'Tidewater Tea (sample)', version: '1.0.0' },
    {
      instructions: 'Documents, metrics and settings of Tidewater Tea, an invented online shop.',
      cacheHints: {
        'resources/list': LIST_CACHING,
        'resources/templates/list': LIST_CACHING,
        'tools/list': LIST_CACHING,
      },
      requestState: { verify: (state, context) => stateCodec.verify(state, context) },
    },
  );
  const { server } = mcp;
  const queue = new OrderQueue();
  server.registerCapabilities({ resources: { subscribe: true }, completions: {} });
  registerLookup(mcp);

  server.setRequestHandler('resources/list', async () => ({
    resources: [...(await listDocuments(documents)), QUEUE, SETTINGS],
  }));
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [METRIC_TEMPLATE] }));
  server.setRequestHandler('completion/complete', ({ params }) => completeMetric(params));
  server.setRequestHandler('resources/read', async ({ params: { uri } }, context) => {
    requireStateFor(uri, context);
    if (uri === QUEUE.uri) return queue.read();
    if (uri === SETTINGS.uri) return readSettings(context);
    const result = readMetric(uri) ?? (await readDocument(documents, uri));
    if (!result) throw new ResourceNotFoundError(uri);
    return result;
  });

  // Since 2026-07-28 the SDK keeps the subscriptions, and drops an announcement that nobody listens for.
  const subscribed = new Set<string>();
  if (era === 'legacy') {
    server.setRequestHandler('resources/subscribe', ({ params: { uri } }) => {
      if (uri === QUEUE.uri) subscribed.add(uri);
      return {};
    });
    server.setRequestHandler('resources/unsubscribe', ({ params: { uri } }) => {
      subscribed.delete(uri);
      return {};
    });
  }
  server.onclose = queue.start(() => {
    if (era === 'modern' || subscribed.has(QUEUE.uri)) {
      server.sendResourceUpdated({ uri: QUEUE.uri }).catch(console.error);
    }
  });
  return mcp;
}

serveStdio(createServer, { onerror: (error) => console.error(error.message) });
