import type { Catalog } from '../servers/catalog/catalog';
import { isFor } from '../servers/catalog/order';
import type { AttachedItem } from './attachment-record';
import type { Change } from './changes';
import { hashOf } from '../content/digest';
import { type Inspector, scannedFileOf, type SecretScan } from '../content/inspector';
import { type BytesItem, type ContentItem, failedVerification, type TextItem } from '../content/item';
import type { LinedText } from '../content/lines';
import { extensionOf, titleOf } from '../content/naming';
import { syntaxOf } from '../content/outline/syntax';
import { textFormOf } from '../content/text-form';
import type { ValidatedContent } from '../content/validated-content';
import type { ConfiguredServer } from '../base/configured-server';
import { Failure, isFailure, toFailure } from '../base/failure';
import type { RunJob, ScannedFile, Secret, Syntax } from '../base/jobs';
import type { ResourceRef } from '../base/resource';
import { CREDENTIAL_FILE } from '../secrets/detector';
import { relation } from '../secrets/uri-text';
import { formatBytes } from '../base/wording';

/** What models take as an image. */
const CHAT_IMAGES = /^image\/(?:png|jpeg|gif|webp)$/;
/** Chat refuses a larger one. */
const CHAT_IMAGE_BYTES = 30 << 20;
const METHOD_NOT_FOUND = -32601;

/** Where an item came from, as its label says it. */
export interface Provenance {
  readonly server: string;
  readonly source: ConfiguredServer['scope'] | 'web';
  /** Empty for a list of entries. */
  readonly uri: string;
  /** The server's tools that gave it, where it is no resource of the server's own. */
  readonly tool?: string | undefined;
  /** A list of entries has no type and no hash, and the earliest records have no type. */
  readonly mimeType?: string | undefined;
  readonly readAt: number;
  readonly sha256?: string | undefined;
  /** The part that was compared, where this is one side of a difference. */
  readonly compared?: string | undefined;
}

/** What an item's text is. */
export type Form =
  | {
      readonly type: 'text';
      readonly syntax: Syntax;
      readonly extension: string | undefined;
      readonly file?: ScannedFile;
    }
  | { readonly type: 'image'; readonly image: BytesItem }
  | { readonly type: 'description' }
  | { readonly type: 'difference'; readonly before: Provenance | undefined };

export const PLAIN_TEXT: Form = { type: 'text', syntax: 'plain', extension: 'txt' };

/** A reason not to send an item without a question. */
export type Doubt = 'user-only' | 'unknown-audience' | 'unscanned' | 'credential';

/** One item of a read as a model could get it: converted, hashed and scanned, once for all the parts that are chosen of it. */
export interface PreparedItem extends LinedText {
  /** The resource that was read. */
  readonly ref: ResourceRef;
  readonly title: string;
  readonly provenance: Provenance;
  /** Where it stood in its read, by which a later read is compared with it. */
  readonly reading: Pick<AttachedItem, 'index' | 'itemCount' | 'version' | 'wasListed'>;
  readonly form: Form;
  /** How its text was made of the bytes, in the words of a label. */
  readonly conversions: readonly string[];
  readonly changes: readonly Change[];
  /** What a set says of it. */
  readonly note?: string;
  readonly doubts: readonly Doubt[];
  /** In order, and not overlapping. */
  readonly secrets: readonly Secret[];
}

export interface ContentTools {
  readonly inspector: Inspector;
  readonly runJob: RunJob;
}

interface ServedContent {
  readonly server: ConfiguredServer;
  readonly catalog: Catalog;
  readonly content: ValidatedContent;
}

