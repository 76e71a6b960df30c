import { Client, SdkError } from '@modelcontextprotocol/client';
import { unlessAborted } from '../../core/async/shared-work';
import type { ConnectOptions } from '../../core/model/connection';
import { CLIENT_INFO } from '../client-info';
import { Deadline, FOREVER_MS } from '../async';
import { explain, McpConnection } from './mcp-connection';
import { NotModern } from './handshake-failures';
import type { Link } from './link';

/** `modern` is 2026-07-28, which has no session; `legacy` is every revision before, which begin with `initialize`. */
export type Era = 'modern' | 'legacy';

const MODERN_REVISION = '2026-07-28';

/** Tries one era. After a failure the link is free for another try, unless its channel broke. */
export async function shakeHands(
  link: Link,
  era: Era,
  timeoutMs: number,
  options: ConnectOptions,
): Promise<McpConnection> {
  const client = new Client(CLIENT_INFO, {
    capabilities: { elicitation: { form: {}, url: {} } },
    versionNegotiation: { mode: era === 'modern' ? { pin: MODERN_REVISION } : 'legacy' },
  });
  using deadline = new Deadline(timeoutMs, options.signal, 'Check that it is an MCP server, and see its log.');
  const connecting = client.connect(link, { timeout: FOREVER_MS });
  try {
    await unlessAborted(connecting, deadline.signal);
    return new McpConnection(client, link, options.limits);
  } catch (error) {
    await link.close();
    // The SDK lets go of the link on its way out, which must not hit the next client.
    await new Promise(setImmediate);
    const failure = link.failure ?? explain(error);
    const refusedProbe = error instanceof SdkError && failure.cause === error;
    throw refusedProbe ? new NotModern('upstream', `The server does not speak MCP ${MODERN_REVISION}.`) : failure;
  }
}
