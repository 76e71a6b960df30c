import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

export interface Size {
  readonly width: number;
  readonly height: number;
}

export function useSize(element: RefObject<HTMLElement | null>): Size {
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const { current } = element;
    if (!current) return;
    const measure = (): void => setSize({ width: current.offsetWidth, height: current.offsetHeight });
    const resizing = new ResizeObserver(() => requestAnimationFrame(measure));
    resizing.observe(current, { box: 'border-box' });
    measure();
    return () => resizing.disconnect();
  }, []);
  return size;
}
