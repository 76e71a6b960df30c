import type { FunctionComponent, JSX, RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Reveal } from '../../../base/reveal';
import type { Span } from '../../../base/span';
import { IconButton } from '../controls/elements';
import { consume, isMac, useDocumentEvent } from '../hooks';
import type { ItemSource } from '../item-source';
import { remember, remembered } from '../state';

export interface ViewerProps {
  /** Replaced by each update. */
  readonly item: ItemSource;
  /** The item's text form, where that is another text and has loaded. */
  readonly form: ItemSource | undefined;
  readonly label: string;
  readonly reveal: Reveal | undefined;
  /** Reports the part of the item's text that is selected. */
  readonly onExcerpt: (excerpt: Span | undefined) => void;
  readonly showSource: () => void;
  /** Gives way to the source. The reason is a sentence. */
  readonly onFailure: (reason: string) => void;
}

export type Viewer = FunctionComponent<ViewerProps>;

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

/** Whether long lines wrap, and the button that changes it. */
export function useWrap(): [wraps: boolean, button: JSX.Element] {
  const [wraps, setWraps] = useState(remembered().wraps);
  const toggle = (): void => {
    remember({ wraps: !wraps });
    setWraps(!wraps);
  };
  useDocumentEvent('keydown', (event) => {
    if (!event.altKey || event.ctrlKey || event.metaKey || event.code !== 'KeyZ') return;
    consume(event);
    toggle();
  });
  return [
    wraps,
    <IconButton icon="wordWrap" label="Word Wrap" keys={isMac ? '⌥Z' : 'Alt+Z'} pressed={wraps} onClick={toggle} />,
  ];
}
