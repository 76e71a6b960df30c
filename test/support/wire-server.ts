// A scriptable MCP server, written straight on the wire so that it shares no assumptions with the SDK. Its handlers
// are closures of the test, on every wire: over stdio, a real child process relays to them.
//
//   const server = await startWireServer({ wire: 'stdio', era: 'modern', texts: { 'doc://a': 'Hello' } });
//   const connection = await connect(server.launch, options);
import { onTestFinished } from 'vitest';
import { Dispatcher } from './wire-server/dispatcher';
import { serveHttp } from './wire-server/http';
import { serveStdio } from './wire-server/stdio';
import type { Script, WireServer } from './wire-server/types';

export { never, RpcError } from './wire-server/dispatcher';
export type { Script, WireServer } from './wire-server/types';

export const EVERY_WIRE = [
  { wire: 'stdio', era: 'modern' },
  { wire: 'stdio', era: 'legacy' },
  { wire: 'http', era: 'modern' },
  { wire: 'http', era: 'legacy' },
  { wire: 'http-stream', era: 'modern' },
  { wire: 'http-stream', era: 'legacy' },
  { wire: 'socket', era: 'modern' },
  { wire: 'sse', era: 'legacy' },
] as const satisfies Script[];

/** The server stops when the test ends. A change to `script` applies to the next request. */
export async function startWireServer(script: Script): Promise<WireServer> {
  const dispatcher = new Dispatcher(script);
  const listener = await (script.wire === 'stdio' ? serveStdio(dispatcher) : serveHttp(dispatcher));
  onTestFinished(listener.stop);
  return {
    ...listener,
    received: (method) => dispatcher.received.filter((message) => method === undefined || message.method === method),
    starts: () => dispatcher.starts,
    subscribers: () => dispatcher.subscribers.size,
    updated: (uri, subscribed = uri) => dispatcher.updated(uri, subscribed),
    listChanged: (list) => dispatcher.listChanged(list),
  };
}
