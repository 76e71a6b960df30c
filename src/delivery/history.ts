import { type Chip, serverNames } from './chips';
import { type Draft, hasText, versionMark } from './draft';
import type { Envelope } from './envelope';
import { chosenText, countTokens, selectionOf } from '../content/excerpts';
import { sha256 as hashOf } from '../content/digest';
import type { Inspector } from '../content/inspector';
import type { ValidatedContent } from '../content/validated-content';
import type { Disposable } from '../base/emitter';
import { toFailure } from '../base/failure';
import type { ResourceEvent } from '../servers/reading/reader';
import type { Registry } from '../servers/registry';
import type { Server } from '../servers/server';
import {
  type AttachedItem,
  type Attachment,
  attachment,
  ATTACHMENTS_VERSION,
  isExpired,
  SNAPSHOT_DAYS,
} from './attachment-record';
import { StoredList } from '../base/store';
import { isSameStoredRef, type UriSecrets } from '../servers/stored-ref';
import { Snapshots } from './snapshots';
import type { Platform } from '../servers/platform';
import { type Target, targetOfStored } from '../servers/target';
import type { Request } from './deliver';
import type { LeftOut } from './destination';
import type { Gatherer } from './gather';

const MOST_RECORDS = 500;
const HOUR_MS = 3600_000;

interface Parts {
  readonly registry: Registry;
  readonly inspector: Inspector;
  readonly gatherer: Gatherer;
  readonly uriSecrets: UriSecrets;
}

async function versionOfPart(draft: Draft): Promise<string> {
  return versionMark(await hashOf(chosenText(draft)));
}

/** What went to a model, the newest first: a snapshot of each, and whether its sources have changed since. */
export class AttachmentHistory implements Disposable {
  readonly list: StoredList<Attachment>;
  readonly snapshots: Snapshots;
  readonly #timer: NodeJS.Timeout;

