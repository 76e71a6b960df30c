import { Client, ProtocolError, SdkError, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/client';
import { unlessAborted } from '../../base/shared-work';
import type { ConnectOptions } from '../../base/connection';
import { type Failure, toFailure } from '../../base/failure';
import { CLIENT_CAPABILITIES, CLIENT_INFO } from '../client-info';
import { FOREVER_MS } from '../../base/signals';
import { Deadline } from '../async';
import { Refusal } from '../transport/http-failures';
import { ERROR_CODES, supportedIn } from '../wire/messages';
import { explain, McpConnection } from './mcp-connection';
import { NotModern } from './handshake-failures';
import type { Link } from './link';

/** `modern` is 2026-07-28, which has no session; `legacy` is every revision before, which begin with `initialize`. */
export type Era = 'modern' | 'legacy';

const MODERN_REVISION = '2026-07-28';
/** The newest first. */
const LEGACY_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'] as const;

/** Tries one era. After a failure the link is free for another try, unless its channel broke. */
export async function shakeHands(
  link: Link,
  era: Era,
  timeoutMs: number,
  options: ConnectOptions,
): Promise<McpConnection> {
  using deadline = new Deadline(timeoutMs, options.signal, 'Check that it is an MCP server, and see its log.');
  if (era === 'modern') return await offer(MODERN_REVISION, link, deadline, options);
  let revision: string = LEGACY_REVISIONS[0];
  for (;;) {
    try {
      return await offer(revision, link, deadline, options);
    } catch (error) {
      const older = link.failure ? undefined : olderRevision(revision, toFailure(error));
      if (!older) throw error;
      options.log(`initialize with MCP ${revision} was refused. Offering ${older}.`);
      revision = older;
    }
  }
}

/** A server should answer an unknown revision with its own, but some refuse it, in any words. */
function olderRevision(refused: string, failure: Failure): string | undefined {
  const { code, cause, message } = failure;
  const older = LEGACY_REVISIONS.filter((revision) => revision < refused);
  const named = supportedIn(cause instanceof ProtocolError && cause.data);
  if (named) return older.find((revision) => named.includes(revision));
  const isBadRequest = code === ERROR_CODES.invalidParams || (failure instanceof Refusal && failure.status === 400);
  const speaksOfRevision = code !== undefined && /version|revision|protocol|\d{4}-\d\d-\d\d/i.test(message);
  return isBadRequest || speaksOfRevision ? older[0] : undefined;
}

async function offer(
  revision: string,
  link: Link,
  deadline: Deadline,
  options: ConnectOptions,
): Promise<McpConnection> {
  const client = new Client(CLIENT_INFO, {
    capabilities: CLIENT_CAPABILITIES,
    versionNegotiation: { mode: revision === MODERN_REVISION ? { pin: revision } : 'legacy' },
    // The SDK offers the first, and accepts any.
    supportedProtocolVersions: [...new Set([revision, ...SUPPORTED_PROTOCOL_VERSIONS])],
  });
  const connecting = client.connect(link, { timeout: FOREVER_MS });
  try {
    await unlessAborted(connecting, deadline.signal);
    return new McpConnection(client, link, options.limits);
  } catch (error) {
    await link.close();
    // The SDK closes the link once more as it fails. That must happen before the next client uses it.
    await new Promise(setImmediate);
    const failure = link.failure ?? explain(error);
    const refusedProbe = error instanceof SdkError && failure.cause === error;
    throw refusedProbe ? new NotModern('upstream', `The server does not speak MCP ${MODERN_REVISION}.`) : failure;
  }
}
