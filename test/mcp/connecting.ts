import { tmpdir } from 'node:os';
import { onTestFinished, vi } from 'vitest';
import type {
  BareConnection as Connection,
  ConnectOptions,
  ReadRequest,
  RequestLimits,
  StoredText,
} from '../../src/base/connection';
import type { Launch, StdioLaunch } from '../../src/base/configured-server';
import { connect } from '../../src/mcp/index';
import { type Script, startWireServer, type WireServer } from '../support/wire-server';

export const signal = new AbortController().signal;

/** For esbuild, as the product is built: the default build of jsonc-parser cannot be bundled. */
export const FOR_NODE = { bundle: true, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

export interface TestOptions extends ConnectOptions {
  readonly logged: string[];
  readonly settings: { -readonly [Key in keyof RequestLimits]: number };
}

function storedText(): StoredText {
  let stored: string | undefined;
  return { get: async () => stored, set: async (value) => void (stored = value) };
}

export function testOptions(): TestOptions {
  const logged: string[] = [];
  const settings = { timeoutMs: 30_000, maxResponseBytes: 2 ** 20 };
  const log = (line: string): void => void logged.push(line);
  return { signal, logged, settings, log, limits: () => settings, remembered: storedText(), credentials: storedText() };
}

/** No deadline passes in this test, however slow the machine, until it calls `vi.advanceTimersByTime`. */
export function stopClock(): void {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
}

/** The connection closes when the test ends. */
export async function connectTo(launch: Launch, options: ConnectOptions = testOptions()): Promise<Connection> {
  const connection = await connect(launch, options);
  onTestFinished(() => connection.close());
  return connection;
}

export async function serveAndConnect(
  script: Script,
): Promise<{ server: WireServer; connection: Connection; options: TestOptions }> {
  const [server, options] = [await startWireServer(script), testOptions()];
  return { server, options, connection: await connectTo(server.launch, options) };
}

export async function readText(connection: Connection, uri: string, more?: Partial<ReadRequest>): Promise<unknown> {
  const reply = await connection.read({ uri, signal, ...more });
  return reply.type === 'contents' ? reply.items[0]?.text : reply;
}

export function node(...args: string[]): StdioLaunch {
  return { transport: 'stdio', command: process.execPath, args, cwd: tmpdir(), env: {} };
}

/** A stdio server whose process runs `module` first. */
export async function preloaded(module: string): Promise<StdioLaunch> {
  const { launch } = await startWireServer({ wire: 'stdio', era: 'modern', texts: { 'doc://a': 'A' } });
  return node('--import', `data:text/javascript,${encodeURIComponent(module)}`, ...(launch as StdioLaunch).args);
}
