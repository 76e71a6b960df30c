import { createHmac, randomBytes } from 'node:crypto';
import { inSlices } from '../base/slices';
import { toChip } from '../delivery/chips';
import { framed, joined, LONG_LINES, quoted } from '../delivery/envelope';
import { isFor } from '../servers/catalog/order';
import type { BytesItem } from '../content/item';
import { Failure, toFailure } from '../base/failure';
import { maskedStart } from '../secrets/mask';
import { addressOf, type ListEntry, labelOf } from '../base/resource';
import { someOf } from '../base/wording';
import { Ranking, type GrowingList } from '../search/names/ranking';
import type { Searchable } from '../search/scope';
import { isOpenToAgents } from '../servers/access';
import type { Registry } from '../servers/registry';
import type { Server } from '../servers/server';
import type { Settings } from '../config/settings';
import type { Delivery } from '../delivery/deliver';
import { type Destination, unwatched } from '../delivery/destination';
import type { AttachmentHistory } from '../delivery/history';
import { type Passages, requestOfChoice } from '../search/passages/passage-search';

const MOST_MATCHES = 25;
const FIELD_LENGTH = 300;
/** An agent that has waited this long for the reads gets what there is, and can ask again. */
const PASSAGES = { most: 6, tokens: 4000, patienceMs: 20_000 };

export interface AgentAnswer {
  readonly text: string;
  readonly images: readonly BytesItem[];
}

export interface AgentRead {
  readonly server: string;
  readonly uri: string;
  /** Such as `40-95`. */
  readonly lines?: string | null | undefined;
  readonly cursor?: string | null | undefined;
}

interface Parts {
  readonly registry: Registry;
  readonly settings: Settings;
  readonly delivery: Delivery;
  readonly history: AttachmentHistory;
  readonly passages: Passages;
}

/** What agents may do: search and read the servers that the user has opened to them. */
export class AgentAccess {
  readonly #aliasKey = randomBytes(32);

  constructor(private readonly parts: Parts) {}

  async search(query: string, signal: AbortSignal): Promise<AgentAnswer> {
    const servers = await this.#invited();
    const notes: string[] = [];
    const sourcesOf = async ([name, { lists, session }]: [string, Server]): Promise<GrowingList[]> => {
      try {
        const { resources, templates } = await lists.current({ interactive: true, signal });
        session.record({ method: 'agent/search', toChat: true });
        if (!resources.isComplete) notes.push(`The list of ${quoted(name)} is partial.`);
        const isOffered = ({ annotations }: ListEntry): boolean => isFor('assistant', annotations);
        // The same array keeps its search index.
        return [resources, templates].map(({ entries }: { entries: readonly ListEntry[] }) => ({
          server: name,
          entries: entries.every(isOffered) ? entries : entries.filter(isOffered),
        }));
      } catch (error) {
        notes.push(`The server ${quoted(name)} could not be listed (${toFailure(error).kind}).`);
        return [];
      }
    };
    const sources = (await Promise.all([...servers].map(sourcesOf))).flat();
    const { hits, exactCount } = await new Ranking(query, MOST_MATCHES).over(sources, signal);
    if (exactCount > hits.length) notes.push(`${exactCount} entries match. Add words to narrow the search.`);
    const lines = hits.flatMap(({ server: name, entry }) => {
      const server = servers.get(name);
      return server ? this.#describe(name, server, entry) : [];
    });
    const searched = [...servers.keys()].map(quoted).join(', ') || 'any server';
    const passages = query.trim() === '' ? undefined : await this.#passages(query, sources, servers, notes, signal);
    const found = [
      ...(lines.length > 0 ? [framed(`matches=${lines.length}`, lines.join('\n'))] : []),
      ...(passages === undefined ? [] : [`The passages that fit best, the best first:\n${passages}`]),
    ];
    const answer = found.join('\n\n') || `Nothing matches on ${searched}. Try other words, or none.`;
    return { text: [answer, ...notes].join('\n'), images: [] };
  }

