import type {
  AskableRequest,
  BareConnection,
  CallReply,
  CallRequest,
  CompletionRequest,
  ConnectOptions,
  Page,
  QuestionsReply,
  RawAccess,
  ReadReply,
  ReadRequest,
  ServerInfo,
  Subscription,
  Suggestions,
} from '../../base/connection';
import { cancelled, isFailure } from '../../base/failure';
import type { ResourceEntry, TemplateEntry } from '../../base/resource';
import { unlessAborted } from '../../base/signals';
import type { Skill } from '../../base/skill';
import type { Tool } from '../../base/tool';
import { MIRRORED } from '../transport/http-headers';
import { ERROR_CODES, type Fields, meansAbsent, RpcFailure } from '../wire/messages';
import { parseResourcePage, parseSkillPage, parseSuggestions, parseTemplatePage, parseToolPage } from '../wire/pages';
import { parseCallResult, parseContents, parseInputRequired, parsePagesToVisit } from '../wire/read-results';
import { parseSkill } from '../wire/skill-entries';
import { mirroredValues } from '../wire/tools';
import type { Handshake } from './handshake';
import { LegacyQuestions } from './legacy-questions';
import type { Link } from './link';
import { type Call, Requester } from './requester';
import { Subscriptions } from './subscriptions';

const READ_ERRORS = { [ERROR_CODES.invalidParams]: 'not-found', [ERROR_CODES.resourceNotFound]: 'not-found' } as const;
const CURSOR_ERRORS = { [ERROR_CODES.invalidParams]: 'stale-cursor' } as const;

/** A link after its handshake, as a `BareConnection`. */
export class McpConnection implements BareConnection {
  readonly info: ServerInfo;
  readonly raw: RawAccess;
  readonly ended: BareConnection['ended'];
  readonly #requester: Requester;
  readonly #subscriptions: Subscriptions;
  readonly #legacyQuestions: LegacyQuestions | undefined;
  /** The number of the last page of each list, for the trace. */
  readonly #pages = new Map<string, number>();

  constructor(
    readonly link: Link,
    private readonly handshake: Handshake,
    options: ConnectOptions,
  ) {
    this.info = handshake.info;
    this.ended = link.ended;
    this.#requester = new Requester(link, options, handshake.capabilities.logging !== undefined);
    this.#subscriptions = new Subscriptions(this.#requester);
    this.#legacyQuestions = link.envelope ? undefined : new LegacyQuestions(this.#requester);
    this.raw = {
      handshake: handshake.raw,
      conduct: link.conduct,
      exchange: async (method, params, signal) => {
        using deadline = this.#requester.deadline(signal);
        const { id, original } = await link.exchange(method, params, deadline.signal).catch((error: unknown) => {
          throw this.#requester.failureOf(error);
        });
        return { id, reply: original };
      },
      acceptsSubscription: async (uri, signal) => {
        const wanted = uri === undefined ? { resourcesListChanged: true } : { resourceSubscriptions: [uri] };
        const tried = this.#subscriptions.add(wanted, () => undefined);
        tried.then((subscription) => subscription?.close()).catch(() => undefined);
        return (await unlessAborted(tried, signal)) !== undefined;
      },
    };
  }

