import { firstEndingAfter, type Span } from '../../../base/span';
import type { Match } from '../../requests';
import { occurrences, type Needle } from '../../matches';
import { rangeOf, type Piece } from '../source/pieces';

export interface Found {
  readonly needle: Needle;
  readonly match: Match | null;
  /** Where the matches were listed. Otherwise the needle is literal, and is looked for in what is drawn. */
  readonly all?: readonly Span[];
}

const MOST_PAINTED = 5000;

/** The text of each run of pieces that follow one another with nothing between. */
function unbrokenText(pieces: readonly Piece[]): { start: number; text: string }[] {
  const runs: { start: number; text: string }[] = [];
  for (const { start, node } of pieces.filter(({ verbatim }) => verbatim)) {
    const last = runs.at(-1);
    if (last && last.start + last.text.length === start) last.text += node.textContent ?? '';
    else runs.push({ start, text: node.textContent ?? '' });
  }
  return runs;
}

/** Marks matches without touching the elements, so that a selection in them survives. */
export function paintMatches(pieces: readonly Piece[], found: Found | undefined): void {
  CSS.highlights.clear();
  if (!found?.match) return;
  const { needle, match, all } = found;
  const isDrawn = ({ start, end }: Span): boolean => (pieces[firstEndingAfter(pieces, start)]?.start ?? end) < end;
  const drawn =
    all?.filter(isDrawn) ??
    unbrokenText(pieces).flatMap(({ start, text }) =>
      occurrences(text, needle).map((at) => ({ start: start + at.start, end: start + at.end })),
    );
  const others = drawn.filter(({ start }) => start !== match.start).slice(0, MOST_PAINTED);
  const current = isDrawn(match) ? [match] : [];
  CSS.highlights.set('match', new Highlight(...others.flatMap((span) => rangeOf(pieces, span) ?? [])));
  CSS.highlights.set('current-match', new Highlight(...current.flatMap((span) => rangeOf(pieces, span) ?? [])));
}
