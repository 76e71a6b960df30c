import type { TextFormat } from '../../core/content/item';
import { formatBytes } from '../../core/model/wording';
import { VIEW_LIMITS } from '../../core/preview/view-limits';
import type { Body } from '../../core/preview/requests';
import { DirectoryViewer } from './directory-viewer';
import { EmptyViewer } from './empty-viewer';
import { HexViewer } from './hex-viewer';
import { ImageViewer } from './image-viewer';
import { MarkdownViewer } from './markdown/markdown-viewer';
import { MediaViewer } from './media-viewer';
import { OutlineViewer } from './outline-viewer';
import { PdfViewer } from './pdf/pdf-viewer';
import { TableViewer } from './table-viewer';
import { TextViewer } from './text-viewer';
import type { Viewer } from './viewer';

interface Viewers {
  readonly Source: Viewer;
  readonly Rendered?: Viewer;
  /** Why the rendered view is not even tried. */
  readonly refusal?: string;
  readonly opensAsSource?: boolean;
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

export function viewersOf(body: Body): Viewers {
  if (body.length === 0 || body.kind === 'invalid') return { Source: EmptyViewer };
  if (body.kind !== 'text') return { Source: HexViewer, Rendered: FOR_BYTES[body.kind] };
  const { Rendered, limit = Infinity } = FOR_TEXT[body.format] ?? {};
  const refusal = body.length > limit ? `It is over the ${formatBytes(limit)} that can be rendered.` : undefined;
  const opensAsSource = Rendered === OutlineViewer && !refusal && body.length > VIEW_LIMITS.promptLength;
  return { Source: TextViewer, Rendered, refusal, opensAsSource };
}
