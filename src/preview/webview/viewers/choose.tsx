import type { JSX } from 'preact';
import { formatBytes } from '../../../base/wording';
import type { TextFormat } from '../../../content/item';
import type { Body } from '../../requests';
import { VIEW_LIMITS } from '../../view-limits';
import type { ItemSource } from '../item-source';
import type { ViewName } from '../state';
import { DirectoryViewer } from './directory-viewer';
import { HexViewer } from './hex-viewer';
import { ImageViewer } from './image-viewer';
import { MarkdownViewer } from './markdown/markdown-viewer';
import { MediaViewer } from './media-viewer';
import { OutlineViewer } from './outline-viewer';
import { PdfViewer } from './pdf/pdf-viewer';
import { TableViewer, WorkbookViewer } from './table-viewer';
import { TextViewer } from './text-viewer';
import type { Viewer, ViewerProps } from './viewer';

export interface View {
  readonly name: ViewName;
  readonly label: string;
  readonly Viewer: Viewer;
  /** What it shows: the item, or its text form. */
  readonly item: ItemSource;
  /** Why it is not even tried. */
  readonly refusal?: string;
  /** It is slow enough to wait until the user asks. */
  readonly isOnRequest?: boolean;
  /** Like the source, it can open at given lines and mark them. */
  readonly opensAtLines?: boolean;
}

const FOR_TEXT: Partial<Record<TextFormat, { readonly Rendered: Viewer; readonly limit: number }>> = {
  markdown: { Rendered: MarkdownViewer, limit: VIEW_LIMITS.markdownLength },
  json: { Rendered: OutlineViewer, limit: VIEW_LIMITS.wholeLength },
  xml: { Rendered: OutlineViewer, limit: VIEW_LIMITS.wholeLength },
  svg: { Rendered: ImageViewer, limit: VIEW_LIMITS.wholeLength },
  table: { Rendered: TableViewer, limit: Infinity },
  directory: { Rendered: DirectoryViewer, limit: VIEW_LIMITS.listingLength },
};

const FOR_BYTES: Partial<Record<Body['kind'], Viewer>> = {
  image: ImageViewer,
  audio: MediaViewer,
  video: MediaViewer,
  pdf: PdfViewer,
};

function EmptyViewer({ item: { body } }: ViewerProps): JSX.Element {
  if (body.kind === 'invalid')
    return <p class="message">This item could not be decoded, so there is nothing to show.</p>;
  const isFolder = body.kind === 'text' && body.format === 'directory';
  return <p class="message">{isFolder ? 'This is a folder. It has no content of its own.' : 'This item is empty.'}</p>;
}

function renderedView(item: ItemSource): View[] {
  const { body } = item;
  const view = { name: 'rendered', label: 'Rendered', item } as const;
  if (body.kind !== 'text') {
    const Viewer = FOR_BYTES[body.kind];
    return Viewer ? [{ ...view, Viewer }] : [];
  }
  if (body.sheets?.length) return [{ ...view, Viewer: WorkbookViewer }];
  const { Rendered: Viewer, limit = Infinity } = FOR_TEXT[body.format] ?? {};
  if (!Viewer) return [];
  const refusal = body.length > limit ? `It is over the ${formatBytes(limit)} that can be rendered.` : undefined;
  const isOnRequest = Viewer === OutlineViewer && !refusal && body.length > VIEW_LIMITS.promptLength;
  return [{ ...view, Viewer, refusal, isOnRequest, opensAtLines: Viewer === MarkdownViewer }];
}

/** The ways to show an item, the best first. `form` is its text form, where that is another text and has loaded. */
export function viewsOf(item: ItemSource, form: ItemSource | undefined): View[] {
  const { kind, length } = item.body;
  const shown = kind === 'pdf' ? item : (form ?? item);
  const text = form ?? (kind === 'text' ? item : undefined);
  if (length === 0 || kind === 'invalid' || shown.body.length === 0) {
    return [{ name: 'source', label: 'Source', Viewer: EmptyViewer, item: shown }];
  }
  const views = renderedView(shown);
  if (text) views.push({ name: 'source', label: form ? 'Text' : 'Source', Viewer: TextViewer, item: text });
  if (kind !== 'text') views.push({ name: 'hex', label: 'Hex', Viewer: HexViewer, item });
  return views;
}
