import { getOrMake } from '../base/groups';
import type { Decoding, ValidatedContent } from '../content/validated-content';
import type { ConfiguredServer } from '../base/configured-server';
import type { Failure } from '../base/failure';
import type { Ask } from '../base/question';
import type { BodyPool } from './reading/body-cache';
import { Reader } from './reading/reader';
import { Skills } from './skills/skills';
import { Decodings } from './reading/decodings';
import { changesBetween, type ListVersion } from './catalog/catalog';
import { Lists } from './lists';
import { ServerCache } from './server-cache';
import { type Intent, type ServerPorts, Session } from './session';

/** All that is known of one configured server. The same object stands for it until it leaves the configuration. */
export class Server {
  readonly key: string;
  readonly session: Session;
  readonly lists: Lists;
  readonly skills: Skills;
  readonly reader: Reader;
  readonly decodings: Decodings;
  /** Replaced when its definition or its credentials change. */
  cache: ServerCache;
  /** The lists before the edits that have not led to a new list yet. */
  #beforeEdit: ListVersion | undefined;

  /** `onChange` hears that its state or its lists changed. */
  constructor(
    configured: ConfiguredServer,
    private readonly ports: ServerPorts,
    private readonly pool: BodyPool,
    private readonly onChange: () => void,
    private readonly onNewCache: () => void,
  ) {
    this.key = configured.key;
    this.cache = this.#newCache();
    this.session = new Session(configured, ports, () => this.#replaceCache());
    this.lists = new Lists(this.session, () => this.cache);
    this.decodings = new Decodings(ports.store, this.key);
    this.skills = new Skills(this.session, this.lists);
    this.reader = new Reader(this.session, this.lists, () => this.cache, this.decodings, this.skills);
    this.session.onDidChange(() => {
      if (this.session.state === 'stopped') {
        this.cache.listChanges = undefined;
        this.#beforeEdit = undefined;
      }
      this.onChange();
    });
  }

  get name(): string {
    return this.session.server.name;
  }

  /** Undefined while it is tried again. */
  get failure(): Failure | undefined {
    const { catalog } = this.cache;
    const isBusy = this.session.state === 'connecting' || catalog.isLoading;
    return this.session.failure ?? (isBusy ? undefined : catalog.resources.failure);
  }

  get ask(): Ask | undefined {
    return this.ports.prompts.askFor(this.session.server);
  }

  /** Reads an item in another way: in this version, in the earlier ones, and in every read from now on. */
  async decode(content: ValidatedContent, itemUri: string, decoding: Decoding): Promise<ValidatedContent> {
    await this.decodings.choose(itemUri, decoding);
    await this.cache.bodies.revise(content.ref.uri, (version) => this.decodings.apply(version));
    return this.decodings.apply(content);
  }

  /** Starts it afresh, and notes what its lists gained and lost. A failure shows on its row. */
  async restartAfterEdit(): Promise<void> {
    const { session, lists, cache } = this;
    const { catalog } = cache;
    if (catalog.isLoaded) this.#beforeEdit ??= { resources: catalog.resources, templates: catalog.templates };
    const intent = { interactive: false };
    await Promise.allSettled([session.restart(intent)]);
    const { connection } = session;
    if (connection) await lists.loadQuietly(intent);
    const before = this.#beforeEdit;
    if (!before || !connection || session.connection !== connection || catalog.resources.failure) return;
    this.#beforeEdit = undefined;
    cache.listChanges = await changesBetween(before, catalog);
    this.onChange();
  }

  #newCache(): ServerCache {
    const cache = new ServerCache(this.pool);
    cache.catalog.onDidChange(this.onChange);
    return cache;
  }

  #replaceCache(): void {
    const old = this.cache;
    this.cache = this.#newCache();
    old.discard();
    this.session.messages.clear();
    this.onNewCache();
  }
}

/** Connects for one action over many resources: a server that would not start is not started again for each. */
export function batchConnector(): (server: Server, intent: Intent) => Promise<unknown> {
  const attempts = new Map<Server, Promise<unknown>>();
  return (server, intent) => getOrMake(attempts, server, () => server.session.connect(intent));
}
