import { useRef } from 'preact/hooks';
import type { Span } from '../../../base/span';
import { useLatest } from '../hooks';
import type { BlocksHandle } from '../scrolling/blocks';
import { scrollToRange } from '../scrolling/use-scroll-position';
import { firstInView, piecesIn, rangeOf } from '../source/pieces';
import { paintMatches, type Found } from './paint';
import type { Searchable } from './use-search';

interface BlockFind extends Pick<Searchable, 'start' | 'onFound'> {
  readonly reveal: (span: Span) => Promise<void>;
  /** To be called when other blocks have come into the page. */
  readonly paint: () => void;
}

/** Shows matches in blocks that are made of pieces. */
export function useBlockFind<Data>(
  { scroller, blocks }: BlocksHandle<Data>,
  blockAt: (offset: number) => Promise<number> | number,
): BlockFind {
  const found = useRef<Found | undefined>(undefined);
  const locate = useLatest(blockAt);
  const paint = (): void => paintMatches(found.current ? piecesIn(scroller.current) : [], found.current);
  return {
    paint,
    start: () => firstInView(scroller.current, piecesIn(scroller.current)),
    async reveal(span) {
      await blocks.current?.include(await locate.current(span.start));
      scrollToRange(scroller.current, rangeOf(piecesIn(scroller.current), span));
    },
    onFound(result) {
      found.current = result;
      paint();
    },
  };
}
