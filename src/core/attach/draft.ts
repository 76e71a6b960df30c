import { isFor } from '../catalog/order';
import type { Catalog } from '../catalog/catalog';
import type { Inspector, SecretScan } from '../content/inspector';
import type { BytesItem, ContentItem } from '../content/item';
import type { LinedText } from '../content/lines';
import { titleOf } from '../content/naming';
import { textFormOf } from '../content/text-form';
import type { ValidatedContent } from '../content/validated-content';
import { isFailure, toFailure } from '../model/failure';
import type { RunJob } from '../model/jobs';
import type { ResourceRef } from '../model/resource';
import type { ConfiguredServer } from '../model/configured-server';
import type { Span } from '../model/span';
import { relation } from '../model/uri-text';
import { formatBytes } from '../model/wording';

/** What models take as an image. */
const CHAT_IMAGES = /^image\/(?:png|jpeg|gif|webp)$/;
/** Chat refuses a larger one. */
const CHAT_IMAGE_BYTES = 30 << 20;

export interface Provenance {
  readonly server: string;
  readonly source: ConfiguredServer['scope'] | 'web';
  readonly uri: string;
  readonly mimeType: string;
  readonly readAt: number;
  readonly sha256: string;
}

/** One item on its way to a model: what would be sent, and all that the questions before that need to know. */
export interface Draft extends SecretScan, LinedText {
  /** The resource that was read, of which this may be one item. */
  readonly ref: ResourceRef;
  readonly title: string;
  readonly provenance: Provenance;
  /** The other side, where the text is a difference. */
  readonly before?: Provenance;
  readonly isMarkdown: boolean;
  /** The chosen parts of `text`, in order. Undefined for all of it. */
  readonly spans?: readonly Span[];
  readonly image?: BytesItem;
  readonly changes: readonly string[];
  readonly isForUserOnly: boolean;
  readonly shouldRedact?: boolean;
}

export interface DraftSource {
  readonly server: ConfiguredServer;
  readonly catalog: Catalog;
  readonly content: ValidatedContent;
}

type Body = Pick<Draft, 'text' | 'lineMarks' | 'changes' | 'image'>;

function withoutText(item: ContentItem, reason: string): Body {
  if (item.kind === 'image' && CHAT_IMAGES.test(item.mimeType) && item.size <= CHAT_IMAGE_BYTES) {
    return { image: item, text: 'The content is the image that comes with this label.', changes: item.changes };
  }
  const size =
    item.kind !== 'text' && item.dimensions ? `, ${item.dimensions.width} × ${item.dimensions.height} pixels` : '';
  const text =
    item.kind === 'invalid'
      ? 'This item could not be decoded.'
      : `Binary content that is not included: ${item.mimeType}, ${formatBytes(item.size)}${size}.${reason}`;
  return { text, changes: [...item.changes, 'described, not included'] };
}

/** Turns checked content into drafts. It waits for the scans. */
export class Drafter {
  constructor(
    private readonly inspector: Inspector,
    private readonly run: RunJob,
  ) {}

  async draftAll(source: DraftSource, signal?: AbortSignal): Promise<Draft[]> {
    const drafts: Draft[] = [];
    for (const item of source.content.items) drafts.push(await this.draft(source, item, signal));
    return drafts;
  }

  async draft({ server, catalog, content }: DraftSource, item: ContentItem, signal?: AbortSignal): Promise<Draft> {
    signal?.throwIfAborted();
    const { ref, entry, readAt, way } = content.origin;
    const inspection = await this.inspector.inspect(item);
    const outcome = await textFormOf(item, this.run, signal).catch(toFailure);
    signal?.throwIfAborted();
    const form = isFailure(outcome) ? undefined : outcome;
    const { secrets, isComplete, lineMarks } = await this.inspector.inspect(form ?? item);
    const reason = isFailure(outcome) ? ` Its text could not be extracted: ${outcome.message}` : '';
    const body: Body = form ? { text: form.text, lineMarks, changes: form.changes } : withoutText(item, reason);
    const hints = [
      item.annotations,
      entry?.annotations,
      catalog.annotationsOf(item.uri),
      catalog.annotationsOf(ref.uri),
    ];
    return {
      ...body,
      ref,
      title: titleOf(ref.uri, catalog.resources.find(ref.uri) ?? entry),
      provenance: {
        server: server.name,
        source: way === 'web' ? 'web' : server.scope,
        uri: relation(item.uri, ref.uri) === 'same' && content.items.length === 1 ? ref.uri : item.uri,
        mimeType: item.mimeType,
        readAt,
        sha256: inspection.sha256,
      },
      isMarkdown: form?.format === 'markdown',
      secrets,
      isComplete,
      isForUserOnly: hints.some((annotations) => !isFor('assistant', annotations)),
    };
  }
}
