import { digestOf } from '../base/json-digest';
import type { ConfiguredServer } from '../base/configured-server';
import { Emitter } from '../base/emitter';
import { Failure } from '../base/failure';
import { someOf } from '../base/wording';
import { forgetToolApprovals } from '../tools/approvals';
import { BodyPool } from './reading/body-cache';
import type { ResourceEvent } from './reading/reader';
import { Server } from './server';
import type { ServerPorts } from './session';
import { WORKSPACE } from './workspace/workspace';

const GONE = { reason: 'disabled', message: 'It is no longer configured.' } as const;

/** Changes with anything that is shown, but not when entries merely move within their files. */
export function appearanceOf(servers: readonly ConfiguredServer[]): string {
  return digestOf(servers.map((server) => ({ ...server, locations: server.locations.map(({ file }) => file) })));
}

/** The configured servers, by key, and the workspace. Only `update` changes the servers. */
export class Registry {
  readonly #changed = new Emitter<Server | undefined>();
  readonly #cacheReplaced = new Emitter<Server>();
  readonly #resourceEvents = new Emitter<ResourceEvent>();
  /** The state or lists of one server changed; or, without one, which servers there are. */
  readonly onDidChange = this.#changed.event;
  readonly onDidReplaceCache = this.#cacheReplaced.event;
  readonly onResourceEvent = this.#resourceEvents.event;
  readonly #pool = new BodyPool();
  readonly #workspace: Server;
  #servers = new Map<string, Server>();
  #appearance = appearanceOf([]);

  /** `whenCurrent` resolves once the configuration has been read, and `update` has been called with it. */
  constructor(
    private readonly ports: ServerPorts,
    private readonly whenCurrent: () => Promise<unknown>,
    private readonly hasWorkspace: () => boolean,
  ) {
    this.#workspace = this.#create(WORKSPACE);
  }

  /** Undefined without a folder, and in an untrusted workspace. */
  get workspace(): Server | undefined {
    return this.hasWorkspace() ? this.#workspace : undefined;
  }

  /** Takes over the configuration. A server that was edited, switched off or removed is disconnected and forgotten. */
  update(configured: readonly ConfiguredServer[]): void {
    const entries = new Map(configured.map((entry) => [entry.key, entry]));
    const before = this.#servers;
    this.#servers = new Map(configured.map((entry) => [entry.key, before.get(entry.key) ?? this.#create(entry)]));
    for (const [key, { session }] of before) {
      const entry = entries.get(key);
      const isSame = entry?.id === session.server.id && entry.unusable?.reason === session.server.unusable?.reason;
      session.server = entry ?? { ...session.server, unusable: GONE };
      if (!isSame) void session.forget();
    }
    const appearance = appearanceOf(configured);
    if (appearance === this.#appearance) return;
    this.#appearance = appearance;
    this.#changed.fire(undefined);
  }

  /** The servers, and one entry for each file that is too broken to have any. */
  async allWithBrokenFiles(): Promise<readonly Server[]> {
    await this.whenCurrent();
    return [...this.#servers.values()];
  }

  async all(): Promise<readonly Server[]> {
    return (await this.allWithBrokenFiles()).filter(({ session }) => session.server.unusable?.reason !== 'broken-file');
  }

  /** All that can be read and searched: the servers, and then the workspace. */
  async sources(): Promise<readonly Server[]> {
    const servers = await this.all();
    return this.workspace ? [...servers, this.workspace] : servers;
  }

  /** Also by the key that it has in another file, so that what was stored outlives its being added to a second one. */
  get(key: string): Server | undefined {
    if (key === WORKSPACE.key) return this.workspace;
    const servers = this.#servers;
    return servers.get(key) ?? [...servers.values()].find(({ session }) => session.server.otherKeys?.includes(key));
  }

  /** For what was stored: another server of the same name must not stand in. */
  async byKey(key: string): Promise<Server> {
    await this.whenCurrent();
    const server = this.get(key);
    if (!server && key === WORKSPACE.key) {
      throw new Failure('not-found', `${key} needs a folder that is open and trusted.`);
    }
    if (!server) throw new Failure('not-found', `The MCP server "${key}" is no longer configured.`);
    return server;
  }

  /** By key, by id (one from before an edit too), or by a name that only one server has. */
  async find(reference: string): Promise<Server> {
    if (reference === WORKSPACE.key) return this.byKey(reference);
    const servers = await this.all();
    const byKey = this.get(reference) ?? this.get(reference.replace(/#[^#]*$/, ''));
    const named = servers.filter(({ name }) => name === reference);
    // The sample's key is its name, which must not shadow a server of the user's.
    if (byKey && !named.includes(byKey)) return byKey;
    if (named[0] && named.length === 1) return named[0];
    if (named.length === 0) throw new Failure('not-found', `No MCP server "${reference}" is configured.`);
    const ids = someOf(named.map(({ session }) => session.server.id));
    throw new Failure('not-found', `Several servers are named "${reference}". Use an id: ${ids}.`);
  }

  forgetToolApprovals(): Promise<void> {
    return forgetToolApprovals(this.ports.store);
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.#servers.values(), this.#workspace].map(({ session }) => session.disconnect()));
  }

  #create(entry: ConfiguredServer): Server {
    const onChange = (): void => this.#changed.fire(server);
    const server: Server = new Server(entry, this.ports, this.#pool, onChange, () => this.#cacheReplaced.fire(server));
    server.reader.onResourceEvent((event) => this.#resourceEvents.fire(event));
    return server;
  }
}
