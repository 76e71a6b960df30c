import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { type Dispatcher, serialize } from './dispatcher';
import type { Listener, Message, Peer } from './types';

const MODERN_STATUSES: Record<number, number> = { [-32022]: 400, [-32601]: 404 };

export async function serveHttp(dispatcher: Dispatcher): Promise<Listener> {
  const { script } = dispatcher;
  /** With the stream of each, on the old HTTP+SSE. */
  const sessions = new Map<unknown, Peer | undefined>();

  function peerOn(response: ServerResponse): Peer {
    const write = (data: string): void => void openStream(response).write(`data: ${data}\n\n`);
    response.on('close', () => dispatcher.forget((subscriber) => subscriber.write === write));
    return { write, hangUp: () => openStream(response).socket?.end() };
  }

  async function oldSse(request: IncomingMessage, response: ServerResponse, message?: Message): Promise<unknown> {
    if (!message) {
      const [peer, path] = [peerOn(response), `/messages?session=${randomUUID()}`];
      sessions.set(path, peer);
      dispatcher.subscribers.add(peer);
      return openStream(response).write(`event: endpoint\ndata: ${path}\n\n`);
    }
    const peer = sessions.get(request.url);
    response.writeHead(peer ? 202 : 404).end();
    const reply = peer && (await dispatcher.handle(message, peer));
    return reply && peer.write(serialize(reply));
  }

  async function streamable(request: IncomingMessage, response: ServerResponse, message?: Message): Promise<unknown> {
    const session = request.headers['mcp-session-id'];
    if (script.era === 'legacy' && message?.method === 'initialize') {
      const id = randomUUID();
      sessions.set(id, undefined);
      response.setHeader('mcp-session-id', id);
    } else if (script.era === 'legacy' && !sessions.has(session) && message?.method !== 'server/discover') {
      const refusal = serialize({ error: { code: -32000, message: 'No valid session' } });
      return response.writeHead(session ? 404 : 400).end(refusal);
    }
    if (!message) {
      if (script.era === 'modern') return response.writeHead(405).end();
      if (request.method === 'DELETE') return (sessions.delete(session), response.end());
      return dispatcher.subscribers.add(peerOn(openStream(response)));
    }
    response.on('close', () => (message.abandoned = !response.writableEnded));
    const peer = peerOn(response);
    const reply = await dispatcher.handle(message, peer);
    if (!reply) return response.writeHead(202).end();
    const status = (script.era === 'modern' && MODERN_STATUSES[reply.error?.code]) || 200;
    if (response.headersSent || (script.wire === 'http-stream' && status === 200)) {
      return (peer.write(serialize(reply)), response.end());
    }
    response.writeHead(status, { 'content-type': 'application/json', 'content-encoding': 'gzip' });
    return response.end(gzipSync(serialize(reply)));
  }

  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    const message = body ? { ...JSON.parse(body), headers: request.headers, url: request.url } : undefined;
    if (script.intercept?.(request, response, message)) return;
    await (script.wire === 'sse' ? oldSse : streamable)(request, response, message);
  });
  const url = await (script.wire === 'socket' ? listenOnSocket(server) : listenOnLoopback(server));
  const crash = (): void => (sessions.clear(), server.closeAllConnections());
  return { launch: { transport: 'http', url, headers: {} }, crash, stop: () => (server.close(), crash()) };
}

function openStream(response: ServerResponse): ServerResponse {
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  return response;
}

async function listenOnLoopback(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`;
}

async function listenOnSocket(server: Server): Promise<string> {
  const name = `wire-${randomUUID().slice(0, 8)}`;
  const windows = process.platform === 'win32';
  const path = windows ? `\\\\.\\pipe\\${name}` : `${tmpdir()}/${name}.sock`;
  await once(server.listen(path), 'listening');
  return windows ? `pipe:///pipe/${name}#/mcp` : `unix://${path}#/mcp`;
}
