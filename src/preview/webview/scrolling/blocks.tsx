import type { ComponentChild, HTMLAttributes, JSX, RefObject } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { isFailure, messageOf } from '../../../base/failure';
import { consume, useLatest } from '../hooks';
import { remembered, rememberPosition } from '../state';
import { BlockWindow, type BlockSource } from './block-window';
import { focusIfIdle } from './use-scroll-position';

export interface BlocksProps<Data> {
  /** The name under which the position is remembered. */
  readonly view: string;
  readonly source: BlockSource<Data>;
  readonly draw: (data: Data) => ComponentChild;
  /** Changes when blocks get other heights, as with wrapping or zoom. The view then keeps its place in its block. */
  readonly layout?: unknown;
  /** Stays at the top. */
  readonly heading?: ComponentChild;
  readonly attributes: HTMLAttributes<HTMLDivElement>;
  readonly onFailure: (reason: string) => void;
}

interface Props<Data> extends BlocksProps<Data> {
  readonly handle: BlocksHandle<Data>;
  readonly onSettled?: () => void;
}

export interface BlocksHandle<Data> {
  readonly scroller: RefObject<HTMLDivElement | null>;
  readonly blocks: RefObject<BlockWindow<Data> | null>;
}

export function useBlocksHandle<Data>(): BlocksHandle<Data> {
  return { scroller: useRef(null), blocks: useRef(null) };
}

export function Blocks<Data>(props: Props<Data>): JSX.Element {
  const { view, source, heading, attributes } = props;
  const latest = useLatest(props);
  const { scroller, blocks } = props.handle;
  const sheet = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (blocks.current) void blocks.current.show(source);
  }, [source]);
  useLayoutEffect(() => blocks.current?.redraw(), [props.draw]);
  // Measured while rendering, which is before the new layout applies.
  const progress = useMemo(() => blocks.current?.progress, [props.layout]);
  useLayoutEffect(() => {
    if (progress !== undefined) blocks.current?.relayout(progress);
  }, [props.layout]);
  useLayoutEffect(() => {
    if (!scroller.current || !sheet.current) return;
    const created = new BlockWindow<Data>({
      scroller: scroller.current,
      sheet: sheet.current,
      draw: (data) => latest.current.draw(data),
      onSettled: () => latest.current.onSettled?.(),
      onError: (error) => isFailure(error, 'cancelled') || latest.current.onFailure(messageOf(error)),
    });
    blocks.current = created;
    void created.show(source, remembered().positions[view]);
    focusIfIdle();
    const resizing = new ResizeObserver(() => requestAnimationFrame(() => void created.settle()));
    resizing.observe(scroller.current);
    resizing.observe(sheet.current);
    return () => {
      resizing.disconnect();
      created.dispose();
    };
  }, []);

  // The browser would animate its way there, through blocks that do not exist.
  function onKeyDown(event: KeyboardEvent): void {
    const key = event.metaKey ? { ArrowUp: 'Home', ArrowDown: 'End' }[event.key] : event.key;
    if ((key !== 'Home' && key !== 'End') || event.shiftKey) return;
    consume(event);
    void blocks.current?.goTo({ block: key === 'Home' ? 0 : source.count, offset: 0 });
  }

  async function onScrollEnd(): Promise<void> {
    await blocks.current?.settle();
    if (!blocks.current || !scroller.current?.isConnected) return;
    blocks.current.align();
    rememberPosition(view, blocks.current.position);
  }

  return (
    <div
      role="region"
      {...attributes}
      ref={scroller}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={() => void blocks.current?.settle()}
      onScrollEnd={() => void onScrollEnd()}
    >
      {heading}
      <div ref={sheet} class="sheet" />
    </div>
  );
}
