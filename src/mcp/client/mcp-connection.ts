import { type Client, ProtocolError, SdkError, SdkErrorCode } from '@modelcontextprotocol/client';
import type {
  AskableRequest,
  BareConnection,
  CallReply,
  CallRequest,
  CompletionRequest,
  Page,
  QuestionsReply,
  RawAccess,
  ReadReply,
  ReadRequest,
  RequestLimits,
  ServerInfo,
  Subscription,
  Suggestions,
} from '../../base/connection';
import { cancelled, Failure, type FailureKind, isFailure, messageOf } from '../../base/failure';
import type { ResourceEntry, TemplateEntry } from '../../base/resource';
import type { Skill } from '../../base/skill';
import type { Tool } from '../../base/tool';
import { shortJson } from '../../secrets/short-json';
import { Deadline } from '../async';
import { CLIENT_CAPABILITIES, CLIENT_INFO } from '../client-info';
import { Interruption } from '../transport/channel';
import { Refusal } from '../transport/http-failures';
import { MIRRORED } from '../transport/http-headers';
import { excerpt, jsonObject } from '../wire/schemas';
import { assertKnownType, ERROR_CODES, meansAbsent, supportedIn } from '../wire/messages';
import { parseResourcePage, parseSkillPage, parseSuggestions, parseTemplatePage, parseToolPage } from '../wire/pages';
import { parseCallResult, parseContents, parseInputRequired, parsePagesToVisit } from '../wire/read-results';
import { parseSkill, skillSettingsIn } from '../wire/skill-entries';
import { mirroredValues } from '../wire/tools';
import { LegacyQuestions } from './legacy-questions';
import type { Exchange, Link } from './link';
import { rawAccess } from './raw-access';
import type { Call, Requester } from './requester';
import { legacySubscriptions, modernSubscriptions, type Subscribe } from './subscriptions';

const READ_ERRORS: Call['kinds'] = {
  [ERROR_CODES.invalidParams]: 'not-found',
  [ERROR_CODES.resourceNotFound]: 'not-found',
};

const META = 'io.modelcontextprotocol/';
/** From 2026-07-28 on, a server logs only for a request that asks it to. */
const ASK_FOR_LOG = { [`${META}logLevel`]: 'info' };

/**
 * A link after its handshake, as a `BareConnection`. The SDK's client has made the handshake, and takes
 * what the server sends unasked. Requests go past it: it would refuse a whole result for one sloppy field.
 */
export class McpConnection implements BareConnection, Requester {
  readonly info: ServerInfo;
  readonly raw: RawAccess;
  readonly ended: BareConnection['ended'];
  readonly isModern: boolean;
  readonly envelope: Requester['envelope'];
  readonly #meta: Requester['envelope'];
  readonly #subscribe: Subscribe;
  readonly #legacyQuestions: LegacyQuestions | undefined;

