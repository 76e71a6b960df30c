import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../base/failure';
import type { Matches, Pattern } from '../../../base/jobs';
import { firstEndingAfter, type Span } from '../../../base/span';
import { formatNumber } from '../../../base/wording';
import { patternProblem } from '../../../content/pattern';
import { useLatest } from '../hooks';
import { scrollToRange } from '../scrolling/use-scroll-position';
import { inViewOf, type Piece, piecesIn, rangeOf } from '../source/pieces';

const MOST_PAINTED = 5000;

export interface Searchable {
  /** What is searched. When it changes, the matches are counted again and the view stays put. */
  readonly subject: unknown;
  readonly matches: (pattern: Pattern, near: number) => Promise<Matches>;
  readonly scroller: RefObject<HTMLElement | null>;
  /** Of a view whose elements do not state their offsets. */
  readonly pieces?: readonly Piece[];
  /** Brings the text at an offset into the page. */
  readonly include?: (offset: number) => Promise<void>;
}

interface Found extends Matches {
  /** Of the current match, among all. */
  readonly index: number;
}

interface Search {
  readonly outcome: string;
  readonly hasMatches: boolean;
  readonly move: (by: 1 | -1) => void;
}

const currentOf = (found: Found | undefined): Span | undefined => found?.listed[found.index - found.skipped];

function outcomeOf({ index, count }: Found): string {
  return count > 0 ? `${formatNumber(index + 1)} of ${formatNumber(count)}` : 'No results';
}

/** Marks matches without touching the elements, so that a selection in them survives. */
function paint(pieces: readonly Piece[], found: Found | undefined): void {
  const isDrawn = ({ start, end }: Span): boolean => (pieces[firstEndingAfter(pieces, start)]?.start ?? end) < end;
  const highlight = (spans: readonly Span[]): Highlight =>
    new Highlight(...spans.slice(0, MOST_PAINTED).flatMap((span) => rangeOf(pieces, span) ?? []));
  const drawn = found?.listed.filter(isDrawn) ?? [];
  CSS.highlights.set('match', highlight(drawn.filter((span) => span !== currentOf(found))));
  CSS.highlights.set('current-match', highlight(drawn.filter((span) => span === currentOf(found))));
}

export function useSearch(searchable: Searchable, pattern: Pattern): Search {
  const { subject, scroller } = searchable;
  const target = useLatest(searchable);
  const latestPattern = useLatest(pattern);
  const [outcome, setOutcome] = useState('');
  const found = useRef<Found | undefined>(undefined);
  const latestStep = useRef(Promise.resolve());
  const turn = useRef(0);
  const pieces = (): readonly Piece[] => target.current.pieces ?? piecesIn(scroller.current);

  /** Wraps around at both ends, and asks for more matches where the listed ones end. */
  async function withIndex(known: Found, wanted: number): Promise<Found> {
    const moved = { ...known, index: (wanted + known.count) % known.count };
    if (known.count === 0 || currentOf(moved)) return moved;
    const farEnd = wanted < 0 ? Number.MAX_SAFE_INTEGER : 0;
    const near = moved.index === wanted ? (currentOf(known)?.start ?? 0) : farEnd;
    return { ...moved, ...(await target.current.matches(pattern, near)) };
  }

  async function firstFrom(offset: number): Promise<Found | undefined> {
    if (pattern.source === '') return undefined;
    if (patternProblem(pattern)) throw new Error('Invalid expression');
    const matches = await target.current.matches(pattern, offset);
    const index = matches.skipped + firstEndingAfter(matches.listed, offset);
    return withIndex({ ...matches, index }, index);
  }

  function show(result: Found | undefined, words: string): void {
    found.current = result;
    setOutcome(words);
    paint(pieces(), result);
  }

  async function step(finding: Promise<Found | undefined>, scrolls: boolean): Promise<void> {
    const mine = ++turn.current;
    try {
      const result = await finding;
      if (mine !== turn.current) return;
      const match = currentOf(result);
      show(result, result ? outcomeOf(result) : '');
      if (!match || !scrolls) return;
      await target.current.include?.(match.start);
      scrollToRange(scroller.current, rangeOf(pieces(), match));
    } catch (error) {
      if (mine === turn.current) show(undefined, messageOf(error));
    }
  }

  const searched = useRef(subject);
  useLayoutEffect(() => {
    const isInView = inViewOf(scroller.current);
    const from = (currentOf(found.current) ?? pieces().find(({ node }) => isInView(node)))?.start ?? 0;
    latestStep.current = step(firstFrom(from), searched.current === subject);
    searched.current = subject;
  }, [pattern, subject]);
  useLayoutEffect(() => {
    const redrawing = new MutationObserver(() => paint(pieces(), found.current));
    if (scroller.current) redrawing.observe(scroller.current, { childList: true, characterData: true, subtree: true });
    return () => {
      turn.current++;
      redrawing.disconnect();
      CSS.highlights.clear();
    };
  }, []);

  return {
    outcome,
    hasMatches: currentOf(found.current) !== undefined,
    // Each step starts from the match of the one before, however fast the key repeats.
    move(by) {
      latestStep.current = latestStep.current.then(async () => {
        const known = found.current;
        if (known?.count && pattern === latestPattern.current) await step(withIndex(known, known.index + by), true);
      });
    },
  };
}