  constructor(
    private readonly platform: Pick<Platform, 'store' | 'paths' | 'log'>,
    private readonly parts: Parts,
  ) {
    const { store, paths, log } = platform;
    this.list = new StoredList(store, 'attachments', attachment, ATTACHMENTS_VERSION);
    this.snapshots = new Snapshots(paths.snapshots);
    parts.uriSecrets.follow(this.list, ({ items }) => items.map(({ ref }) => ref));
    parts.registry.onResourceEvent((event) => void this.#noteEvent(event).catch(log.error));
    parts.registry.onDidChange((server) => void (server && this.#noteList(server).catch(log.error)));
    this.#timer = setInterval(() => void this.#expire().catch(log.error), HOUR_MS).unref();
    this.#expire().catch(log.error);
  }

  get unsent(): readonly Attachment[] {
    return this.list.items.filter((record) => record.isUnsent && !isExpired(record));
  }

  /** Writes the snapshot, and enters it. */
  async add(
    chip: Chip,
    envelopes: readonly Envelope[],
    details: Pick<Attachment, 'by' | 'isUnsent' | 'set' | 'pastedInto'>,
  ): Promise<Attachment> {
    const drafts = envelopes.map(({ draft }) => draft);
    const items: AttachedItem[] = [];
    for (const each of envelopes) items.push(await this.#itemOf(each));
    const record: Attachment = {
      ...(await this.snapshots.write(chip)),
      ...details,
      at: Date.now(),
      serverName: serverNames(drafts),
      title: chip.title,
      bytes: chip.images.reduce((sum, { bytes }) => sum + bytes.length, Buffer.byteLength(chip.text)),
      tokens: await countTokens(drafts),
      items,
      isDifference: drafts.some(({ changes }) => changes.includes('unified diff')),
    };
    await this.list.update((records) => [record, ...records].slice(0, MOST_RECORDS));
    return record;
  }

  /** A message went out, or the user says that the chips are gone. A chip that was not in that message was removed. */
  forgetUnsent(): Promise<void> {
    return this.list.update((records) => records.map((record) => ({ ...record, isUnsent: false })));
  }

  /** The same resources, read afresh. Sections are found again by name. For any other part, the user chooses anew. */
  async requestFor({ items }: Attachment): Promise<Request> {
    const targets: Target[] = [];
    const leftOut: LeftOut[] = [];
    const distinct = new Map(items.map((item) => [JSON.stringify([item.ref, item.selection.sections]), item]));
    for (const { ref, title, selection } of distinct.values()) {
      try {
        targets.push({ ...(await targetOfStored(this.parts, ref)), sections: selection.sections });
      } catch (error) {
        leftOut.push({ title, failure: toFailure(error) });
      }
    }
    const isPart = ({ ref, selection, itemCount = 1 }: AttachedItem): boolean =>
      (selection.lines ?? selection.spans) !== undefined ||
      (itemCount > 1 && items.filter((other) => isSameStoredRef(other.ref, ref)).length < itemCount);
    return { targets, leftOut, refresh: true, choosePart: items.some(isPart) };
  }

  async clear(): Promise<void> {
    await this.snapshots.expire(Infinity);
    await this.list.update(() => []);
  }

  dispose(): void {
    clearInterval(this.#timer);
  }

  async #itemOf({ draft, sha256, part, changes }: Envelope): Promise<AttachedItem> {
    const { ref, title, provenance, read } = draft;
    const { uri, mimeType, readAt } = provenance;
    const masked = this.parts.registry.get(ref.server)?.session.maskUri(ref.uri);
    return {
      ...read,
      ref: await this.parts.uriSecrets.seal(ref, masked),
      uri,
      title,
      mimeType,
      readAt,
      hasText: hasText(draft),
      sha256,
      part,
      changes,
      selection: selectionOf(draft),
      sectionsVersion: draft.sections && (await versionOfPart(draft)),
      source: 'same',
    };
  }

  async #expire(): Promise<void> {
    const { paths, log } = this.platform;
    const madeBefore = Date.now() - SNAPSHOT_DAYS * 24 * HOUR_MS;
    for (const folder of new Set([paths.snapshots, ...(await paths.allSnapshots())])) {
      await new Snapshots(folder).expire(madeBefore).catch(log.error);
    }
  }

  async #noteEvent(event: ResourceEvent): Promise<void> {
    const isAbout = (item: AttachedItem): boolean => this.parts.uriSecrets.standsFor(item.ref, event.ref);
    if (event.type !== 'read') {
      await this.#mark((item) => isAbout(item) && (event.type === 'missing' ? 'deleted' : 'changed'));
      return;
    }
    const attached = this.list.items.flatMap(({ items }) => items.filter(isAbout));
    if (attached.length === 0) return;
    const { items, origin } = event.content;
    const present = new Set<string>();
    for (const item of items) present.add(versionMark((await this.parts.inspector.inspect(item)).sha256));
    const sections = await this.#sectionVersions(event.content, attached);
    await this.#mark((item) => {
      if (!isAbout(item) || item.version === undefined || item.readAt > origin.readAt) return false;
      if (item.sectionsVersion !== undefined && sections.has(item.sectionsVersion)) return 'same';
      return present.has(item.version) && (item.itemCount ?? items.length) === items.length ? 'same' : 'changed';
    });
  }

  /** An edit elsewhere in a document does not change a section that was attached. */
  async #sectionVersions(content: ValidatedContent, attached: readonly AttachedItem[]): Promise<Set<string>> {
    const server = this.parts.registry.get(content.ref.server);
    if (!server) return new Set();
    const choices = new Map(
      attached.flatMap(({ selection: { sections } }) => (sections ? [[sections.join('\n'), sections]] : [])),
    );
    const targets = [...choices.values()].map((sections) => ({ server, uri: content.ref.uri, content, sections }));
    const { drafts } = await this.parts.gatherer.gather(targets, {
      mayAsk: false,
      signal: new AbortController().signal,
    });
    return new Set(await Promise.all(drafts.map(versionOfPart)));
  }

  /** A resource that was listed, and that a whole list no longer has, is deleted. */
  async #noteList({ key, lists: { catalog } }: Server): Promise<void> {
    if (!catalog.isLoaded || catalog.isLoading || !catalog.resources.isComplete) return;
    await this.#mark((item) => {
      const uri = item.wasListed && item.ref.server === key ? this.parts.uriSecrets.uriOf(item.ref) : undefined;
      return uri !== undefined && !catalog.resources.find(uri) && 'deleted';
    });
  }

  /** `sourceOf` gives false for an item about which there is no news. */
  async #mark(sourceOf: (item: AttachedItem) => AttachedItem['source'] | false): Promise<void> {
    const marked = (item: AttachedItem): AttachedItem => ({ ...item, source: sourceOf(item) || item.source });
    const isNews = (item: AttachedItem): boolean => marked(item).source !== item.source;
    if (!this.list.items.some(({ items }) => items.some(isNews))) return;
    await this.list.update((records) => records.map((record) => ({ ...record, items: record.items.map(marked) })));
  }
}
