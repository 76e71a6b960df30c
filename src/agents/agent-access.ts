import * as z from 'zod';
import { countLines } from '../content/lines';
import { oneLine } from '../base/escape';
import { Failure, messageOf, toFailure } from '../base/failure';
import { addressOf, labelOf, type ListEntry, type ResourceEntry } from '../base/resource';
import { ifDoneWithin } from '../base/signals';
import { mapInSlices } from '../base/slices';
import type { Settings } from '../config/settings';
import type { BytesItem } from '../content/item';
import { toChip } from '../delivery/chips';
import { CHUNK_BYTES } from '../delivery/chunks';
import type { Delivery } from '../delivery/deliver';
import { type Destination, toCaller, unwatched } from '../delivery/destination';
import { joined, quoted } from '../delivery/envelope';
import { type Excerpt, whole } from '../delivery/excerpt';
import type { AttachmentHistory } from '../delivery/history';
import { imageOf, listOfEntries } from '../delivery/prepared-item';
import { Ranking } from '../search/names/ranking';
import { type Choice, type Passages, QUOTING_MS, requestOfChoice } from '../search/passages/passage-search';
import { GRACE_MS, type ScopeReading } from '../search/passages/scope-reading';
import type { Scope, Searchable } from '../search/scope';
import { unsetVariablesNote } from '../servers/access';
import type { Server } from '../servers/server';
import { isLookup } from '../tools/lookup-uri';
import { ageText, coverageOf, gapsText, type Listed, nothingText } from './coverage';
import { type Explain, failureText } from './failure-text';
import { type Opening, openLists, openPartOf } from './openings';
import { UriAliases } from './uri-aliases';

const MOST_MATCHES = 25;
const FIELD_LENGTH = 300;
/** An agent that has waited this long for the reads gets what there is, and can ask again. */
const FOR_AGENTS: PassageLimits = { most: 6, tokens: 4000, patienceMs: 20_000 };
/** Beside passages, the names and the notes of a search each get this much of its answer. */
const SIDE_SHARE = 1 / 4;
/** For the sentences around what is labelled: headings, what was withheld, and the cursor. */
const REMARK_BYTES = 450;

export const searchInput = z.object({
  query: z.string().max(1000).describe('A question, or a few words from a text or a name.'),
  alternatives: z
    .array(z.string().max(1000))
    .max(3)
    .nullish()
    .describe('Up to three other wordings, with the synonyms that the documents may use. Only the same words match.'),
});
export const readInput = z.object({
  server: z.string().describe('The name of the MCP server.'),
  uri: z.string().describe('The URI, exactly as it was given.'),
  lines: z
    .string()
    .max(200)
    .nullish()
    .describe('Only these one-based lines, such as "40-95" or "200-". Leave it out for all.'),
  cursor: z.string().nullish().describe('From the previous part, to get the next. Leave it out at first.'),
});

export interface AgentAnswer {
  readonly text: string;
  readonly images: readonly BytesItem[];
}

interface PassageLimits {
  readonly most: number;
  readonly tokens: number;
  readonly patienceMs?: number;
}

/** Labelled text, which is empty where nothing fits, and what the search could not do. */
interface Found {
  readonly text: string;
  readonly notes: readonly string[];
}

/** What a search has found in the contents, before it is delivered. */
interface Findings {
  readonly lists: readonly Listed[];
  readonly reading: ScopeReading;
  readonly choice: Choice;
}

interface AgentParts {
  readonly explain?: Explain;
  /** How long a search may take, if not the usual time. */
  readonly patienceMs?: number;
  readonly settings: Settings;
  readonly delivery: Delivery;
  readonly passages: Passages;
  /** Without one, no snapshot is written. */
  readonly history?: AttachmentHistory;
}

async function scopeOf({ opening, resources }: Listed): Promise<Scope> {
  const searchableOf = ({ uri }: ResourceEntry): Searchable => ({
    server: opening.server,
    uri,
    ...openPartOf(opening, uri),
  });
  const searchable = resources.filter(({ uri }) => !isLookup(uri));
  return { resources: await mapInSlices(searchable, searchableOf), notSearched: [] };
}

/** What agents may do: search and read what the user has opened to them. */
export class AgentAccess {
  readonly #aliases = new UriAliases();
  /** The servers whose lists did not come within a search's time limit. */
  readonly #late = new WeakSet<Server>();

  constructor(
    private readonly parts: AgentParts,
    private readonly openings: () => Promise<readonly Opening[]>,
  ) {}

