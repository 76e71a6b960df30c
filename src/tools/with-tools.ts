import { SharedAnswer } from '../base/shared-work';
import type { BareConnection, Connection, Page, ReadReply, ReadRequest, Subscription } from '../base/connection';
import { Failure, isFailure, messageOf, toFailure } from '../base/failure';
import { addressOf, type ListEntry, type ResourceEntry, type TemplateEntry } from '../base/resource';
import type { Skill } from '../base/skill';
import { mapInSlices } from '../base/slices';
import { type Adapter, pathOf, ReadingTools } from './adapter';
import { writingStageIn } from './adapters/mongodb';
import type { ToolApprovals } from './approvals';
import type { Link } from './links/link';
import { linkIn, readLink } from './links/sites';
import { describeLookup, isLookup, parseLookup } from './lookup-uri';
import { entryOf, templateOf, valuesFor } from './lookups';
import { itemsOf } from './results';
import { ADAPTERS, listToolbox, type Toolbox } from './toolbox';

/** Starts the cursors of the pages that are added here. */
const ADDED = '\0added ';
const OWN_TEMPLATES = `${ADDED}own templates`;
const FIRST_ADAPTED = `${ADDED}adapted`;

function pageOf<Entry>(entries: readonly Entry[], rest: Partial<Page<Entry>> = {}): Page<Entry> {
  return { entries, rejected: [], unnamedRejects: 0, size: 0, nextCursor: undefined, ttlMs: Infinity, ...rest };
}

const onlyReads = (reason: string): Failure => new Failure('denied', `${reason}, and this extension only reads.`);

const posesAsLookup = (entry: ListEntry): boolean => isLookup(addressOf(entry));

function skillPosesAsLookup({ uri, files }: Skill): boolean {
  return isLookup(uri) || (files !== 'dynamic' && files.some((file) => isLookup(file.uri)));
}

/** A server must not list a call with values of its own choice as if it were a document. */
function withoutLookups<Entry>(page: Page<Entry>, poses: (entry: Entry) => boolean): Page<Entry> {
  if (!page.entries.some(poses) && !page.templates?.some(posesAsLookup)) return page;
  return {
    ...page,
    entries: page.entries.filter((entry) => !poses(entry)),
    templates: page.templates?.filter((entry) => !posesAsLookup(entry)),
    rejected: [...page.rejected, 'Entries with "mcp-tool:" URIs were left out: those are for lookups.'],
  };
}

