import { SharedWork } from '../base/shared-work';
import { Failure, isFailure, toFailure } from '../base/failure';
import type { MarkdownDocument, RunJob, Sheet } from '../base/jobs';
import { giveWay } from '../base/slices';
import type { Span } from '../base/span';
import { lastSegment } from '../secrets/uri-text';
import { counted } from '../base/wording';
import { checkItem } from './check-item';
import type { BytesItem, ContentItem, Worksheet, TextItem } from './item';
import { isDocumentType, WORD } from './media-type';

export const EMPTY_PAGE = '(no text on this page)';
const PDF_CHANGE = 'text extracted from PDF without pictures or drawings';
const WORD_CHANGE = 'Word document as Markdown with notes in brackets';
const WORKBOOK_CHANGE = 'cell values as CSV with ISO dates and notes in brackets, without formulas, styles or drawings';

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
  const { bytes } = item;
  switch (item.mimeType) {
    case 'application/pdf':
      return fromPages(item, await run('pdfText', { bytes }));
    case 'application/gzip':
      return fromPacked(item, await run('gunzip', { bytes }), run);
    case WORD:
      return fromDocument(item, await run('readWord', { bytes }), WORD_CHANGE);
    default:
      return fromSheets(item, await run('readWorkbook', { bytes }));
  }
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

function fromPages(item: BytesItem, texts: readonly string[]): TextItem {
  const pages: Span[] = [];
  let text = '';
  for (const [index, page] of texts.entries()) {
    const shown = page.trimEnd() || EMPTY_PAGE;
    text += `${text && '\n'}## Page ${index + 1} of ${texts.length}\n\n`;
    pages.push({ start: text.length, end: text.length + shown.length });
    text += `${shown}\n`;
  }
  return { ...asMarkdown(item, text, PDF_CHANGE), pages };
}

async function fromDocument(item: ContentItem, document: MarkdownDocument, change: string): Promise<TextItem> {
  const form = asMarkdown(item, document.text, change);
  const images: ContentItem[] = [];
  for (const bytes of document.images) {
    images.push(await checkItem({ bytes }, item.uri, undefined));
    await giveWay();
  }
  const leftOut = images.length > 0 ? [`${counted(images.length, 'image')} left out`] : [];
  return { ...form, images, changes: [...form.changes, ...leftOut] };
}

async function fromNotebook(item: TextItem, run: RunJob): Promise<TextItem> {
  const notebook = await run('readNotebook', { text: item.text }).catch(toFailure);
  if (!isFailure(notebook)) return fromDocument(item, notebook, 'notebook as Markdown');
  if (notebook.kind !== 'invalid-encoding') throw notebook;
  const finding = { code: 'mime-mismatch', message: `${notebook.message} Shown as JSON.` } as const;
  return { ...item, format: 'json', findings: [...item.findings, finding] };
}

function fromSheets(item: BytesItem, workbook: readonly Sheet[]): TextItem {
  const sheets: Worksheet[] = [];
  let text = '';
  for (const { name, csv, drawings } of workbook) {
    // A cell with a line of backticks would end a shorter fence.
    const longest = (csv.match(/^ *`{3,}/gm) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
    const fence = '`'.repeat(longest + 1);
    text += `${text && '\n'}## Sheet: ${name}\n\n${fence}csv\n`;
    sheets.push({ name, start: text.length, end: text.length + csv.length });
    text += `${csv}${fence}\n${drawings.map((note) => `\n${note}\n`).join('')}`;
  }
  return { ...asMarkdown(item, text, WORKBOOK_CHANGE), sheets };
}

async function fromPacked(item: BytesItem, bytes: Uint8Array, run: RunJob): Promise<TextItem> {
  const { uri, annotations, encoding } = item;
  const name = lastSegment(uri).replace(/\.gz$/i, '');
  const checked = await checkItem({ bytes, annotations, encoding }, encodeURIComponent(name.toWellFormed()), undefined);
  const inner = { ...checked, uri, changes: [...item.changes, 'unpacked from gzip', ...checked.changes] };
  // An archive can be made to hold itself.
  const form = inner.mimeType === 'application/gzip' ? undefined : await textFormOf(inner, run);
  if (form) return form;
  throw new Failure('invalid-encoding', inner.findings[0]?.message ?? `It holds ${inner.mimeType}, which is not text.`);
}