  /** By name, and in the contents. The answer has at most `bytes`. */
  async search(input: z.output<typeof searchInput>, signal: AbortSignal, bytes = CHUNK_BYTES): Promise<AgentAnswer> {
    const { settings, delivery, explain, patienceMs = FOR_AGENTS.patienceMs } = this.parts;
    const questions = [input.query, ...(input.alternatives ?? [])];
    const { lists, reading, choice } = await this.#searchContents(questions, { ...FOR_AGENTS, patienceMs }, signal);
    const coverage = coverageOf(lists, reading, choice.leftOut, explain);
    const gaps = gapsText(coverage, bytes * SIDE_SHARE);
    const room = bytes - REMARK_BYTES - Buffer.byteLength(gaps);
    const names = await this.#searchNames(input.query, lists, choice.passages[0] ? bytes * SIDE_SHARE : room, signal);
    const tokens = Math.min(FOR_AGENTS.tokens, settings.get('attach.tokenBudget'));
    const destination = this.#destination('agent/search', tokens, room - Buffer.byteLength(names.text), signal);
    const { sent, leftOut } = await delivery.deliver(requestOfChoice({ ...choice, leftOut: [] }), destination);
    const found = [
      names.text && [`The resources and templates whose names fit:`, names.text, ...names.notes].join('\n'),
      sent && `The passages that fit best, the best first:\n${sent.text}`,
      !sent && leftOut[0] && `The passages that fit were withheld. ${failureText(leftOut[0].failure, explain, 300)}`,
    ].filter(Boolean);
    const parts = [gaps, ...(found.length > 0 ? [...found, ageText(coverage)] : [nothingText(coverage, lists)])];
    return { text: parts.filter(Boolean).join('\n\n'), images: [] };
  }

  /** In the contents alone. Fails where no server can be listed. */
  async passages(question: string, limits: PassageLimits, signal: AbortSignal): Promise<Found> {
    const { lists, reading, choice } = await this.#searchContents([question], limits, signal);
    if (lists[0] && lists.every(({ failure }) => failure)) throw toFailure(lists[0].failure);
    const destination = this.#destination('agent/search', limits.tokens, Infinity, signal);
    const { sent, leftOut } = await this.parts.delivery.deliver(requestOfChoice(choice), destination);
    const gaps = gapsText(coverageOf(lists, reading, leftOut, this.parts.explain), CHUNK_BYTES);
    return { text: sent?.text ?? '', notes: gaps ? [gaps] : [] };
  }

  /** The answer has at most `bytes`. */
  async read(input: z.output<typeof readInput>, signal: AbortSignal, bytes = CHUNK_BYTES): Promise<AgentAnswer> {
    const openings = await this.#byName();
    const opening =
      openings.get(input.server) ??
      [...openings.values()].find(({ server }) => server.session.server.id === input.server);
    if (!opening) {
      const names = [...openings.keys()].join(', ') || 'none';
      throw new Failure('denied', `The user has opened only these servers to agents: ${names}.`);
    }
    const { server, members } = opening;
    const uri = await this.#aliases.realUri(server, input.uri, signal);
    if (members?.some(({ prefix }) => prefix !== undefined)) await server.lists.current({ interactive: true, signal });
    const part = openPartOf(opening, uri);
    if (!part)
      throw new Failure('denied', 'The user has opened only some resources of this server. Search to find them.');
    // Lines could lie outside the sections that are open.
    const selection = part.selection ?? (input.lines ? ({ type: 'lines', lines: input.lines } as const) : undefined);
    const mayRunLookup = members?.some((each) => each.uri === uri) ?? false;
    const targets = [{ ...part, server, uri, selection, mayRunLookup }];
    const fit = { type: 'page', cursor: input.cursor || undefined } as const;
    const tokens = this.parts.settings.get('attach.tokenBudget');
    const destination = this.#destination('agent/read', tokens, bytes - REMARK_BYTES, signal);
    const { sent, leftOut, cursor } = await this.parts.delivery.deliver({ targets, fit }, destination);
    if (!sent) {
      const failure = leftOut[0]?.failure ?? new Failure('not-found', 'There is nothing more to read.');
      const unset = unsetVariablesNote(server.session.server);
      throw unset ? new Failure(failure.kind, `${unset} ${(this.parts.explain ?? messageOf)(failure)}`) : failure;
    }
    const notes = [...new Set(leftOut.map(({ failure }) => `An item was withheld. ${failure.message}`))];
    if (cursor) notes.push(`There is more. For the next part, call this tool again with "cursor": "${cursor}".`);
    return { ...sent, text: [sent.text, ...notes].join('\n') };
  }