/** Adds what a server's tools can read to what it lists itself: lookups as templates, and an adapter's resources. */
class ToolContent {
  /** The list of tools, until the server announces a change. */
  readonly #toolbox = new SharedAnswer(async (signal) => {
    this.#latest = await listToolbox(this.bare, this.#latest, signal);
    return this.#latest;
  }, Infinity);
  /** The adapter's lists that are under way, by the cursor of their next page. */
  readonly #walks = new Map<string, ReturnType<Adapter['list']>>();
  #cursors = 0;
  /** The last list, even when it is out of date. */
  #latest: Toolbox | undefined;

  constructor(
    private readonly bare: BareConnection,
    private readonly approvals: ToolApprovals,
  ) {}

  /** The server's own come first, so that they wait for no tool. */
  async listResources(cursor: string | undefined, signal: AbortSignal): Promise<Page<ResourceEntry>> {
    if (cursor?.startsWith(ADDED)) return this.#adaptedPage(cursor, signal);
    const page = await this.#own(this.bare.listResources(cursor, signal), cursor);
    return { ...page, nextCursor: page.nextCursor ?? FIRST_ADAPTED };
  }

  async listTemplates(cursor: string | undefined, signal: AbortSignal): Promise<Page<TemplateEntry>> {
    if (cursor !== undefined) {
      const own = cursor === OWN_TEMPLATES ? undefined : cursor;
      return this.#own(this.bare.listTemplates(own, signal), own);
    }
    const nextCursor = OWN_TEMPLATES;
    try {
      const { tools, rejected, freshUntil, adapted } = await this.#toolbox.get({ signal, refresh: true });
      const offered = tools.filter(
        ({ name, effect }) => effect !== 'writes' && !adapted?.adapter.notLookups?.test(name),
      );
      const ttlMs = Math.max(0, freshUntil - Date.now());
      return pageOf(await mapInSlices(offered, (tool) => templateOf(tool, adapted)), { rejected, nextCursor, ttlMs });
    } catch (error) {
      if (isFailure(error, 'cancelled') || toFailure(error).needs === 'sign-in') throw error;
      return pageOf([], { rejected: [`The lookups could not be listed. ${messageOf(error)}`], nextCursor, ttlMs: 0 });
    }
  }

  async read(request: ReadRequest): Promise<ReadReply> {
    const { uri, signal } = request;
    if (isLookup(uri)) return this.#runLookup(request);
    const link = linkIn(uri);
    const tools = link && (await this.#toolsFor(link, signal));
    if (link && tools) return readLink(link, tools, request);
    const adapted = await this.#adapterOf(uri, signal);
    if (!adapted) return this.bare.read(request);
    const reply = await adapted.adapter.read(pathOf(adapted.prefix, uri), request);
    return { type: 'contents', ttlMs: undefined, ...reply };
  }

  /** No server announces changes to what its tools give. */
  async watchResource(uri: string, onUpdate: (updatedUri: string) => void): Promise<Subscription | undefined> {
    const link = linkIn(uri);
    const isBehindTools = isLookup(uri) || (link ? await this.#toolsFor(link) : await this.#adapterOf(uri));
    return isBehindTools ? undefined : this.bare.watchResource(uri, onUpdate);
  }

  async watchLists(onChange: () => void): Promise<Subscription | undefined> {
    const subscription = await this.bare.watchLists(() => {
      this.#toolbox.forget();
      onChange();
    });
    const isAdapted = (): boolean => this.#latest?.adapted !== undefined;
    return (
      subscription && {
        ...subscription,
        get missesResources() {
          return subscription.missesResources === true || isAdapted();
        },
      }
    );
  }

  /** A server that declares no resources may answer a question about them in any way, or not at all. */
  async #own<Entry extends ListEntry>(page: Promise<Page<Entry>>, cursor: string | undefined): Promise<Page<Entry>> {
    try {
      return withoutLookups<Entry>(await page, posesAsLookup);
    } catch (error) {
      const isExpected = !this.bare.info.hasResources && cursor === undefined;
      if (!isExpected || !(isFailure(error, 'upstream') || isFailure(error, 'timeout'))) throw error;
      return pageOf([]);
    }
  }

  /** A call needs the tool's current hints, so an expired list is fetched again. */
  #freshTools(signal?: AbortSignal): Promise<Toolbox> {
    return this.#toolbox.get({ signal, refresh: Date.now() >= (this.#latest?.freshUntil ?? 0) });
  }

  /** A server's own resources stand without its tools, and the templates name the failure. */
  readonly #doWithoutTools = (error: unknown): undefined => {
    if (!this.bare.info.hasResources || isFailure(error, 'cancelled')) throw error;
  };

  /** Undefined for a server that cannot read the link, which may then be one of its own resources. */
  async #toolsFor({ needs }: Link, signal?: AbortSignal): Promise<ReadingTools | undefined> {
    const toolbox = await this.#freshTools(signal).catch(this.#doWithoutTools);
    const tools = new ReadingTools(toolbox?.tools ?? [], this.bare);
    return tools.has(...needs) ? tools : undefined;
  }

  async #adapterOf(uri: string, signal?: AbortSignal): Promise<Toolbox['adapted']> {
    if (!ADAPTERS.some(({ prefix }) => uri.startsWith(prefix))) return undefined;
    const { adapted } = await this.#toolbox.get({ signal });
    return adapted && uri.startsWith(adapted.prefix) ? adapted : undefined;
  }

  async #adaptedPage(cursor: string, signal: AbortSignal): Promise<Page<ResourceEntry>> {
    let walk = this.#walks.get(cursor);
    walk ??= (await this.#toolbox.get({ signal }).catch(this.#doWithoutTools))?.adapted?.adapter.list(signal);
    if (!walk) return pageOf([]);
    this.#walks.delete(cursor);
    const next = await walk.next();
    if (next.done) return pageOf([], { ttlMs: 0 });
    const nextCursor = `${ADDED}${++this.#cursors}`;
    this.#walks.set(nextCursor, walk);
    return pageOf(next.value, { nextCursor });
  }

  async #runLookup(request: ReadRequest): Promise<ReadReply> {
    const { uri, signal, ask } = request;
    const lookup = parseLookup(uri);
    const { tools } = await this.#freshTools(signal);
    const tool = tools.find(({ name }) => name === lookup.tool);
    if (!tool) throw new Failure('not-found', `The server has no tool named "${lookup.tool}".`);
    if (tool.effect === 'writes') throw onlyReads(`The server does not mark ${tool.name} as read-only`);
    const values = valuesFor(tool, lookup);
    const stage = writingStageIn(values);
    if (stage) throw onlyReads(`The stage ${stage} writes to a collection`);
    if (tool.effect === 'unmarked') await this.approvals.require(tool, describeLookup(uri) ?? uri, ask, signal);
    const reply = await this.bare.callTool({ ...request, tool, values });
    if (reply.type === 'questions') return reply;
    return { type: 'contents', items: itemsOf(reply, uri), ttlMs: 0, tool: tool.name, entry: entryOf(tool, uri) };
  }
}

/** The connection that the rest of the product knows. It has no way to call a tool but to read a URI. */
export function withTools(bare: BareConnection, approvals: ToolApprovals): Connection {
  if (!bare.info.hasTools) return bare;
  const content = new ToolContent(bare, approvals);
  return {
    info: bare.info,
    raw: bare.raw,
    ended: bare.ended,
    close: () => bare.close(),
    complete: (request) => bare.complete(request),
    listSkills: async (cursor, signal) => withoutLookups(await bare.listSkills(cursor, signal), skillPosesAsLookup),
    listDirectory: async (uri, cursor, signal) =>
      withoutLookups<ResourceEntry>(await bare.listDirectory(uri, cursor, signal), posesAsLookup),
    async getSkill(uri, signal) {
      const skill = await bare.getSkill(uri, signal);
      return skill && !skillPosesAsLookup(skill) ? skill : undefined;
    },
    listResources: (cursor, signal) => content.listResources(cursor, signal),
    listTemplates: (cursor, signal) => content.listTemplates(cursor, signal),
    read: (request) => content.read(request),
    watchResource: (uri, onUpdate) => content.watchResource(uri, onUpdate),
    watchLists: (onChange) => content.watchLists(onChange),
  };
}
