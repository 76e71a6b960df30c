import { throttle } from '../../base/throttle';
import { type Disposable, Emitter } from '../../base/emitter';
import type { ListEntry } from '../../base/resource';
import { startsLikeUri } from '../../secrets/uri-text';
import type { Registry } from '../../servers/registry';
import type { Server } from '../../servers/server';
import { Ranking, type GrowingList } from './ranking';

const PAGE_REST_MS = 15;

export interface Answer {
  readonly query: string;
  readonly hits: readonly { readonly server: Server; readonly entry: ListEntry }[];
  /** False where the hits, if any, hold the query only as scattered letters. */
  readonly hasExactHit: boolean;
  /** How many entries were searched. */
  readonly total: number;
  readonly isListing: boolean;
  readonly servers: readonly Server[];
  /** The servers that do not run. Of those, only a remembered list is searched. */
  readonly unstarted: readonly Server[];
}

interface Question {
  readonly ranking: Ranking;
  readonly controller: AbortController;
  answered: Promise<void>;
}

function isStarted({ session }: Server): boolean {
  return session.state === 'connecting' || session.state === 'connected' || session.state === 'idle';
}

function isListing({ session, lists }: Server): boolean {
  return session.state === 'connecting' || lists.catalog.isLoading;
}

function entryNamed({ lists: { catalog } }: Server, typed: string): ListEntry | undefined {
  if (!catalog.remembered) return catalog.resources.find(typed);
  return startsLikeUri(typed) ? catalog.remembered.resources.find(({ uri }) => uri === typed) : undefined;
}

/** A search over all that the servers list, or last listed. It answers again as their pages arrive, and starts none. */
export class ServerSearch implements Disposable {
  readonly #answered = new Emitter<Answer>();
  readonly onDidAnswer = this.#answered.event;
  readonly #listed = new WeakSet<Server>();
  readonly #listener: Disposable;
  #servers: readonly Server[] = [];
  #question: Question;
  #mayList = false;

  constructor(
    private readonly registry: Registry,
    private readonly options: { readonly limit: number; readonly only?: 'templates' | undefined },
  ) {
    this.#question = this.#newQuestion('');
    const follow = throttle(PAGE_REST_MS, () => this.#followServers());
    this.#listener = registry.onDidChange(follow);
    follow();
    // The workspace starts no program, so it is listed unasked.
    if (!options.only) void registry.workspace?.lists.current({ interactive: false }).catch(() => undefined);
  }

  /** Resolves once the last query has been answered. */
  get answered(): Promise<void> {
    return this.#question.answered;
  }

  /** From now on it lists each running server once, unless that announces its changes. */
  listAfresh(): void {
    this.#mayList = true;
    void this.#followServers();
  }

  ask(query: string): void {
    this.#question.controller.abort();
    this.#question = this.#newQuestion(query);
    void this.#answer();
  }

  dispose(): void {
    this.#listener.dispose();
    this.#question.controller.abort();
  }

  #newQuestion(query: string): Question {
    const ranking = new Ranking(query, this.options.limit);
    return { ranking, controller: new AbortController(), answered: Promise.resolve() };
  }

  async #followServers(): Promise<void> {
    this.#servers = await (this.options.only ? this.registry.all() : this.registry.sources());
    for (const server of this.#mayList ? this.#servers : []) {
      const { session, lists } = server;
      if (!session.connection || server === this.registry.workspace || this.#listed.has(server)) continue;
      this.#listed.add(server);
      // The server's row shows why a list failed, and the search goes on with the others.
      if (!lists.catalog.isLoaded || !lists.isLive) void lists.load({ interactive: false }).catch(() => undefined);
    }
    await this.#answer();
  }

  #answer(): Promise<void> {
    const question = this.#question;
    // Ranking rejects when a newer query cancels it, and that one answers instead.
    question.answered = question.answered.then(() => this.#rank(question)).catch(() => undefined);
    return question.answered;
  }

  async #rank({ ranking, controller: { signal } }: Question): Promise<void> {
    const { query } = ranking;
    const searched = this.#servers.filter((server) => isStarted(server) || server.lists.catalog.remembered);
    const sources = searched.flatMap((server) => this.#sourcesOf(server));
    const ranked = await ranking.over(sources, signal);
    signal.throwIfAborted();
    // A pasted URI means that resource, however many others hold it as a part of theirs.
    const named = (this.options.only ? [] : searched).flatMap((server) => {
      const entry = entryNamed(server, query.trim());
      return entry ? [{ server, entry }] : [];
    });
    const others = ranked.hits.flatMap(({ server: key, entry }) => {
      const server = this.registry.get(key);
      return server && !named.some((hit) => hit.entry === entry) ? [{ server, entry }] : [];
    });
    this.#answered.fire({
      query,
      hits: [...named, ...others],
      hasExactHit: named.length + ranked.exactCount > 0,
      total: ranked.size,
      isListing: this.#servers.some(isListing),
      servers: this.#servers,
      unstarted: this.#servers.filter((server) => !isStarted(server) && !server.session.server.unusable),
    });
  }

  #sourcesOf({ key, session, lists: { catalog } }: Server): GrowingList[] {
    const templates = { server: key, entries: catalog.shown.templates, maskUri: (uri: string) => session.maskUri(uri) };
    const isGrowing = catalog.isLoading && !catalog.isLoaded && !catalog.remembered;
    return this.options.only ? [templates] : [{ ...templates, entries: catalog.shown.resources, isGrowing }, templates];
  }
}
