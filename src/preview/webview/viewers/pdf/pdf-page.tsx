import type { PDFPageProxy } from 'pdfjs-dist';
import type { JSX, RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { load } from '../../lazy/load';
import { useLoaded } from '../../hooks';
import { PAGE_OFFSETS, withinDeadline } from './open-pdf';

const MOST_CANVAS_PIXELS = 16_000_000;

/** Clear text over the picture, to select, find and read aloud. */
export async function textLayerOf(page: PDFPageProxy): Promise<HTMLElement> {
  const { pageTextOf, TextLayer } = await load('pdf');
  const { content, parts, text } = await pageTextOf(page);
  const container = Object.assign(document.createElement('div'), { className: 'text-layer' });
  const layer = new TextLayer({ container, textContentSource: content, viewport: page.getViewport({ scale: 1 }) });
  await layer.render();
  // The elements come in the order of the text, which is not always the one in which they were drawn.
  container.replaceChildren();
  let end = 0;
  for (const { item, text: own } of parts) {
    const start = end;
    end += own.length;
    const element = item === undefined ? undefined : layer.textDivs[item];
    if (!element) continue;
    element.textContent = /\s/.test(text.charAt(end)) ? `${own} ` : own;
    element.dataset.at = String((page.pageNumber - 1) * PAGE_OFFSETS + start);
    container.append(element);
  }
  return container;
}

async function paint(page: PDFPageProxy, scale: number, signal: AbortSignal): Promise<HTMLCanvasElement> {
  const { width, height } = page.getViewport({ scale: 1 });
  const viewport = page.getViewport({
    scale: Math.min(scale * devicePixelRatio, Math.sqrt(MOST_CANVAS_PIXELS / (width * height))),
  });
  const canvas = Object.assign(document.createElement('canvas'), { width: viewport.width, height: viewport.height });
  const task = page.render({ canvas, viewport });
  signal.onabort = () => task.cancel();
  await withinDeadline(task.promise);
  signal.onabort = null;
  return canvas;
}

function useLayer(sheet: RefObject<HTMLElement | null>, layer: HTMLElement | undefined): void {
  useLayoutEffect(() => {
    if (layer) sheet.current?.append(layer);
    return () => layer?.remove();
  }, [layer]);
}

export interface LoadedPage {
  readonly page: PDFPageProxy;
  readonly textLayer: HTMLElement;
}

interface Props extends LoadedPage {
  /** CSS pixels for each point. */
  readonly scale: number;
  readonly onFailure: (reason: string) => void;
}

export function PdfPage({ page, textLayer, scale, onFailure }: Props): JSX.Element {
  const sheet = useRef<HTMLDivElement>(null);
  const canvas = useLoaded((signal) => paint(page, scale, signal), [page, scale], onFailure);
  useLayer(sheet, canvas);
  useLayer(sheet, textLayer);
  useLayoutEffect(() => () => void page.cleanup(), [page]);
  const { width, height } = page.getViewport({ scale });
  return (
    <div
      ref={sheet}
      class="pdf-page"
      role="group"
      aria-label={`Page ${page.pageNumber}`}
      style={{
        width: `${Math.floor(width)}px`,
        height: `${Math.floor(height)}px`,
        '--total-scale-factor': scale * page.userUnit,
      }}
    />
  );
}
