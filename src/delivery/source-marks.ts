import { setTimeout as sleep } from 'node:timers/promises';
import { groupedBy } from '../base/groups';
import type { StoredList } from '../base/store';
import { sha256 } from '../content/digest';
import type { ValidatedContent } from '../content/validated-content';
import type { ResourceEvent } from '../servers/reading/reader';
import type { Server } from '../servers/server';
import { isLookup } from '../tools/lookup-uri';
import type { AttachedItem, Attachment } from './attachment-record';
import { chosenText, type Excerpt } from './excerpt';
import type { ReadingParts } from './gather';
import { versionMark } from './prepared-item';

/** The reads of one action come close together, and each write stores the whole history. */
const GATHER_NEWS_MS = 200;

/** Undefined for an item about which there is no news. */
type News = (item: AttachedItem) => AttachedItem['source'] | undefined;

export async function versionOfPart(excerpt: Excerpt): Promise<string> {
  return versionMark(await sha256(chosenText(excerpt)));
}

/** Marks the attached items whose source has changed or is deleted, as reads, lists and notifications show it. */
export class SourceMarks {
  /** By the URI as it is stored. Those with credentials in it are all under the empty one. */
  #byUri: Map<string, AttachedItem[]> | undefined;
  /** In the order in which they came, by the URI as it is stored. */
  #unwritten = new Map<string, News[]>();

  constructor(
    private readonly list: StoredList<Attachment>,
    private readonly parts: ReadingParts,
  ) {}

  start(onError: (error: unknown) => void): void {
    const { list, parts } = this;
    list.onDidChange(() => (this.#byUri = undefined));
    parts.registry.onResourceEvent((event) => void this.#noteEvent(event).catch(onError));
    parts.registry.onDidChange((server) => void (server && this.#noteList(server).catch(onError)));
  }

  get #items(): AttachedItem[] {
    return this.list.items.flatMap(({ items }) => items);
  }

  #itemsUnder(uri: string): AttachedItem[] {
    const keyOf = ({ ref }: AttachedItem): string => (ref.seal === undefined ? ref.uri : '');
    this.#byUri ??= groupedBy(this.#items, keyOf);
    return [...(this.#byUri.get(uri) ?? []), ...(this.#byUri.get('') ?? [])];
  }

  async #noteEvent(event: ResourceEvent): Promise<void> {
    const isAbout = (item: AttachedItem): boolean => this.parts.uriSecrets.standsFor(item.ref, event.ref);
    const attached = this.#itemsUnder(event.ref.uri).filter(isAbout);
    if (attached.length === 0) return;
    const at = event.type === 'read' ? event.content.origin.readAt : Date.now();
    const news = event.type === 'read' ? await this.#newsOfRead(event.content, attached) : undefined;
    const told = event.type === 'missing' ? 'deleted' : 'changed';
    await this.#mark(attached, (item) => {
      if (!isAbout(item) || item.readAt > at) return undefined;
      return news ? news(item) : told;
    });
  }

  async #newsOfRead(content: ValidatedContent, attached: readonly AttachedItem[]): Promise<News> {
    const { items } = content;
    const present = new Set<string>();
    for (const item of items) present.add(versionMark((await this.parts.inspector.inspect(item)).sha256));
    const sections = await this.#sectionVersions(content, attached);
    return ({ version, part, itemCount = items.length }) => {
      if (version === undefined) return undefined;
      if (part.type === 'sections' && sections.has(part.version)) return 'same';
      return present.has(version) && itemCount === items.length ? 'same' : 'changed';
    };
  }

  /** An edit elsewhere in a document does not change a section that was attached. */
  async #sectionVersions(
    content: ValidatedContent,
    attached: readonly AttachedItem[],
  ): Promise<Set<string | undefined>> {
    const server = this.parts.registry.get(content.ref.server);
    if (!server) return new Set();
    const choices = new Map(
      attached.flatMap(({ part }) => (part.type === 'sections' ? [[part.names.join('\n'), part.names]] : [])),
    );
    const targets = [...choices.values()].map((names) => ({
      server,
      uri: content.ref.uri,
      content,
      selection: { type: 'sections' as const, names },
      mayRunLookup: false,
    }));
    const { excerpts } = await this.parts.gatherer.gather(targets, {
      mayAsk: false,
      signal: new AbortController().signal,
    });
    return new Set(await Promise.all(excerpts.map(versionOfPart)));
  }

  /** A resource that was listed, and that a whole list no longer has, is deleted. */
  async #noteList({ key, lists: { catalog } }: Server): Promise<void> {
    if (!catalog.isLoaded || catalog.isLoading || !catalog.resources.isComplete) return;
    const { resources } = catalog;
    await this.#mark(this.#items, ({ wasListed, ref }) => {
      const uri = wasListed && ref.server === key ? this.parts.uriSecrets.uriOf(ref) : undefined;
      // Release 0.3.0 recorded a lookup as listed.
      return uri === undefined || isLookup(uri) || resources.find(uri) ? undefined : 'deleted';
    });
  }

  async #mark(concerned: readonly AttachedItem[], news: News): Promise<void> {
    const changesNothing = concerned.every((item) => (news(item) ?? item.source) === item.source);
    const waiting = this.#unwritten;
    const isFirst = waiting.size === 0;
    // With others waiting, it may undo one of those.
    if (changesNothing && isFirst) return;
    for (const uri of new Set(concerned.map(({ ref }) => ref.uri)))
      waiting.set(uri, [...(waiting.get(uri) ?? []), news]);
    if (!isFirst) return;
    await sleep(GATHER_NEWS_MS);
    this.#unwritten = new Map();
    const marked = (item: AttachedItem): AttachedItem => {
      const source = (waiting.get(item.ref.uri) ?? []).reduce((last, each) => each(item) ?? last, item.source);
      return source === item.source ? item : { ...item, source };
    };
    await this.list.update((records) => records.map((record) => ({ ...record, items: record.items.map(marked) })));
  }
}
