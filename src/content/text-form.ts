import { LRUCache } from 'lru-cache';
import { Failure, isFailure, toFailure } from '../base/failure';
import type { DocumentText, RunJob } from '../base/jobs';
import { SharedWork } from '../base/shared-work';
import { giveWay } from '../base/slices';
import { counted } from '../base/wording';
import { lastSegment } from '../secrets/uri-text';
import { checkItem } from './check-item';
import { hashOf } from './digest';
import { DOCUMENT_FORMATS, type FormatName, formatOfType } from './document-formats';
import type { BytesItem, ContentItem, TextItem } from './item';
import { GZIP, isDocumentType } from './media-type';

/** By the format and the hash of the bytes, so that a new read of a document is not converted again. */
const documents = new LRUCache<string, DocumentText>({
  maxSize: 128 << 20,
  sizeCalculation: ({ text, images = [] }) => images.reduce((sum, { length }) => sum + length, 2 * text.length + 1),
  ttl: 15 * 60_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});
const forms = new WeakMap<ContentItem, SharedWork<TextItem>>();

/** Whether the item's text form is another text than the server sent. */
export function isConverted(item: ContentItem): boolean {
  return item.kind === 'text'
    ? item.format === 'notebook' || item.readable !== undefined
    : isDocumentType(item.mimeType);
}

/**
 * The one text that stands for an item in the preview, in search, in comparisons and in attachments. Text is its own
 * form, and pictures, sound and unknown bytes have none. It fails, saying why, where a document cannot be read.
 */
export async function textFormOf(item: ContentItem, run: RunJob, signal?: AbortSignal): Promise<TextItem | undefined> {
  if (!isConverted(item)) return item.kind === 'text' ? item : undefined;
  let form = forms.get(item);
  if (!form || form.isCancelled) {
    form = new SharedWork((cancel) => convert(item, (name, input) => run(name, input, cancel)));
    forms.set(item, form);
  }
  try {
    return await form.join(signal);
  } catch (error) {
    // The machine may only have been busy.
    if (isFailure(error, 'timeout') || isFailure(error, 'unavailable')) forms.delete(item);
    throw error;
  }
}

async function convert(item: ContentItem, run: RunJob): Promise<TextItem> {
  if (item.kind === 'text') {
    return item.readable ? asMarkdown(item, item.readable.text, item.readable.change) : fromNotebook(item, run);
  }
  const format = formatOfType(item.mimeType);
  return format ? fromDocument(item, format, run) : fromPacked(item, await run('gunzip', { bytes: item.bytes }), run);
}

function asMarkdown({ uri, mimeType, annotations, changes }: ContentItem, text: string, change: string): TextItem {
  return {
    kind: 'text',
    format: 'markdown',
    language: 'markdown',
    uri,
    mimeType,
    annotations,
    text,
    size: Buffer.byteLength(text),
    findings: [],
    changes: [...changes, change],
  };
}

async function documentOf(item: ContentItem, format: FormatName, run: RunJob): Promise<DocumentText> {
  const key = [format, await hashOf(item), item.changes].join();
  const known = documents.get(key);
  if (known) return known;
  const bytes = item.kind === 'text' ? Buffer.from(item.text) : item.bytes;
  const document = await run('readDocument', { format, bytes }).catch(toFailure);
  if (isFailure(document)) {
    if (document.kind !== 'timeout' && document.kind !== 'too-large') throw document;
    throw new Failure(document.kind, `${document.message} ${DOCUMENT_FORMATS[format].advice}`);
  }
  documents.set(key, document);
  return document;
}

async function fromDocument(item: ContentItem, format: FormatName, run: RunJob): Promise<TextItem> {
  const { text, images: pictures, ...places } = await documentOf(item, format, run);
  const form = { ...asMarkdown(item, text, DOCUMENT_FORMATS[format].change), ...places };
  if (!pictures) return form;
  const images: ContentItem[] = [];
  for (const bytes of pictures) {
    images.push(await checkItem({ bytes }, item.uri, undefined));
    await giveWay();
  }
  const leftOut = images.length > 0 ? [`${counted(images.length, 'image')} left out`] : [];
  return { ...form, images, changes: [...form.changes, ...leftOut] };
}

async function fromNotebook(item: TextItem, run: RunJob): Promise<TextItem> {
  try {
    return await fromDocument(item, 'notebook', run);
  } catch (error) {
    if (!isFailure(error, 'invalid-encoding')) throw error;
    const finding = { code: 'mime-mismatch', message: `${error.message} Shown as JSON.` } as const;
    return { ...item, format: 'json', findings: [...item.findings, finding] };
  }
}

async function fromPacked(item: BytesItem, bytes: Uint8Array, run: RunJob): Promise<TextItem> {
  const { uri, annotations, encoding } = item;
  const name = lastSegment(uri).replace(/\.gz$/i, '');
  const checked = await checkItem({ bytes, annotations, encoding }, encodeURIComponent(name.toWellFormed()), undefined);
  const inner = { ...checked, uri, changes: [...item.changes, 'unpacked from gzip', ...checked.changes] };
  // An archive can be made to hold itself.
  const form = inner.mimeType === GZIP ? undefined : await textFormOf(inner, run);
  if (form) return form;
  throw new Failure('invalid-encoding', inner.findings[0]?.message ?? `It holds ${inner.mimeType}, which is not text.`);
}
