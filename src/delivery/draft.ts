import type { Catalog } from '../servers/catalog/catalog';
import { isFor } from '../servers/catalog/order';
import type { Inspector } from '../content/inspector';
import { type BytesItem, type ContentItem, failedVerification, type TextItem } from '../content/item';
import type { LinedText } from '../content/lines';
import { extensionOf, titleOf } from '../content/naming';
import { textFormOf } from '../content/text-form';
import type { ValidatedContent } from '../content/validated-content';
import type { ConfiguredServer } from '../base/configured-server';
import { Failure, isFailure, toFailure } from '../base/failure';
import type { RunJob, Secret } from '../base/jobs';
import type { ResourceRef } from '../base/resource';
import type { Span } from '../base/span';
import { relation } from '../secrets/uri-text';
import { formatBytes } from '../base/wording';

/** What models take as an image. */
const CHAT_IMAGES = /^image\/(?:png|jpeg|gif|webp)$/;
/** Chat refuses a larger one. */
const CHAT_IMAGE_BYTES = 30 << 20;
const METHOD_NOT_FOUND = -32601;

export interface Provenance {
  readonly server: string;
  readonly source: ConfiguredServer['scope'] | 'web';
  readonly uri: string;
  readonly mimeType: string;
  readonly readAt: number;
  readonly sha256: string;
  /** The part that was compared, where this is one side of a difference. */
  readonly compared?: string | undefined;
}

/** A reason not to send an item without a question. `described`: only a description of it could be sent. */
export type Doubt = 'user-only' | 'unknown-audience' | 'unscanned' | 'described';

/** One item on its way to a model: what would be sent, and all that the questions before that need to know. */
export interface Draft extends LinedText {
  /** The resource that was read, of which this may be one item. */
  readonly ref: ResourceRef;
  readonly title: string;
  readonly provenance: Provenance;
  /** The other side, where the text is a difference. */
  readonly before?: Provenance | undefined;
  /** What a later read is compared with. */
  readonly read: { readonly version: string | undefined; readonly itemCount: number; readonly wasListed: boolean };
  readonly isMarkdown: boolean;
  /** The usual file extension for the kind of text, where that is known. */
  readonly extension?: string | undefined;
  /** The chosen parts of `text`, in order. Undefined for all of it. */
  readonly spans?: readonly Span[] | undefined;
  /** The names of the sections that those parts are, if they were chosen as sections. */
  readonly sections?: readonly string[] | undefined;
  readonly image?: BytesItem | undefined;
  readonly changes: readonly string[];
  readonly doubts: readonly Doubt[];
  /** In order, and not overlapping. */
  readonly secrets: readonly Secret[];
  readonly shouldRedact?: boolean;
}

export interface DraftSource {
  readonly server: ConfiguredServer;
  readonly catalog: Catalog;
  readonly content: ValidatedContent;
}

/** Enough of a hash to tell versions apart, and too little to confirm a guess at a redacted secret. */
export function versionMark(sha256: string): string {
  return sha256.slice(0, 6);
}

/** Whether the lists say all that the server has to say about the audience of this URI. */
export function knowsAudience({ resources, templates, isLoaded }: Catalog, uri: string): boolean {
  if (resources.find(uri)) return true;
  const isWhole = resources.isComplete || resources.failure?.code === METHOD_NOT_FOUND;
  return isLoaded && isWhole && templates.isComplete;
}

function audienceDoubts({ catalog, content }: DraftSource, item: ContentItem): Doubt[] {
  const { ref, entry } = content.origin;
  const hints = [item.annotations, entry?.annotations, catalog.annotationsOf(item.uri), catalog.annotationsOf(ref.uri)];
  if (hints.some((annotations) => !isFor('assistant', annotations))) return ['user-only'];
  return entry || knowsAudience(catalog, ref.uri) ? [] : ['unknown-audience'];
}

function textExtensionOf({ format, mimeType }: TextItem): string | undefined {
  if (format === 'markdown') return 'md';
  return mimeType === 'text/plain' ? undefined : extensionOf(mimeType);
}

function descriptionOf(item: ContentItem): string {
  if (item.kind === 'invalid') return 'This item could not be decoded.';
  const dimensions = item.kind === 'text' ? undefined : item.dimensions;
  const pixels = dimensions ? `, ${dimensions.width} × ${dimensions.height} pixels` : '';
  return `Binary content that is not included: ${item.mimeType}, ${formatBytes(item.size)}${pixels}.`;
}

function described(draft: Draft, text: string): Draft {
  const changes = [...draft.changes, 'described, not included'];
  return { ...draft, text, changes, image: undefined, doubts: [...draft.doubts, 'described'] };
}

export function hasText({ image, doubts }: Draft): boolean {
  return !image && !doubts.includes('described');
}

/** For where an image cannot go. */
export function withoutImage(draft: Draft): Draft {
  return draft.image ? described(draft, descriptionOf(draft.image)) : draft;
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

  async draft(source: DraftSource, item: ContentItem, signal?: AbortSignal): Promise<Draft> {
    signal?.throwIfAborted();
    const mismatch = failedVerification(item);
    // Without a draft there is no question, and so no "Attach Anyway".
    if (mismatch) throw new Failure('denied', mismatch.message);
    const { server, catalog, content } = source;
    const { ref, readAt, way } = content.origin;
    const entry = catalog.resources.find(ref.uri) ?? content.origin.entry;
    const { sha256 } = await this.inspector.inspect(item);
    const outcome = await textFormOf(item, this.run, signal).catch(toFailure);
    signal?.throwIfAborted();
    const form = isFailure(outcome) ? undefined : outcome;
    const { secrets, isComplete, lineMarks } = await this.inspector.inspect(form ?? item);
    const isOnlyItem = content.items.length === 1 && relation(item.uri, ref.uri) === 'same';
    const draft: Draft = {
      ref,
      title: titleOf(ref.uri, entry),
      provenance: {
        server: server.name,
        source: way === 'web' ? 'web' : server.scope,
        uri: isOnlyItem ? ref.uri : item.uri,
        mimeType: item.mimeType,
        readAt,
        sha256,
      },
      read: { version: versionMark(sha256), itemCount: content.items.length, wasListed: entry !== undefined },
      text: '',
      isMarkdown: form?.format === 'markdown',
      extension: form ? textExtensionOf(form) : 'txt',
      changes: (form ?? item).changes,
      doubts: [...audienceDoubts(source, item), ...(isComplete ? [] : (['unscanned'] as const))],
      secrets: [],
    };
    if (form) return { ...draft, text: form.text, lineMarks, secrets };
    if (item.kind === 'image' && CHAT_IMAGES.test(item.mimeType) && item.size <= CHAT_IMAGE_BYTES) {
      return { ...draft, image: item, text: 'The content is an image, which comes beside this text.' };
    }
    const reason = isFailure(outcome) ? outcome.message : item.findings[0]?.message;
    return described(draft, [descriptionOf(item), reason].filter(Boolean).join(' '));
  }
}
