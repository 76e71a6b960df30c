import { once } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { type CallToolResult, CLIENT_INFO_META_KEY, McpServer, type ServerContext } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { contributes, version } from '../../package.json';
import { type AgentAccess, type AgentAnswer, readInput, searchInput } from '../agents/agent-access';
import { failureText } from '../agents/failure-text';
import { chunkBytesOf } from '../delivery/chunks';
import { quoted } from '../delivery/envelope';
import { explanationOf, say } from './output';

const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true };

const clientInfo = z.object({ [CLIENT_INFO_META_KEY]: z.object({ name: z.string() }) });

export interface Offer {
  /** Of the servers that are open. */
  readonly names: readonly string[];
  /** The size of an answer, in place of the one that is known for the client. */
  readonly chunkBytes: number | undefined;
}

/** Chat's agents read the same words. */
function descriptionOf(tool: 'search' | 'read'): string {
  return contributes.languageModelTools.find(({ name }) => name === `mcpResources_${tool}`)?.modelDescription ?? '';
}

async function resultOf(answering: Promise<AgentAnswer>): Promise<CallToolResult> {
  try {
    const { text, images } = await answering;
    const pictures = images.map(({ bytes, mimeType }) => ({
      type: 'image' as const,
      data: Buffer.from(bytes).toString('base64'),
      mimeType,
    }));
    return { content: [{ type: 'text', text }, ...pictures] };
  } catch (error) {
    return { content: [{ type: 'text', text: failureText(error, explanationOf) }], isError: true };
  }
}

function createServer(access: AgentAccess, { names, chunkBytes }: Offer): McpServer {
  const server = new McpServer({ name: 'mcp-resources', version });
  const bytesFor = ({ mcpReq }: ServerContext): number => {
    const ofRequest = clientInfo.safeParse(mcpReq.envelope).data?.[CLIENT_INFO_META_KEY];
    // eslint-disable-next-line @typescript-eslint/no-deprecated -- before 2026-07-28, a client names itself only in the handshake
    return chunkBytes ?? chunkBytesOf((ofRequest ?? server.server.getClientVersion())?.name);
  };
  const description = `${descriptionOf('search')} The servers are ${names.map((name) => quoted(name)).join(', ')}.`;
  const search = { title: 'Search MCP resources', description, inputSchema: searchInput, annotations };
  const read = {
    title: 'Read an MCP resource',
    description: descriptionOf('read'),
    inputSchema: readInput,
    annotations,
  };
  server.registerTool('search', search, (input, call) =>
    resultOf(access.search(input, call.mcpReq.signal, bytesFor(call))),
  );
  server.registerTool('read', read, (input, call) => resultOf(access.read(input, call.mcpReq.signal, bytesFor(call))));
  return server;
}

/** Offers the agents' two tools on stdio, until the input ends. */
export async function serveToAgent(access: AgentAccess, offer: Offer): Promise<void> {
  // A first search would grow the room for young objects to 55 MB, and be no faster for it.
  setFlagsFromString('--semi-space-growth-factor=1');
  // The SDK pauses the input when the client has stopped listening, and its end is then never read.
  const ended = Promise.race(['end', 'close', 'pause'].map((event) => once(process.stdin, event)));
  serveStdio(() => createServer(access, offer), { onerror: (error) => say(explanationOf(error)) });
  await ended;
}