  constructor(
    readonly client: Client,
    readonly link: Link,
    private readonly limits: () => RequestLimits,
  ) {
    const skills = skillSettingsIn(jsonObject.safeParse(link.handshake.reply).data?.result);
    this.info = { ...describe(client), skills };
    this.ended = link.ended;
    this.isModern = client.getProtocolEra() === 'modern';
    this.envelope = this.isModern ? envelopeOf(this.info.revision) : undefined;
    const mayLog = this.isModern && client.getServerCapabilities()?.logging;
    this.#meta = mayLog ? { ...this.envelope, ...ASK_FOR_LOG } : this.envelope;
    this.#subscribe = this.isModern ? modernSubscriptions(this) : legacySubscriptions(this);
    this.#legacyQuestions = this.isModern ? undefined : new LegacyQuestions(this);
    this.raw = rawAccess(this, this.#subscribe);
  }

  async listResources(cursor: string | undefined, signal: AbortSignal): Promise<Page<ResourceEntry>> {
    const result = this.request(pageCall('resources/list', cursor), signal);
    return parseResourcePage(await orWithoutMethod(result, { resources: [] }));
  }

  async listTemplates(cursor: string | undefined, signal: AbortSignal): Promise<Page<TemplateEntry>> {
    const result = this.request(pageCall('resources/templates/list', cursor), signal);
    return parseTemplatePage(await orWithoutMethod(result, { resourceTemplates: [] }));
  }

  async listSkills(cursor: string | undefined, signal: AbortSignal): Promise<Page<Skill>> {
    return parseSkillPage(await this.request(pageCall('skills/list', cursor), signal));
  }

  async getSkill(uri: string, signal: AbortSignal): Promise<Skill | undefined> {
    try {
      const skill = parseSkill((await this.request({ method: 'skills/get', params: { uri } }, signal)).skill);
      return skill?.uri === uri ? skill : undefined;
    } catch (error) {
      if (isFailure(error) && meansAbsent(error.code)) return undefined;
      throw error;
    }
  }

  async listDirectory(uri: string, cursor: string | undefined, signal: AbortSignal): Promise<Page<ResourceEntry>> {
    const { method, params, kinds = READ_ERRORS } = pageCall('resources/directory/read', cursor);
    return parseResourcePage(await this.request({ method, params: { ...params, uri }, kinds }, signal));
  }

  read(request: ReadRequest): Promise<ReadReply> {
    const call = { method: 'resources/read', params: { uri: request.uri }, kinds: READ_ERRORS };
    return this.#askable(call, request, parseContents);
  }

  async listTools(cursor: string | undefined, signal: AbortSignal): Promise<Page<Tool>> {
    const result = this.request(pageCall('tools/list', cursor), signal);
    return parseToolPage(await orWithoutMethod(result, { tools: [] }), this.isModern && this.link.hasPerRequestStream);
  }

  callTool(request: CallRequest): Promise<CallReply> {
    const { tool, values } = request;
    const params = { name: tool.name, arguments: values, [MIRRORED]: mirroredValues(tool, values) };
    return this.#askable({ method: 'tools/call', params }, request, parseCallResult);
  }

  async complete({ uriTemplate, variable, typed, earlier, signal }: CompletionRequest): Promise<Suggestions> {
    const params = {
      ref: { type: 'ref/resource', uri: uriTemplate },
      argument: { name: variable, value: typed },
      context: { arguments: earlier },
    };
    const result = this.request({ method: 'completion/complete', params }, signal);
    return parseSuggestions(await orWithoutMethod(result, { completion: { values: [] } }));
  }

  async watchResource(uri: string, notify: (updatedUri: string) => void): Promise<Subscription | undefined> {
    if (!this.client.getServerCapabilities()?.resources?.subscribe) return undefined;
    return this.#subscribe({ uri, notify });
  }

  async watchLists(onChange: () => void): Promise<Subscription | undefined> {
    const { resources, tools } = this.client.getServerCapabilities() ?? {};
    if (!resources?.listChanged && !tools?.listChanged) return undefined;
    const lists = { resourcesListChanged: resources?.listChanged, toolsListChanged: tools?.listChanged };
    return this.#subscribe({ uri: undefined, lists, notify: () => onChange() });
  }

  close(): Promise<void> {
    return this.link.end();
  }

  deadline(caller?: AbortSignal): Deadline {
    return new Deadline(this.limits().timeoutMs, caller);
  }

  async request(call: Call, caller?: AbortSignal): Promise<Record<string, unknown>> {
    using deadline = this.deadline(caller);
    return await this.requestWithin(deadline, call);
  }

  async requestWithin({ signal }: Deadline, { method, params, kinds }: Call): Promise<Record<string, unknown>> {
    const send = (): Promise<Exchange> => this.link.exchange(method, { ...params, _meta: this.#meta }, signal);
    try {
      // A request whose reply was lost can go again, but a call may cost money or quota.
      const { reply } = await send().catch((error: unknown) => {
        if (error instanceof Interruption && method !== 'tools/call') return send();
        throw error;
      });
      if ('error' in reply) throw new ProtocolError(reply.error.code, reply.error.message, reply.error.data);
      if (this.isModern) assertKnownType(reply.result, method);
      return reply.result;
    } catch (error) {
      throw this.explain(signal.aborted ? signal.reason : error, kinds);
    }
  }

  /** A server that was replaced by one of the other era ends the connection, so that the next one detects it anew. */
  explain(error: unknown, kinds?: Call['kinds']): Failure {
    const failure = this.link.failure ?? explain(error, kinds);
    const wantsHandshake = this.isModern && failure instanceof Refusal && failure.status === 400 && failure.code;
    if (!this.link.failure && (wantsHandshake || failure.code === ERROR_CODES.unsupportedRevision)) {
      void this.link.end(new Failure('unavailable', `The server has changed its protocol. ${failure.message}`));
    }
    return this.link.failure ?? failure;
  }

  /** One round of a read or a call. A result that a question may have shaped is not to be cached. */
  async #askable<Reply>(
    call: Call,
    request: AskableRequest,
    parse: (result: Record<string, unknown>) => Reply,
  ): Promise<Reply | QuestionsReply> {
    const { round, signal } = request;
    if (!this.#legacyQuestions) {
      const inputResponses = round && Object.keys(round.answers).length > 0 ? round.answers : undefined;
      const params = { ...call.params, inputResponses, requestState: round?.state };
      const result = await this.request({ ...call, params }, signal);
      if (result.resultType === 'input_required') return parseInputRequired(result);
      return parse(round ? { ...result, ttlMs: 0 } : result);
    }
    // The only rounds of this era are pages to visit, and the server has no way to hear a refusal.
    if (Object.values(round?.answers ?? {}).some(({ action }) => action !== 'accept')) throw cancelled();
    try {
      const { result, asked } = await this.#legacyQuestions.read(call, request);
      return parse(asked || round ? { ...result, ttlMs: 0 } : result);
    } catch (error) {
      if (isFailure(error) && error.code === ERROR_CODES.visitPageFirst && error.cause instanceof ProtocolError) {
        return parsePagesToVisit(error.cause.data);
      }
      throw error;
    }
  }
}

/** Whatever a request threw, in our words. `kinds` says what an error code means for the request at hand. */
export function explain(error: unknown, kinds: Readonly<Record<number, FailureKind>> = {}): Failure {
  if (isFailure(error)) return error;
  if (error instanceof ProtocolError) {
    const { code, message } = error;
    const data = error.data ?? undefined;
    const revisions = code === ERROR_CODES.unsupportedRevision ? supportedIn(data)?.join(', ') : undefined;
    if (revisions) {
      return new Failure('upstream', `The server speaks only MCP ${excerpt(revisions, 100)}.`, { code, cause: error });
    }
    return new Failure(kinds[code] ?? 'upstream', `The server says: ${excerpt(message)} (${code})`, {
      code,
      data: data === undefined ? undefined : shortJson(data),
      cause: error,
    });
  }
  if (error instanceof Error && isFailure(error.cause)) return error.cause;
  const timedOut = error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
  return new Failure(timedOut ? 'timeout' : 'upstream', excerpt(messageOf(error)), { cause: error });
}

function describe(client: Client): ServerInfo {
  const { name, version, icons } = client.getServerVersion() ?? {};
  const { resources, completions, tools } = client.getServerCapabilities() ?? {};
  const revision = client.getNegotiatedProtocolVersion() ?? '';
  return {
    name: name || undefined,
    version: version || undefined,
    icons,
    revision,
    hasResources: resources !== undefined,
    hasTools: tools !== undefined,
    // The first revision had completion, but no capability to announce it.
    hasCompletions: completions !== undefined || revision < '2025-03-26',
  };
}

function envelopeOf(revision: string): Record<string, unknown> {
  return {
    [`${META}protocolVersion`]: revision,
    [`${META}clientInfo`]: CLIENT_INFO,
    [`${META}clientCapabilities`]: CLIENT_CAPABILITIES,
  };
}

function pageCall(method: string, cursor: string | undefined): Call {
  const kinds = { [ERROR_CODES.invalidParams]: 'stale-cursor' } as const;
  return cursor === undefined ? { method, params: {} } : { method, params: { cursor }, kinds };
}

async function orWithoutMethod(result: Promise<object>, empty: object): Promise<object> {
  return result.catch((error: unknown) => {
    if (isFailure(error) && error.code === ERROR_CODES.methodNotFound) return empty;
    throw error;
  });
}
