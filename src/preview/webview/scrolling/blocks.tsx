import type { ComponentChild, HTMLAttributes, JSX, RefObject } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { isFailure, messageOf } from '../../../base/failure';
import type { Span } from '../../../base/span';
import { Find } from '../find/find';
import type { Searchable } from '../find/use-search';
import { consume, useLatest } from '../hooks';
import { post } from '../host';
import { spanOf } from '../source/pieces';
import { useCopy, useSelection } from '../source/use-selection';
import { remembered, rememberPosition } from '../state';
import type { ViewerProps } from '../viewers/viewer';
import { BlockWindow, type BlockSource } from './block-window';
import { focusIfIdle, scrollNearTop } from './use-scroll-position';

interface Props<Data> {
  readonly viewer: ViewerProps;
  /** The name under which the position is remembered. */
  readonly view: string;
  readonly source: BlockSource<Data>;
  readonly draw: (data: Data) => ComponentChild;
  /** Changes when blocks get other heights, as with wrapping or zoom. The view then keeps its place in its block. */
  readonly layout?: unknown;
  /** Stays at the top. */
  readonly heading?: ComponentChild;
  readonly attributes: HTMLAttributes<HTMLDivElement>;
  readonly scroller?: RefObject<HTMLDivElement | null>;
  /** Gets the position, in blocks and fractions of one. */
  readonly onSettled?: (progress: number) => void;
  /** Without it, the view has no Find. */
  readonly blockAt?: (offset: number) => Promise<number> | number;
  // The rest is for a view whose pieces are not simply those of the item's text.
  readonly length?: number;
  readonly matches?: Searchable['matches'];
  readonly inTextForm?: (span: Span) => Span | undefined;
  readonly copyText?: (span: Span, range: Range) => Promise<string> | string | undefined;
}

/** A long view made of pieces of text, with find, selection and copy that reach the blocks out of sight. */
export function Blocks<Data>(props: Props<Data>): JSX.Element {
  const { viewer, view, source, heading, attributes, blockAt, copyText, inTextForm } = props;
  const { item, reveal } = viewer;
  const length = props.length ?? item.body.length;
  const inSource: Searchable['matches'] = (pattern, near) => item.ask({ ask: 'matches', pattern, near });
  const latest = useLatest(props);
  const ownScroller = useRef<HTMLDivElement>(null);
  const scroller = props.scroller ?? ownScroller;
  const sheet = useRef<HTMLDivElement>(null);
  const blocks = useRef<BlockWindow<Data>>(null);
  const include = blockAt && (async (offset: number) => blocks.current?.include(await blockAt(offset)));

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
    const created: BlockWindow<Data> = new BlockWindow<Data>({
      scroller: scroller.current,
      sheet: sheet.current,
      draw: (data) => latest.current.draw(data),
      onSettled: () => latest.current.onSettled?.(created.progress),
      onError: (error) => isFailure(error, 'cancelled') || latest.current.viewer.onFailure(messageOf(error)),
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

  // An update that comes before the line is reached cancels the way there, so it is tried again.
  const isRevealed = useRef(false);
  useLayoutEffect(() => {
    if (reveal?.line === undefined || !include || isRevealed.current) return;
    item
      .ask({ ask: 'lineStart', line: reveal.line })
      .then(include)
      .then(() => {
        const first = scroller.current?.querySelector('.block:not(.parked) .marked');
        if (scroller.current && first) scrollNearTop(scroller.current, first.getBoundingClientRect().top);
        isRevealed.current = true;
      })
      .catch((error: unknown) => isFailure(error, 'cancelled') || reportError(error));
  }, [item]);

  useSelection(scroller, viewer, (root, range) => {
    const span = spanOf(root, range, length);
    return inTextForm ? inTextForm(span) : item.inTextForm(span);
  });
  useCopy(scroller, async (root, range) => {
    const span = spanOf(root, range, length);
    const text = await copyText?.(span, range);
    if (text !== undefined) post({ type: 'copy', text });
    else post({ type: 'excerpt', action: 'copy', version: item.version, item: item.index, ...item.inTextForm(span) });
  });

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
    <>
      {include && <Find subject={item} matches={props.matches ?? inSource} scroller={scroller} include={include} />}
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
    </>
  );
}
