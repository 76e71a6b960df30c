import * as z from 'zod';
import type { ConnectOptions, RawExchange, ServerInfo } from '../../base/connection';
import { Failure, toFailure } from '../../base/failure';
import { Deadline } from '../../base/signals';
import { CLIENT_INFO } from '../client-info';
import { announceInitialized } from '../transport/channel';
import { Refusal } from '../transport/http-failures';
import { ERROR_CODES, type Message, META, RpcFailure, supportedIn } from '../wire/messages';
import { excerpt, flag, hint, icons, label, sifted } from '../wire/schemas';
import type { Link } from './link';

/** `modern` is 2026-07-28, which has no session; `legacy` is every revision before, which begin with `initialize`. */
export type Era = 'modern' | 'legacy';

const MODERN_REVISION = '2026-07-28';
/** The newest first. */
const LEGACY_REVISIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'] as const;
/** A few early servers answer with a draft. */
const ACCEPTED_REVISIONS: readonly string[] = [...LEGACY_REVISIONS, '2024-10-07'];
const CLIENT_CAPABILITIES = { elicitation: { form: {}, url: {} } };
const ENVELOPE = {
  [`${META}protocolVersion`]: MODERN_REVISION,
  [`${META}clientInfo`]: CLIENT_INFO,
  [`${META}clientCapabilities`]: CLIENT_CAPABILITIES,
};

/** Some servers write `true` for a capability. */
const offered = z.preprocess(
  (value) => (value === true ? {} : value),
  hint(z.object({ subscribe: flag, listChanged: flag })),
);
const extensions = hint(z.object({ [`${META}skills` as const]: z.object({ directoryRead: flag }) }));
const capabilities = z.object({
  resources: offered,
  completions: offered,
  logging: offered,
  tools: offered,
  extensions,
});
const serverInfo = hint(z.object({ name: label, version: label, icons }));
/** The result of `initialize` or of `server/discover`. */
const greeting = z.object({
  protocolVersion: z.string().catch(''),
  supportedVersions: sifted(z.string()).catch([]),
  capabilities: capabilities.partial().catch({}),
  serverInfo,
  _meta: hint(z.object({ [`${META}serverInfo` as const]: serverInfo })),
});

/** What a server said of itself. */
export interface Handshake {
  readonly info: ServerInfo;
  readonly capabilities: z.output<typeof greeting>['capabilities'];
  readonly raw: RawExchange;
}

/** The server answered the probe, but not as one of the new era would. */
export class NotModern extends Failure {}

/** Tries one era. After a failure the link is free for another try, unless its channel broke. */
export async function shakeHands(link: Link, era: Era, timeoutMs: number, options: ConnectOptions): Promise<Handshake> {
  using deadline = new Deadline(timeoutMs, options.signal, 'Check that it is an MCP server, and see its log.');
  link.envelope = era === 'modern' ? ENVELOPE : undefined;
  if (era === 'modern') return await discover(link, deadline.signal);
  let revision: string = LEGACY_REVISIONS[0];
  for (;;) {
    try {
      const handshake = await initialize(link, revision, deadline.signal);
      await announceInitialized((message) => link.send(message), options.log);
      return handshake;
    } catch (error) {
      const older = link.failure ? undefined : olderRevision(revision, toFailure(error));
      if (!older) throw error;
      options.log(`initialize with MCP ${revision} was refused. Offering ${older}.`);
      revision = older;
    }
  }
}

async function discover(link: Link, signal: AbortSignal, isRetry = false): Promise<Handshake> {
  const reply = await link.exchange('server/discover', {}, signal);
  const supported = supportedIn(reply.error?.data) ?? greeting.parse(reply.result ?? {}).supportedVersions;
  if (supported.includes(MODERN_REVISION)) {
    if (reply.result) return handshakeOf(reply, MODERN_REVISION);
    // A server that refuses a revision and names it as supported is asked once more.
    if (!isRetry) return discover(link, signal, true);
  }
  if (supported.length === 0) throw new NotModern('upstream', `The server does not speak MCP ${MODERN_REVISION}.`);
  throw new RpcFailure({ code: ERROR_CODES.unsupportedRevision, message: '', data: { supported } });
}

async function initialize(link: Link, offered: string, signal: AbortSignal): Promise<Handshake> {
  const params = { protocolVersion: offered, capabilities: CLIENT_CAPABILITIES, clientInfo: CLIENT_INFO };
  const reply = await link.exchange('initialize', params, signal);
  if (reply.error) throw new RpcFailure(reply.error);
  const revision = greeting.parse(reply.result).protocolVersion;
  if (ACCEPTED_REVISIONS.includes(revision)) return handshakeOf(reply, revision);
  throw new Failure('upstream', `The server's protocol version is not supported: "${excerpt(revision, 100)}".`);
}

/** A server should answer an unknown revision with its own, but some refuse it, in any words. */
function olderRevision(refused: string, failure: Failure): string | undefined {
  const { code, message } = failure;
  const older = LEGACY_REVISIONS.filter((revision) => revision < refused);
  const named = supportedIn(failure instanceof RpcFailure && failure.error.data);
  if (named) return older.find((revision) => named.includes(revision));
  const isBadRequest = code === ERROR_CODES.invalidParams || (failure instanceof Refusal && failure.status === 400);
  const speaksOfRevision = code !== undefined && /version|revision|protocol|\d{4}-\d\d-\d\d/i.test(message);
  return isBadRequest || speaksOfRevision ? older[0] : undefined;
}

function handshakeOf({ id, result, original }: Message, revision: string): Handshake {
  const { capabilities, serverInfo, _meta } = greeting.parse(result);
  const info = {
    ...(serverInfo ?? _meta?.[`${META}serverInfo`]),
    revision,
    hasResources: capabilities.resources !== undefined,
    hasTools: capabilities.tools !== undefined,
    // The first revision had completion, but no capability to announce it.
    hasCompletions: capabilities.completions !== undefined || revision < '2025-03-26',
    skills: capabilities.extensions?.[`${META}skills`],
  };
  return { info, capabilities, raw: { id, reply: original } };
}
