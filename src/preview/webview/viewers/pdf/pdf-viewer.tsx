import type { JSX } from 'preact';
import { useCallback, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { formatNumber } from '../../../../base/wording';
import { Progress, Tools } from '../../controls/elements';
import { Zoom } from '../../controls/zoom';
import { Find } from '../../find/find';
import { useLoaded } from '../../hooks';
import { Blocks, useBlocksHandle } from '../../scrolling/blocks';
import { spanOf } from '../../source/pieces';
import { copyWhenLoaded, useCopy, useSelection } from '../../source/use-selection';
import { useSize, type ViewerProps } from '../viewer';
import { openDocument, withinDeadline, type OpenPdf } from './open-document';
import { PdfPage, textLayerOf, type LoadedPage } from './pdf-page';
import { inTextForm, PAGE_OFFSETS, PdfText } from './pdf-text';

const PIXELS_PER_POINT = 96 / 72;
const PADDING = 48;
const MAX_SCALE = 4;
const MAX_FIT = 1.25;

function Pages({ viewer, pdf }: { viewer: ViewerProps; pdf: OpenPdf }): JSX.Element {
  const { label, onFailure } = viewer;
  const { numPages } = pdf.document;
  const handle = useBlocksHandle<LoadedPage>();
  const room = useSize(handle.scroller);
  const [zoom, setZoom] = useState<number>();
  const [pageNumber, setPageNumber] = useState(1);
  const pageWidth = pdf.firstPage.getViewport({ scale: PIXELS_PER_POINT }).width;
  const scale = zoom ?? Math.max(0.1, Math.min(MAX_FIT, ((room.width || innerWidth) - PADDING) / pageWidth));

  const text = useMemo(() => new PdfText(pdf.document), [pdf]);
  const source = useMemo(
    () => ({
      count: numPages,
      async load(index: number): Promise<LoadedPage> {
        const page = await withinDeadline(pdf.document.getPage(index + 1));
        return { page, textLayer: await withinDeadline(textLayerOf(page)) };
      },
    }),
    [pdf],
  );
  const draw = useCallback(
    (page: LoadedPage) => <PdfPage {...page} scale={scale * PIXELS_PER_POINT} onFailure={onFailure} />,
    [scale, pdf],
  );
  // Where there is no text form, the header says why, and a selection can only be copied.
  const form = useLoaded(
    () => viewer.item.derive({ type: 'form' }),
    [viewer.item],
    () => undefined,
  );
  const pages = form?.version === viewer.item.version && form.body.kind === 'text' ? form.body.pages : undefined;
  useSelection(handle.scroller, viewer, (root, range) => pages && inTextForm(spanOf(root, range, text.length), pages));
  useCopy(handle.scroller, (root, range) => {
    copyWhenLoaded(text.slice(spanOf(root, range, text.length)));
    return true;
  });

  /** The last page may be too short ever to reach the top of the view. */
  function currentPage(): number {
    const { scrollTop = 0, clientHeight = 0, scrollHeight = 0 } = handle.scroller.current ?? {};
    if (scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - PADDING) return numPages;
    return Math.min(numPages, Math.round(handle.blocks.current?.progress ?? 0) + 1);
  }

  return (
    <>
      <Tools>
        <span class="measure">{`Page ${formatNumber(pageNumber)} of ${formatNumber(numPages)}`}</span>
        <Zoom scale={scale} max={MAX_SCALE} fits={zoom === undefined} onZoom={setZoom} />
      </Tools>
      <Find
        subject={pdf}
        matches={(pattern, near) => text.matches(viewer.item, pattern, near)}
        scroller={handle.scroller}
        include={async (offset) => handle.blocks.current?.include(Math.floor(offset / PAGE_OFFSETS))}
      />
      <Blocks
        view="pdf"
        handle={handle}
        source={source}
        draw={draw}
        layout={scale}
        onFailure={onFailure}
        onSettled={() => setPageNumber(currentPage())}
        attributes={{ class: 'scroller pdf', 'aria-label': label }}
      />
    </>
  );
}

export function PdfViewer(viewer: ViewerProps): JSX.Element {
  const pdf = useLoaded((signal) => openDocument(viewer.item, signal), [viewer.item], viewer.onFailure);
  useLayoutEffect(() => () => pdf?.close(), [pdf]);
  return pdf ? <Pages viewer={viewer} pdf={pdf} /> : <Progress label="Loading the PDF" />;
}
