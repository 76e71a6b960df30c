import type { Disposable } from '../base/emitter';
import { Failure } from '../base/failure';
import type { Span } from '../base/span';
import { StoredList } from '../base/store';
import { areWholeLines, lineRanges } from '../content/selection';
import type { Platform } from '../servers/platform';
import type { Registry } from '../servers/registry';
import { isSameStoredRef, type UriSecrets } from '../servers/stored-ref';
import { type Target, targetOfStored } from '../servers/target';
import {
  areAllItems,
  type AttachedItem,
  type AttachedPart,
  type Attachment,
  ATTACHMENTS_VERSION,
  isExpired,
  type Runs,
  SNAPSHOT_DAYS,
} from './attachment-record';
import { type Chip, serverNames } from './chips';
import { anyAttachment, earlierRuns } from './earlier-attachments';
import { BETWEEN_ENVELOPES, byExcerpt, type Envelope, textOf } from './envelope';
import { countTokens, type Excerpt, partName, spansOf } from './excerpt';
import { hasText, PLAIN_TEXT, type PreparedItem } from './prepared-item';
import { joinedRequests, requestOrLeftOut, type ResourceRequest } from './request';
import { Snapshots } from './snapshots';
import { versionOfPart } from './source-marks';
import { surroundingsOf } from './surroundings';

const MOST_RECORDS = 500;
/** The editor copies the whole history at each change of the workspace's state, and can do nothing else meanwhile. */
const MOST_ITEMS = 5000;
/** Of a part with more spans, the history keeps no surroundings. */
const MOST_SURROUNDED = 20;
const HOUR_MS = 3600_000;

/** An item of a snapshot, as it went out. */
export interface Restored {
  readonly attached: AttachedItem;
  /** It has not been scanned again, and only its source says for whom it is. */
  readonly item: Omit<PreparedItem, 'text' | 'secrets' | 'doubts'>;
  /** The text of each span of its part. */
  readonly runs: readonly string[];
}

async function partOf(excerpt: Excerpt): Promise<AttachedPart> {
  const { item, part } = excerpt;
  if (part.type === 'whole') return part;
  if (part.type === 'sections') return { type: 'sections', names: part.names, version: await versionOfPart(excerpt) };
  const { spans } = part;
  const around = spans.length <= MOST_SURROUNDED ? spans.map((span) => surroundingsOf(item, span)) : undefined;
  return areWholeLines(item.text, spans)
    ? { type: 'lines', ranges: lineRanges(item, spans), around }
    : { type: 'characters', spans, around };
}

/** Where each excerpt stands in the chip's text. */
function runsIn({ head, envelopes }: Chip): Map<Excerpt, Runs> {
  const all = new Map<Excerpt, Runs>();
  let start = head.length;
  for (const [excerpt, chunks] of byExcerpt(envelopes)) {
    const runs: Span[][] = [];
    let sourceEnd: number | undefined;
    for (const chunk of chunks) {
      const bodyStart = start + chunk.opening.length + 1;
      for (const { source, body } of chunk.runs) {
        const piece = { start: bodyStart + body.start, end: bodyStart + body.end };
        if (source.start === sourceEnd) runs.at(-1)?.push(piece);
        else runs.push([piece]);
        sourceEnd = source.end;
      }
      start += textOf(chunk).length + BETWEEN_ENVELOPES.length;
    }
    all.set(excerpt, runs);
  }
  return all;
}

function sectionsIn({ part }: AttachedItem): Target['selection'] {
  return part.type === 'sections' ? { type: 'sections', names: part.names } : undefined;
}

function newest(records: readonly Attachment[]): Attachment[] {
  let items = 0;
  return records
    .slice(0, MOST_RECORDS)
    .filter((record, at) => (items += record.items.length) <= MOST_ITEMS || at === 0);
}

/** What went to a model, the newest first, with a snapshot of each. */
export class AttachmentHistory implements Disposable {
  readonly list: StoredList<Attachment>;
  readonly snapshots: Snapshots;
  readonly #timer: NodeJS.Timeout;

