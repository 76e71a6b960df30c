import type { Context, Handler, Json, Message, Peer, Script } from './types';

const MODERN = '2026-07-28';
const META = 'io.modelcontextprotocol/';
const SERVER_INFO = { name: 'wire-server', version: '1.2.3' };
const CAPABILITIES = { resources: { subscribe: true, listChanged: true }, completions: {} };

export const never = (): Promise<never> => new Promise(() => undefined);

export class RpcError {
  constructor(
    readonly code: number,
    readonly message: string,
    readonly data?: unknown,
  ) {}
}

/** The protocol, apart from any wire. */
export class Dispatcher {
  readonly received: Message[] = [];
  /** A `subscriptions/listen` request, or a legacy client's one stream, which has no id. */
  readonly subscribers = new Set<{ write: Peer['write']; id?: Message['id']; filter?: Json }>();
  starts = 0;
  readonly #legacyUris = new Set<string>();
  readonly #questions = new Map<Message['id'], (reply: Message) => void>();

  constructor(readonly script: Script) {}

  async handle(message: Message, peer: Peer): Promise<Message | undefined> {
    const { id, method, params = {} } = message;
    this.received.push(message);
    if (method === undefined) this.#questions.get(id)?.(message);
    if (method === 'notifications/cancelled') this.forget((subscriber) => subscriber.id === params.requestId);
    if (method === undefined || id === undefined) return undefined;
    try {
      const modern = this.script.era === 'modern';
      if (modern && params._meta?.[`${META}protocolVersion`] !== MODERN) {
        throw new RpcError(-32022, 'Unsupported protocol version', { supported: [MODERN], requested: 'older' });
      }
      const handler = this.script.handlers?.[method] ?? this.#defaults()[method];
      if (!handler) throw new RpcError(-32601, 'Method not found');
      const result = await handler(params, this.#context(id, peer));
      return { id, result: modern ? { resultType: 'complete', ...result } : result };
    } catch (error) {
      return { id, error: error instanceof RpcError ? error : new RpcError(-32603, String(error)) };
    }
  }

  forget(matches: (subscriber: { write: Peer['write']; id?: Message['id'] }) => boolean): void {
    for (const subscriber of this.subscribers) if (matches(subscriber)) this.subscribers.delete(subscriber);
  }

  updated(uri: string, subscribed: string): void {
    this.#notify('notifications/resources/updated', { uri }, (filter) =>
      filter ? filter.resourceSubscriptions?.includes(subscribed) : this.#legacyUris.has(subscribed),
    );
  }

  listChanged(list: 'resources' | 'tools' = 'resources'): void {
    this.#notify(`notifications/${list}/list_changed`, {}, (filter) => !filter || filter[`${list}ListChanged`]);
  }

  #notify(method: string, params: Json, wants: (filter: Json | undefined) => boolean): void {
    for (const { write, id, filter } of this.subscribers) {
      const tag = id === undefined ? {} : { _meta: { [`${META}subscriptionId`]: id } };
      if (wants(filter)) write(serialize({ method, params: { ...params, ...tag } }));
    }
  }

  #context(id: Message['id'], peer: Peer): Context {
    const ask: Context['ask'] = (method, params) =>
      new Promise((resolve) => {
        const questionId = `question-${this.#questions.size}`;
        this.#questions.set(questionId, resolve);
        peer.write(serialize({ id: questionId, method, params }));
      });
    return { ...peer, id, ask };
  }

  #defaults(): Record<string, Handler> {
    const { era, texts = {}, capabilities = CAPABILITIES } = this.script;
    const common: Record<string, Handler> = {
      'resources/list': () => ({ resources: Object.keys(texts).map((uri) => ({ uri, name: uri })) }),
      'resources/read': ({ uri }) => {
        if (!(uri in texts)) throw new RpcError(era === 'modern' ? -32602 : -32002, 'No such resource');
        return { contents: [{ uri, text: texts[uri] }] };
      },
    };
    const modern: Record<string, Handler> = {
      'server/discover': () => ({
        supportedVersions: [MODERN],
        capabilities,
        _meta: { [`${META}serverInfo`]: SERVER_INFO },
      }),
      'subscriptions/listen': ({ notifications }, { id, write }) => {
        const params = { notifications, _meta: { [`${META}subscriptionId`]: id } };
        write(serialize({ method: 'notifications/subscriptions/acknowledged', params }));
        this.subscribers.add({ write, id, filter: notifications });
        return never();
      },
    };
    const legacy: Record<string, Handler> = {
      initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities, serverInfo: SERVER_INFO }),
      'resources/subscribe': ({ uri }) => (this.#legacyUris.add(uri), {}),
      'resources/unsubscribe': ({ uri }) => (this.#legacyUris.delete(uri), {}),
    };
    return { ...common, ...(era === 'modern' ? modern : legacy) };
  }
}

export function serialize(message: Message): string {
  return JSON.stringify({ jsonrpc: '2.0', ...message });
}