/** Some of a server's entries, whose names and descriptions were masked as they entered its catalog. */
export function listOfEntries({ key, scope }: ConfiguredServer, name: string, text: string): PreparedItem {
  return {
    ref: { server: key, uri: '' },
    title: `The list of ${name}`,
    provenance: { server: name, source: scope, uri: '', readAt: Date.now() },
    reading: { wasListed: false },
    text,
    form: PLAIN_TEXT,
    conversions: [],
    changes: [],
    doubts: [],
    secrets: [],
  };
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

function audienceDoubts({ catalog, content }: ServedContent, item: ContentItem): Doubt[] {
  const { ref, entry } = content.origin;
  const isMarked = [item.annotations, entry?.annotations].some((annotations) => !isFor('assistant', annotations));
  if (isMarked || catalog.isForUserAlone(ref.uri) || catalog.isForUserAlone(item.uri)) return ['user-only'];
  return entry || knowsAudience(catalog, ref.uri) ? [] : ['unknown-audience'];
}

export function scanDoubts({ secrets, isComplete }: SecretScan): Doubt[] {
  if (secrets[0]?.kind === CREDENTIAL_FILE) return ['credential'];
  return isComplete ? [] : ['unscanned'];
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

function described(item: PreparedItem, text: string): PreparedItem {
  return { ...item, text, form: { type: 'description' }, changes: [...item.changes, 'described'] };
}

export function hasText({ form }: PreparedItem): boolean {
  return form.type !== 'image' && form.type !== 'description';
}

export function imageOf({ form }: PreparedItem): BytesItem | undefined {
  return form.type === 'image' ? form.image : undefined;
}

/** For where an image cannot go. */
export function withoutImage(item: PreparedItem): PreparedItem {
  return item.form.type === 'image' ? described(item, descriptionOf(item.form.image)) : item;
}

/** Prepares checked content. It waits for the scans. */
export async function prepare(
  { inspector, runJob }: ContentTools,
  served: ServedContent,
  item: ContentItem,
  signal?: AbortSignal,
): Promise<PreparedItem> {
  signal?.throwIfAborted();
  const mismatch = failedVerification(item);
  // This is a failure and no doubt, so that nobody is offered "Attach Anyway".
  if (mismatch) throw new Failure('denied', mismatch.message);
  const { server, catalog, content } = served;
  const { ref, readAt, way, tool } = content.origin;
  const entry = catalog.resources.find(ref.uri) ?? content.origin.entry;
  const sha256 = await hashOf(item);
  const outcome = await textFormOf(item, runJob, signal).catch(toFailure);
  signal?.throwIfAborted();
  const textForm = isFailure(outcome) ? undefined : outcome;
  const { secrets, isComplete, lineMarks } = await inspector.inspect(textForm ?? item, signal);
  const wasListed = catalog.resources.find(ref.uri) !== undefined;
  const itemCount = content.items.length;
  const isOnlyItem = itemCount === 1 && relation(item.uri, ref.uri) === 'same';
  const empty: PreparedItem = {
    ref,
    title: titleOf(ref.uri, entry),
    provenance: {
      server: server.name,
      source: way === 'web' ? 'web' : server.scope,
      uri: isOnlyItem ? ref.uri : item.uri,
      tool,
      mimeType: item.mimeType,
      readAt,
      sha256,
    },
    reading: { index: content.items.indexOf(item), itemCount, version: versionMark(sha256), wasListed },
    text: '',
    form: PLAIN_TEXT,
    conversions: (textForm ?? item).changes,
    changes: [],
    doubts: [...audienceDoubts(served, item), ...scanDoubts({ secrets, isComplete })],
    secrets: [],
  };
  if (textForm) {
    const form = {
      type: 'text',
      syntax: syntaxOf(textForm),
      extension: textExtensionOf(textForm),
      file: scannedFileOf(textForm),
    } as const;
    return { ...empty, form, text: textForm.text, lineMarks, secrets };
  }
  if (item.kind === 'image' && CHAT_IMAGES.test(item.mimeType) && item.size <= CHAT_IMAGE_BYTES) {
    const text = 'The content is an image, which comes beside this text.';
    return { ...empty, form: { type: 'image', image: item }, text };
  }
  const reason = isFailure(outcome) ? outcome.message : item.findings[0]?.message;
  return described(empty, [descriptionOf(item), reason].filter(Boolean).join(' '));
}