  /** Each server's resources are read as soon as its list has come. */
  #searchContents(wordings: readonly string[], limits: PassageLimits, signal: AbortSignal): Promise<Findings> {
    const deadline = performance.now() + (limits.patienceMs ?? Infinity);
    const questions = [...new Set(wordings)].filter((each) => each.trim() !== '');
    return this.parts.passages.search('agent', async (search) => {
      const { reading } = search;
      const listAndRead = async ([name, opening]: [string, Opening]): Promise<Listed> => {
        const listed = await this.#list(name, opening, deadline - QUOTING_MS, signal);
        if (questions.length > 0) reading.start('changed', reading.add(await scopeOf(listed)));
        return listed;
      };
      const lists = await Promise.all([...(await this.#byName())].map(listAndRead));
      return { lists, reading, choice: await search.chooseBy(deadline, questions, limits.most, signal) };
    });
  }

  /** A server that fails or hangs does not cost the others. Its start and its list go on when the search has answered. */
  async #list(name: string, opening: Opening, deadline: number, signal: AbortSignal): Promise<Listed> {
    const { server } = opening;
    const none = { name, opening, resources: [], templates: [] };
    const patienceMs = deadline - performance.now();
    const listing = server.lists.current({ interactive: true }).then((catalog) => {
      if (performance.now() < deadline) this.#late.delete(server);
      return catalog;
    });
    try {
      const isListing = !(await ifDoneWithin(listing, this.#late.has(server) ? GRACE_MS : patienceMs, signal));
      if (isListing) this.#late.add(server);
      if (!server.session.connection) return { ...none, isListing: true };
      const [resources, templates] = openLists(opening, server.lists.catalog);
      return { name, opening, resources, templates, isListing };
    } catch (error) {
      signal.throwIfAborted();
      return { ...none, isListing: false, failure: toFailure(error) };
    }
  }

  async #searchNames(query: string, lists: readonly Listed[], bytes: number, signal: AbortSignal): Promise<Found> {
    const sources = lists.flatMap(({ name, opening, resources, templates }) =>
      [resources, templates].map((entries) => ({
        server: name,
        entries,
        maskUri: (uri: string) => opening.server.session.maskUri(uri),
      })),
    );
    const { hits, exactCount } = await new Ranking(query, MOST_MATCHES).over(sources, signal);
    const excerpts = lists.flatMap((listed) => {
      const entries = hits.filter(({ server }) => server === listed.name).map(({ entry }) => entry);
      return entries.length > 0 ? this.#listing(listed, entries) : [];
    });
    const destination = toCaller({ method: 'agent/search', toChat: true, progress: unwatched(signal) });
    const { envelopes } = await this.parts.delivery.deliver({ excerpts }, { ...destination, chunkBytes: bytes });
    const shown = envelopes.reduce((sum, { body }) => sum + countLines({ text: body }), 0);
    const matching = Math.max(exactCount, hits.length);
    const notes = matching > shown ? [`${matching} entries match. Add words to narrow the search.`] : [];
    return { text: joined(envelopes), notes };
  }

  #destination(method: string, tokens: number, chunkBytes: number, signal: AbortSignal): Destination<AgentAnswer> {
    return {
      method,
      toChat: true,
      takesImages: true,
      chunkBytes,
      progress: unwatched(signal),
      budget: () => ({ tokens }),
      send: async (envelopes) => {
        await this.parts.history?.add(toChip(envelopes), { by: 'agent', isUnsent: false });
        return { text: joined(envelopes), images: envelopes.flatMap(({ excerpt }) => imageOf(excerpt.item) ?? []) };
      },
    };
  }

  /** By the shortest name that tells their servers apart. */
  async #byName(): Promise<Map<string, Opening>> {
    const openings = await this.openings();
    const nameOf = ({ server: { name, session } }: Opening): string =>
      openings.filter(({ server }) => server.name === name).length === 1 ? name : session.server.id;
    return new Map(openings.map((opening) => [nameOf(opening), opening]));
  }

  /** A line for each entry. */
  #listing({ name, opening: { server } }: Listed, entries: readonly ListEntry[]): Excerpt {
    const { session } = server;
    const shown = (text: string | undefined): string | undefined => text && oneLine(text, FIELD_LENGTH);
    const lineOf = (entry: ListEntry): string => {
      const address = addressOf(entry);
      const values = {
        ...('uri' in entry
          ? { uri: this.#aliases.aliasOf(server, address) }
          : { uriTemplate: session.maskUri(address) }),
        name: shown(labelOf(entry)),
        type: shown(entry.mimeType),
        description: shown(entry.description),
      };
      return Object.entries(values)
        .flatMap(([field, value]) => (value ? `${field}=${quoted(value)}` : []))
        .join(' ');
    };
    return whole(listOfEntries(session.server, name, entries.map(lineOf).join('\n')));
  }
}
