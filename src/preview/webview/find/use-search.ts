import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../../base/failure';
import type { Pattern } from '../../../base/jobs';
import type { Span } from '../../../base/span';
import { formatNumber } from '../../../base/wording';
import type { Match } from '../../requests';
import { stepThrough, type FindStep } from '../../matches';
import { VIEW_LIMITS } from '../../view-limits';
import { patternProblem } from '../../../content/pattern';
import { useLatest } from '../hooks';
import type { Found } from './paint';

export interface Searchable {
  /** What is searched. When it changes, the matches are counted again and the view stays put. */
  readonly subject: unknown;
  readonly matches: (pattern: Pattern) => Promise<Span[]>;
  /** For literal text, where there may be too many matches to list. */
  readonly search?: (step: FindStep) => Promise<Match | null>;
  /** Literal text for which `search` would give other matches than the view shows. */
  readonly needsList?: (text: string) => boolean;
  /** The offset at the top of the view, where a new search begins. */
  readonly start: () => number;
  readonly reveal: (match: Match) => Promise<void> | void;
  readonly onFound: (found: Found | undefined) => void;
}

export interface Search {
  readonly outcome: string;
  readonly hasMatches: boolean;
  readonly move: (backwards: boolean) => void;
}

function outcomeOf({ match, all }: Found): string {
  if (!match) return 'No results';
  return `${formatNumber(match.index + 1)} of ${formatNumber(match.count)}${all?.length === VIEW_LIMITS.matches ? '+' : ''}`;
}

export function useSearch(searchable: Searchable, pattern: Pattern): Search {
  const target = useLatest(searchable);
  const latestPattern = useLatest(pattern);
  const [outcome, setOutcome] = useState('');
  const match = useRef<Match | null>(null);
  const latestStep = useRef<Promise<unknown>>(Promise.resolve());
  const turn = useRef(0);
  const listed = useRef<Promise<Span[]> | undefined>(undefined);

  async function find(from: number, backwards: boolean): Promise<Found | undefined> {
    if (pattern.source === '') return undefined;
    if (patternProblem(pattern)) throw new Error('Invalid expression');
    const { search, matches, needsList } = target.current;
    const asked = { text: pattern.source, matchCase: pattern.matchCase, from, backwards };
    if (search && !pattern.isRegExp && !needsList?.(pattern.source))
      return { needle: asked, match: await search(asked) };
    listed.current ??= matches(pattern);
    const all = await listed.current;
    return { needle: asked, match: stepThrough(all, asked), all };
  }

  function show(found: Found | undefined, words: string): void {
    match.current = found?.match ?? null;
    setOutcome(words);
    target.current.onFound(found);
  }

  async function step(from: number, backwards: boolean, moves: boolean): Promise<void> {
    const mine = ++turn.current;
    try {
      const found = await find(from, backwards);
      if (mine !== turn.current) return;
      show(found, found ? outcomeOf(found) : '');
      if (found?.match && moves) await target.current.reveal(found.match);
    } catch (error) {
      if (mine === turn.current) show(undefined, messageOf(error));
    }
  }

  const searched = useRef(searchable.subject);
  useLayoutEffect(() => {
    listed.current = undefined;
    const isUpdate = searched.current !== searchable.subject;
    searched.current = searchable.subject;
    latestStep.current = step(match.current?.start ?? searchable.start(), false, !isUpdate);
  }, [pattern, searchable.subject]);
  useLayoutEffect(
    () => () => {
      turn.current++;
      target.current.onFound(undefined);
    },
    [],
  );

  return {
    outcome,
    hasMatches: match.current !== null,
    // Each step starts from the match of the one before, however fast the key repeats.
    move(backwards) {
      latestStep.current = latestStep.current.then(async () => {
        const from = backwards ? match.current?.start : match.current?.end;
        if (from !== undefined && pattern === latestPattern.current) await step(from, backwards, true);
      });
    },
  };
}