  async listResources(cursor: string | undefined, signal: AbortSignal): Promise<Page<ResourceEntry>> {
    return parseResourcePage(await this.#page('resources/list', cursor, signal, { resources: [] }));
  }

  async listTemplates(cursor: string | undefined, signal: AbortSignal): Promise<Page<TemplateEntry>> {
    return parseTemplatePage(await this.#page('resources/templates/list', cursor, signal, { resourceTemplates: [] }));
  }

  async listTools(cursor: string | undefined, signal: AbortSignal): Promise<Page<Tool>> {
    const mirrors = this.link.envelope !== undefined && this.link.channel.kind === 'http';
    return parseToolPage(await this.#page('tools/list', cursor, signal, { tools: [] }), mirrors);
  }

  async listSkills(cursor: string | undefined, signal: AbortSignal): Promise<Page<Skill>> {
    return parseSkillPage(await this.#page('skills/list', cursor, signal));
  }

  async listDirectory(uri: string, cursor: string | undefined, signal: AbortSignal): Promise<Page<ResourceEntry>> {
    const kinds = cursor === undefined ? READ_ERRORS : CURSOR_ERRORS;
    const call = { method: 'resources/directory/read', uri, params: { uri, cursor }, kinds };
    return parseResourcePage(await this.#requester.request(call, signal));
  }

  async getSkill(uri: string, signal: AbortSignal): Promise<Skill | undefined> {
    try {
      const result = await this.#requester.request({ method: 'skills/get', uri, params: { uri } }, signal);
      const skill = parseSkill(result.skill);
      return skill?.uri === uri ? skill : undefined;
    } catch (error) {
      if (isFailure(error) && meansAbsent(error.code)) return undefined;
      throw error;
    }
  }

  read(request: ReadRequest): Promise<ReadReply> {
    const call = { method: 'resources/read', params: { uri: request.uri }, kinds: READ_ERRORS };
    return this.#askable(call, request, parseContents);
  }

  callTool(request: CallRequest): Promise<CallReply> {
    const { tool, values } = request;
    const params = { name: tool.name, arguments: values, [MIRRORED]: mirroredValues(tool, values) };
    return this.#askable({ method: 'tools/call', uri: tool.name, params }, request, parseCallResult);
  }

  async complete({ uriTemplate: uri, variable, typed, earlier, signal }: CompletionRequest): Promise<Suggestions> {
    const params = {
      ref: { type: 'ref/resource', uri },
      argument: { name: variable, value: typed },
      context: { arguments: earlier },
    };
    const call = { method: 'completion/complete', uri, params, fallback: { completion: { values: [] } } };
    return parseSuggestions(await this.#requester.request(call, signal));
  }

  async watchResource(uri: string, onUpdate: (updatedUri: string) => void): Promise<Subscription | undefined> {
    if (!this.handshake.capabilities.resources?.subscribe) return undefined;
    return this.#subscriptions.add({ resourceSubscriptions: [uri] }, onUpdate);
  }

  async watchLists(onChange: () => void): Promise<Subscription | undefined> {
    const { resources, tools } = this.handshake.capabilities;
    if (!resources?.listChanged && !tools?.listChanged) return undefined;
    const wanted = { resourcesListChanged: resources?.listChanged, toolsListChanged: tools?.listChanged };
    return this.#subscriptions.add(wanted, () => onChange());
  }

  close(): Promise<void> {
    return this.link.end();
  }

  #page(method: string, cursor: string | undefined, signal: AbortSignal, fallback?: Fields): Promise<Fields> {
    const page = cursor === undefined ? 1 : (this.#pages.get(method) ?? 0) + 1;
    this.#pages.set(method, page);
    const kinds = cursor === undefined ? undefined : CURSOR_ERRORS;
    return this.#requester.request({ method, page, params: { cursor }, kinds, fallback }, signal);
  }

  /** One round of a read or a call. A result that a question may have shaped is not to be cached. */
  async #askable<Reply>(
    call: Call,
    request: AskableRequest,
    parse: (result: Fields) => Reply,
  ): Promise<Reply | QuestionsReply> {
    const { round, signal } = request;
    if (!this.#legacyQuestions) {
      const inputResponses = round && Object.keys(round.answers).length > 0 ? round.answers : undefined;
      const params = { ...call.params, inputResponses, requestState: round?.state };
      const result = await this.#requester.request({ ...call, params }, signal);
      if (result.resultType === 'input_required') return parseInputRequired(result);
      return parse(round ? { ...result, ttlMs: 0 } : result);
    }
    // The only rounds of this era are pages to visit, and the server has no way to hear a refusal.
    if (Object.values(round?.answers ?? {}).some(({ action }) => action !== 'accept')) throw cancelled();
    try {
      const result = await this.#legacyQuestions.read(call, request);
      return parse(round ? { ...result, ttlMs: 0 } : result);
    } catch (error) {
      const wantsVisit = error instanceof RpcFailure && error.code === ERROR_CODES.visitPageFirst;
      if (wantsVisit) return parsePagesToVisit(error.error.data);
      throw error;
    }
  }
}
