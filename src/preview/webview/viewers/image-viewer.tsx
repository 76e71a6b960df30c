import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { formatNumber } from '../../../base/wording';
import { Progress, Tools } from '../controls/elements';
import { Zoom } from '../controls/zoom';
import { useLoaded } from '../hooks';
import type { ItemSource } from '../item-source';
import { useScrollPosition } from '../scrolling/use-scroll-position';
import { type Size, useSize, type ViewerProps } from './viewer';

const PADDING = 40;
const MAX_SCALE = 16;
const PIXELATED_FROM = 3;
const WHEEL_PIXELS_TO_DOUBLE = 200;

interface SvgSize extends Size {
  /** What to tell the user, as it has no size in pixels. */
  readonly label: string;
}

const UNSIZED: SvgSize = { width: 800, height: 600, label: 'no fixed size' };

/** The shape of an SVG that leaves its size to whatever shows it. A browser would call each of those 300 × 150. */
function scalableSize(svg: string): SvgSize | undefined {
  const root = /<svg\s[^>]*/.exec(svg.slice(0, 65_536).replace(/<!--[^]*?(?:-->|$)/g, ''))?.[0] ?? '';
  if (/\s(?:width|height)\s*=\s*["']\s*[\d.]+\s*[a-z]{0,2}\s*["']/.test(root)) return undefined;
  const viewBox = /\sviewBox\s*=\s*["']([^"']*)/.exec(root)?.[1] ?? '';
  const [, , width = 0, height = 0] = viewBox
    .trim()
    .split(/[\s,]+/)
    .map(Number);
  return width > 0 && height > 0 ? { width, height, label: `viewBox ${width} × ${height}` } : UNSIZED;
}

async function loadImage(item: ItemSource, signal: AbortSignal): Promise<{ url: string; scalable?: SvgSize }> {
  const scalable = item.body.kind === 'text' ? scalableSize(await item.text()) : undefined;
  return { url: await item.address(signal), scalable };
}

/** SVG too: as an image it runs no script and loads nothing. */
export function ImageViewer({ item, label, onFailure }: ViewerProps): JSX.Element {
  const { url, scalable } = useLoaded((signal) => loadImage(item, signal), [item], onFailure) ?? {};
  const scroller = useRef<HTMLDivElement>(null);
  const room = useSize(scroller);
  const [drawn, setDrawn] = useState<Size>();
  const natural = drawn && (scalable ?? drawn);
  const [zoom, setZoom] = useState<number>();
  useScrollPosition('image', scroller, natural !== undefined);
  const filling = natural && Math.min((room.width - PADDING) / natural.width, (room.height - PADDING) / natural.height);
  const fit = Math.min(scalable ? Infinity : 1, filling ?? 1);
  const scale = zoom ?? Math.max(0.001, fit);

  // Zooming keeps the middle of the view in the middle.
  const middle = useMemo(() => {
    const view = scroller.current;
    return (
      view && {
        x: (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth,
        y: (view.scrollTop + view.clientHeight / 2) / view.scrollHeight,
      }
    );
  }, [zoom]);
  useLayoutEffect(() => {
    const view = scroller.current;
    if (!view || !middle) return;
    view.scrollLeft = middle.x * view.scrollWidth - view.clientWidth / 2;
    view.scrollTop = middle.y * view.scrollHeight - view.clientHeight / 2;
  }, [middle]);

  function onWheel(event: WheelEvent): void {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    setZoom(Math.max(Math.min(fit, 0.1), Math.min(MAX_SCALE, scale * 2 ** (-event.deltaY / WHEEL_PIXELS_TO_DOUBLE))));
  }

  return (
    <>
      {natural ? (
        <Tools>
          <span class="measure">
            {scalable?.label ?? `${formatNumber(natural.width)} × ${formatNumber(natural.height)}`}
          </span>
          <Zoom scale={scale} max={MAX_SCALE} fits={zoom === undefined} onZoom={setZoom} />
        </Tools>
      ) : (
        <Progress label="Loading the image" />
      )}
      <div ref={scroller} class="scroller stage" role="region" aria-label="Image" tabIndex={0} onWheel={onWheel}>
        {url && (
          <img
            src={url}
            alt={label}
            class={scale >= PIXELATED_FROM && item.body.kind === 'image' ? 'pixelated' : undefined}
            style={
              natural ? { width: `${natural.width * scale}px`, height: `${natural.height * scale}px` } : { opacity: 0 }
            }
            onLoad={({ currentTarget: image }) =>
              setDrawn({ width: image.naturalWidth || 300, height: image.naturalHeight || 150 })
            }
            onError={() => onFailure('The image is damaged, or of a kind that the editor cannot draw.')}
          />
        )}
      </div>
    </>
  );
}