  async read(input: AgentRead, signal: AbortSignal): Promise<AgentAnswer> {
    const servers = await this.#invited();
    const server =
      servers.get(input.server) ?? [...servers.values()].find(({ session }) => session.server.id === input.server);
    if (!server) {
      const names = [...servers.keys()].join(', ') || 'none';
      throw new Failure('denied', `The user has opened only these servers to agents: ${names}.`);
    }
    const target = { server, uri: await this.#realUri(server, input.uri, signal), lines: input.lines || undefined };
    const request = { targets: [target], cursor: input.cursor || undefined };
    const { sent, leftOut, cursor } = await this.parts.delivery.deliver(
      request,
      this.#destination('agent/read', signal),
    );
    if (!sent) throw leftOut[0]?.failure ?? new Failure('not-found', 'There is nothing more to read.');
    const notes = [...new Set(leftOut.map(({ failure }) => `An item was withheld. ${failure.message}`))];
    if (cursor) notes.push(`There is more. For the next part, call this tool again with "cursor": "${cursor}".`);
    return { ...sent, text: [sent.text, ...notes].join('\n') };
  }

  /** Adds to `notes` what it did not search. */
  async #passages(
    query: string,
    sources: readonly GrowingList[],
    servers: ReadonlyMap<string, Server>,
    notes: string[],
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const places: Searchable[] = [];
    for (const { server: name, entries } of sources) {
      const server = servers.get(name);
      await inSlices(0, entries.length, (index) => {
        const entry = entries[index];
        if (server && entry && 'uri' in entry) places.push({ server, uri: entry.uri });
      });
    }
    const choice = await this.parts.passages.search({ places, notSearched: [] }, 'agent', async (search) => {
      await search.read(AbortSignal.any([signal, AbortSignal.timeout(PASSAGES.patienceMs)]));
      signal.throwIfAborted();
      const chosen = await search.choose([query], PASSAGES.most, signal);
      const { notSearched, summary } = search.walk;
      const missed = [...notSearched, ...chosen.leftOut].map(({ title }) => quoted(title));
      if (missed.length > 0) notes.push(`${summary} for passages. Not searched: ${someOf(missed, 10)}.`);
      return chosen;
    });
    if (choice.passages.length === 0) return undefined;
    const destination = this.#destination('agent/search', signal, PASSAGES.tokens);
    return (await this.parts.delivery.deliver(requestOfChoice(choice), destination)).sent?.text;
  }

  #destination(method: string, signal: AbortSignal, mostTokens = Infinity): Destination<AgentAnswer> {
    const { settings, history } = this.parts;
    return {
      method,
      toChat: true,
      takesImages: true,
      alterations: [LONG_LINES],
      progress: unwatched(signal),
      budget: () => Math.min(settings.get('attach.tokenBudget'), mostTokens),
      async send(envelopes) {
        const text = joined(envelopes);
        await history.add({ ...toChip(envelopes), text }, envelopes, { by: 'agent', isUnsent: false });
        return { text, images: envelopes.flatMap(({ draft }) => draft.image ?? []) };
      },
    };
  }

  /** The invited servers, by the shortest name that tells them apart. */
  async #invited(): Promise<Map<string, Server>> {
    const { registry, settings } = this.parts;
    const servers = (await registry.all()).filter(({ session }) =>
      isOpenToAgents(session.server, settings.agentAccess),
    );
    const nameOf = ({ name, session }: Server): string =>
      servers.filter((other) => other.name === name).length === 1 ? name : session.server.id;
    return new Map(servers.map((server) => [nameOf(server), server]));
  }

  /** A URI without its credentials, and with a tag that tells it from others that differ only in those. */
  #aliasOf({ session }: Server, uri: string): string {
    const masked = session.maskUri(uri);
    if (masked === uri) return uri;
    const tag = createHmac('sha256', this.#aliasKey).update(uri).digest('hex').slice(0, 8);
    return masked.replace('***', `***${tag}`);
  }

  /** An agent has a URI from a search, as its alias, or from a label, merely masked. */
  async #realUri(server: Server, given: string, signal: AbortSignal): Promise<string> {
    if (!given.includes('***')) return given;
    const { resources } = await server.lists.known(given, { interactive: true, signal });
    if (resources.find(given)) return given;
    const start = given.slice(0, given.indexOf('***'));
    const candidates = resources.entries.map(({ uri }) => uri).filter((uri) => uri.startsWith(start));
    const [real, ...others] = candidates.filter(
      (uri) => this.#aliasOf(server, uri) === given || server.session.maskUri(uri) === given,
    );
    if (real !== undefined && others.length === 0) return real;
    const cause = real === undefined ? 'No listed resource has' : 'Several resources have';
    throw new Failure('not-found', `${cause} this masked URI. Search, and use the URI that the search gives.`);
  }

  #describe(name: string, server: Server, entry: ListEntry): string {
    const shown = (text: string | undefined): string | undefined =>
      text && maskedStart(text, FIELD_LENGTH, server.session.secrets);
    const address = addressOf(entry);
    const values = {
      server: name,
      ...('uri' in entry ? { uri: this.#aliasOf(server, address) } : { uriTemplate: server.session.maskUri(address) }),
      name: shown(labelOf(entry)),
      type: shown(entry.mimeType),
      description: shown(entry.description),
    };
    return Object.entries(values)
      .flatMap(([field, value]) => (value ? `${field}=${quoted(value)}` : []))
      .join(' ');
  }
}
