import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { type Dispatcher, serialize } from './dispatcher';
import type { Listener } from './types';

const RELAY = fileURLToPath(new URL('relay.mjs', import.meta.url));

export async function serveStdio(dispatcher: Dispatcher): Promise<Listener> {
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    dispatcher.starts++;
    sockets.add(socket);
    const peer = { write: (text: string) => void socket.write(`${text}\n`), hangUp: () => void socket.end() };
    if (dispatcher.script.era === 'legacy') dispatcher.subscribers.add(peer);
    socket.on('close', () => dispatcher.forget(({ write }) => write === peer.write));
    createInterface({ input: socket })
      .on('error', () => undefined)
      .on('line', async (line) => {
        const reply = await dispatcher.handle(JSON.parse(line), peer);
        if (reply) peer.write(serialize(reply));
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const args = [RELAY, String((server.address() as AddressInfo).port)];
  const crash = (): void => sockets.forEach((socket) => socket.end());
  return {
    launch: { transport: 'stdio', command: process.execPath, args, cwd: tmpdir(), env: {} },
    crash,
    stop: () => (crash(), void server.close()),
  };
}
