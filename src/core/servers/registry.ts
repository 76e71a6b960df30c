import { Emitter } from '../model/emitter';
import { Failure } from '../model/failure';
import type { ConfiguredServer } from '../model/configured-server';
import { someOf } from '../model/wording';
import { Reader } from '../reading/reader';
import type { BodyCache } from '../reading/body-cache';
import { Lists } from './lists';
import type { SessionPorts } from './ports';
import { Session } from './session';

/** All that is known of one configured server. The same object stands for it until it leaves the configuration. */
export interface Server {
  readonly key: string;
  readonly session: Session;
  readonly lists: Lists;
  readonly reader: Reader;
}

/** The configured servers, by key. */
export class Registry {
  readonly #changed = new Emitter<Server | undefined>();
  readonly #forgot = new Emitter<Server>();
  /** The state or lists of one server changed; or, without one, which servers there are. */
  readonly onDidChange = this.#changed.event;
  readonly onDidForget = this.#forgot.event;
  #servers = new Map<string, Server>();

  constructor(
    private readonly configured: () => Promise<readonly ConfiguredServer[]>,
    private readonly ports: SessionPorts,
    private readonly memory: BodyCache,
  ) {}

  /** Every row, broken files too, as the configuration has them now. */
  async rows(): Promise<readonly Server[]> {
    const configured = await this.configured();
    const entries = new Map(configured.map((entry) => [entry.key, entry]));
    const before = this.#servers;
    this.#servers = new Map(configured.map((entry) => [entry.key, before.get(entry.key) ?? this.#create(entry)]));
    for (const [key, { session }] of before) {
      const entry = entries.get(key);
      const isSame = entry?.id === session.server.id && entry.blocked?.reason === session.server.blocked?.reason;
      session.server = entry ?? {
        ...session.server,
        blocked: { reason: 'disabled', message: 'It is no longer configured.' },
      };
      if (!isSame) void session.forget();
    }
    return [...this.#servers.values()];
  }

  async all(): Promise<readonly Server[]> {
    return (await this.rows()).filter(({ session }) => session.server.blocked?.reason !== 'broken-file');
  }

  /** To be called when the configuration has changed. */
  async reload(): Promise<void> {
    await this.rows();
    this.#changed.fire(undefined);
  }

  get(key: string): Server | undefined {
    return this.#servers.get(key);
  }

  /** For what was stored: another server of the same name must not stand in. */
  async byKey(key: string): Promise<Server> {
    await this.rows();
    const server = this.get(key);
    if (!server) throw new Failure('not-found', `The MCP server "${key}" is no longer configured.`);
    return server;
  }

  /** By key, by id (one from before an edit too), or by a name that only one server has. */
  async find(reference: string): Promise<Server> {
    const servers = await this.all();
    const byKey = this.get(reference) ?? this.get(reference.replace(/#[^#]*$/, ''));
    const named = servers.filter(({ session }) => session.server.name === reference);
    // The sample's key is its name, which must not shadow a server of the user's.
    if (byKey && !named.includes(byKey)) return byKey;
    if (named[0] && named.length === 1) return named[0];
    if (named.length === 0) throw new Failure('not-found', `No MCP server "${reference}" is configured.`);
    const ids = someOf(named.map(({ session }) => session.server.id));
    throw new Failure('not-found', `Several servers are named "${reference}". Use an id: ${ids}.`);
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.#servers.values()].map(({ session }) => session.disconnect()));
  }

  #create(entry: ConfiguredServer): Server {
    const session = new Session(entry, this.ports);
    const lists = new Lists(session);
    const server = { key: entry.key, session, lists, reader: new Reader(session, lists, this.memory) };
    session.onDidChange(() => this.#changed.fire(server));
    lists.catalog.onDidChange(() => this.#changed.fire(server));
    session.onDidForget(() => this.#forgot.fire(server));
    return server;
  }
}
