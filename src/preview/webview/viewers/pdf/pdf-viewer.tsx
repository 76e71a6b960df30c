import type { JSX } from 'preact';
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Span } from '../../../../base/span';
import { formatNumber } from '../../../../base/wording';
import { Progress, Tools } from '../../controls/elements';
import { Zoom } from '../../controls/zoom';
import { useLoaded } from '../../hooks';
import { Blocks } from '../../scrolling/blocks';
import { useSize, type ViewerProps } from '../viewer';
import { OpenPdf, PAGE_OFFSETS, pageAt, withinDeadline } from './open-pdf';
import { PdfPage, textLayerOf, type LoadedPage } from './pdf-page';

const PIXELS_PER_POINT = 96 / 72;
const PADDING = 48;
const MAX_SCALE = 4;
const MAX_FIT = 1.25;

function Pages({ viewer, pdf }: { viewer: ViewerProps; pdf: OpenPdf }): JSX.Element {
  const { form, label, onFailure } = viewer;
  const { numPages } = pdf.document;
  const scroller = useRef<HTMLDivElement>(null);
  const room = useSize(scroller);
  const [zoom, setZoom] = useState<number>();
  const [pageNumber, setPageNumber] = useState(1);
  const pageWidth = pdf.firstPage.getViewport({ scale: PIXELS_PER_POINT }).width;
  const scale = zoom ?? Math.max(0.1, Math.min(MAX_FIT, ((room.width || innerWidth) - PADDING) / pageWidth));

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

  /** The pages of the text form hold the text that the layers do. Without them, a selection can only be copied. */
  function inTextForm({ start, end }: Span): Span | undefined {
    const pages = form?.version === pdf.item.version && form.body.kind === 'text' ? form.body.pages : undefined;
    const first = pages?.[pageAt(start)];
    const last = pages?.[pageAt(end - 1)];
    if (!first || !last) return undefined;
    return {
      start: Math.min(first.end, first.start + (start % PAGE_OFFSETS)),
      end: Math.min(last.end, last.start + ((end - 1) % PAGE_OFFSETS) + 1),
    };
  }

  /** The last page may be too short ever to reach the top of the view. */
  function showPageNumber(progress: number): void {
    const { scrollTop = 0, clientHeight = 0, scrollHeight = 0 } = scroller.current ?? {};
    const isAtEnd = scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - PADDING;
    setPageNumber(isAtEnd ? numPages : Math.min(numPages, Math.round(progress) + 1));
  }

  return (
    <>
      <Tools>
        <span class="measure">{`Page ${formatNumber(pageNumber)} of ${formatNumber(numPages)}`}</span>
        <Zoom scale={scale} max={MAX_SCALE} fits={zoom === undefined} onZoom={setZoom} />
      </Tools>
      <Blocks
        view="pdf"
        viewer={{ ...viewer, item: pdf.item }}
        source={source}
        draw={draw}
        layout={scale}
        scroller={scroller}
        onSettled={showPageNumber}
        blockAt={pageAt}
        length={numPages * PAGE_OFFSETS}
        matches={(pattern, near) => pdf.matches(pattern, near)}
        inTextForm={inTextForm}
        copyText={(span) => pdf.slice(span)}
        attributes={{ class: 'scroller pdf', 'aria-label': label }}
      />
    </>
  );
}

export function PdfViewer(viewer: ViewerProps): JSX.Element {
  const pdf = useLoaded((signal) => OpenPdf.open(viewer.item, signal), [viewer.item], viewer.onFailure);
  useLayoutEffect(() => () => pdf?.close(), [pdf]);
  return pdf ? <Pages viewer={viewer} pdf={pdf} /> : <Progress label="Loading the PDF" />;
}
