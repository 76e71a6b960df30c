import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { isFailure } from '../../../base/failure';
import type { Span } from '../../../base/span';
import { Find } from '../find/find';
import type { Searchable } from '../find/use-search';
import { post } from '../host';
import { Blocks, useBlocksHandle, type BlocksProps } from '../scrolling/blocks';
import { scrollNearTop } from '../scrolling/use-scroll-position';
import type { ViewerProps } from '../viewers/viewer';
import { spanOf } from './pieces';
import { useCopy, useSelection } from './use-selection';

interface Props<Data> extends Omit<BlocksProps<Data>, 'onFailure'> {
  readonly viewer: ViewerProps;
  readonly blockAt: (offset: number) => Promise<number>;
  /** Replaces the plain search of the source. */
  readonly matches?: Searchable['matches'];
  /** What Copy gives, where that is not the source itself. */
  readonly copyText?: (span: Span, range: Range) => string | undefined;
}

/** Blocks made of pieces of the item's text, with find, selection and copy that reach the blocks out of view. */
export function SourceBlocks<Data>({ viewer, blockAt, matches, copyText, ...blocks }: Props<Data>): JSX.Element {
  const { item, reveal } = viewer;
  const handle = useBlocksHandle<Data>();
  const root = handle.scroller;
  const include = async (offset: number): Promise<void> => handle.blocks.current?.include(await blockAt(offset));

  // An update that comes before the line is reached cancels the way there, so it is tried again.
  const isRevealed = useRef(false);
  useLayoutEffect(() => {
    if (reveal?.line === undefined || isRevealed.current) return;
    item
      .ask({ ask: 'lineStart', line: reveal.line })
      .then(include)
      .then(() => {
        const first = root.current?.querySelector('.block:not(.parked) .marked');
        if (root.current && first) scrollNearTop(root.current, first.getBoundingClientRect().top);
        isRevealed.current = true;
      })
      .catch((error: unknown) => isFailure(error, 'cancelled') || reportError(error));
  }, [item]);
  useSelection(root, viewer, (element, range) => spanOf(element, range, item.body.length));
  useCopy(root, (element, range, clipboard) => {
    const span = spanOf(element, range, item.body.length);
    const text = copyText?.(span, range);
    if (text !== undefined) clipboard?.setData('text/plain', text);
    else post({ type: 'excerpt', action: 'copy', version: item.version, item: item.index, ...item.inTextForm(span) });
    return true;
  });

  return (
    <>
      <Find
        subject={item}
        matches={matches ?? ((pattern, near) => item.ask({ ask: 'matches', pattern, near }))}
        scroller={root}
        include={include}
      />
      <Blocks {...blocks} handle={handle} onFailure={viewer.onFailure} />
    </>
  );
}