  constructor(
    private readonly platform: Pick<Platform, 'store' | 'paths' | 'log'>,
    private readonly parts: { readonly registry: Registry; readonly uriSecrets: UriSecrets },
  ) {
    const { store, paths, log } = platform;
    this.list = new StoredList(store, 'attachments', anyAttachment, ATTACHMENTS_VERSION);
    this.snapshots = new Snapshots(paths.snapshots);
    parts.uriSecrets.follow(this.list, ({ items }) => items.map(({ ref }) => ref));
    parts.registry.onDidChange((server) => void (server ?? this.#followMoves().catch(log.error)));
    this.#timer = setInterval(() => void this.#expire().catch(log.error), HOUR_MS).unref();
    this.#expire().catch(log.error);
  }

  /** Writes the snapshot, and enters it. */
  async add(chip: Chip, details: Pick<Attachment, 'by' | 'isUnsent' | 'group' | 'pastedInto'>): Promise<Attachment> {
    const { envelopes, text, images } = chip;
    const groups = byExcerpt(envelopes);
    const excerpts = [...groups.keys()];
    const items: AttachedItem[] = [];
    for (const [excerpt, runs] of runsIn(chip))
      items.push(await this.#itemOf(excerpt, groups.get(excerpt) ?? [], runs));
    const record: Attachment = {
      ...(await this.snapshots.write(chip)),
      ...details,
      at: Date.now(),
      serverName: serverNames(excerpts.map(({ item }) => item)),
      title: chip.title,
      bytes: images.reduce((sum, { bytes }) => sum + bytes.length, Buffer.byteLength(text)),
      tokens: await countTokens(excerpts),
      items,
      isDifference: excerpts.some(({ item }) => item.form.type === 'difference'),
    };
    await this.list.update((records) => newest([record, ...records]));
    return record;
  }

  /** The same resources, read afresh. Sections are found again by name. For any other part, the user chooses anew. */
  async requestFor(...records: readonly Attachment[]): Promise<ResourceRequest> {
    const items = records.flatMap((record) => record.items);
    const distinct = new Map(items.map((item) => [JSON.stringify([item.ref, sectionsIn(item)]), item]));
    const requests = [...distinct.values()].map((item) =>
      requestOrLeftOut(item.title, async () => [
        { ...(await targetOfStored(this.parts, item.ref, { mayRunLookup: true })), selection: sectionsIn(item) },
      ]),
    );
    const isPart = ({ ref, part }: AttachedItem): boolean =>
      part.type === 'lines' ||
      part.type === 'characters' ||
      (part.type === 'whole' && !areAllItems(items.filter((other) => isSameStoredRef(other.ref, ref))));
    const request = await joinedRequests(await Promise.all(requests));
    return { ...request, refresh: true, fit: items.some(isPart) ? { type: 'choose' } : undefined };
  }

  /** The newest record of a group. */
  lastOf(group: string): Attachment | undefined {
    return this.list.items.find((record) => record.group === group);
  }

  /** What the model was given, item by item. */
  async restore(record: Attachment): Promise<Restored[]> {
    if (isExpired(record)) throw new Failure('not-found', 'The attachment has expired, and its snapshot is erased.');
    const snapshot = (await this.snapshots.read(record.file)).toString();
    const earlier = record.items.every(({ runs }) => runs) ? [] : earlierRuns(snapshot, record.items);
    return record.items.map((attached, index) => {
      const pieces = attached.runs ?? earlier[index];
      const end = pieces?.at(-1)?.at(-1)?.end;
      if (!pieces || (end !== undefined && !/^\n?\[end of MCP resource/.test(snapshot.slice(end, end + 30)))) {
        throw new Failure('not-found', 'The snapshot has been erased or altered.');
      }
      const runs = pieces.map((run) => run.map(({ start, end }) => snapshot.slice(start, end)).join(''));
      return { attached, item: this.#restored(record, attached), runs };
    });
  }

  async clear(): Promise<void> {
    await this.snapshots.expire(Infinity);
    await this.list.update(() => []);
  }

  dispose(): void {
    clearInterval(this.#timer);
  }

  async #itemOf(excerpt: Excerpt, chunks: readonly Envelope[], runs: Runs): Promise<AttachedItem> {
    const { item } = excerpt;
    const { ref, title, provenance, reading, conversions } = item;
    const { uri, mimeType, readAt, server, source, tool } = provenance;
    const masked = this.parts.registry.get(ref.server)?.session.maskUri(ref.uri);
    return {
      ...reading,
      ref: await this.parts.uriSecrets.seal(ref, masked),
      title,
      uri,
      mimeType,
      readAt,
      sha256: chunks[0]?.sha256 ?? '',
      origin: { server, source, tool },
      partName: partName(excerpt),
      conversions,
      changes: [...new Set(chunks.flatMap(({ changes }) => changes))],
      hasText: hasText(item),
      part: await partOf(excerpt),
      firstLine: lineRanges(item, spansOf(excerpt).slice(0, 1))[0]?.first ?? 1,
      runs,
      source: 'same',
    };
  }

  #restored({ serverName }: Attachment, attached: AttachedItem): Restored['item'] {
    const { ref, title, uri, mimeType, readAt, sha256, conversions, changes } = attached;
    const { index, itemCount, version, wasListed } = attached;
    const server = this.parts.registry.get(ref.server)?.session.server;
    const compared = attached.part.type === 'whole' ? undefined : attached.partName;
    const origin = attached.origin ?? { server: server?.name ?? serverName, source: server?.scope ?? 'user' };
    return {
      ref: { server: server?.key ?? ref.server, uri: this.parts.uriSecrets.uriOf(ref) ?? ref.uri },
      title,
      provenance: { ...origin, uri, mimeType, readAt, sha256, compared },
      reading: { index, itemCount, version, wasListed },
      form: attached.hasText ? PLAIN_TEXT : { type: 'description' },
      conversions,
      changes,
    };
  }

  /** A server that has moved to another file has another key. */
  async #followMoves(): Promise<void> {
    await this.list.loaded;
    const keyOf = ({ ref }: AttachedItem): string => this.parts.registry.get(ref.server)?.key ?? ref.server;
    if (this.list.items.every(({ items }) => items.every((item) => keyOf(item) === item.ref.server))) return;
    const moved = (item: AttachedItem): AttachedItem => ({ ...item, ref: { ...item.ref, server: keyOf(item) } });
    await this.list.update((records) => records.map((record) => ({ ...record, items: record.items.map(moved) })));
  }

  async #expire(): Promise<void> {
    const { paths, log } = this.platform;
    const madeBefore = Date.now() - SNAPSHOT_DAYS * 24 * HOUR_MS;
    for (const folder of new Set([paths.snapshots, ...(await paths.allSnapshots())])) {
      await new Snapshots(folder).expire(madeBefore).catch(log.error);
    }
  }
}
