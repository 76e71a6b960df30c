import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../core/model/failure';
import { formatNumber } from '../../core/model/wording';
import type { Match } from '../../core/preview/requests';
import type { FindStep, Needle } from '../../core/preview/search';
import { useLatest } from '../hooks';
import type { Found } from './paint';

export interface Searchable {
  /** What is searched. When it changes, the matches are counted again and the view stays put. */
  readonly subject: unknown;
  readonly search: (step: FindStep) => Promise<Match | null>;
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

export function useSearch(searchable: Searchable, needle: Needle): Search {
  const target = useLatest(searchable);
  const latestNeedle = useLatest(needle);
  const [outcome, setOutcome] = useState('');
  const match = useRef<Match | null>(null);
  const latestStep = useRef<Promise<unknown>>(Promise.resolve());
  const turn = useRef(0);

  async function step(from: number, backwards: boolean, moves: boolean): Promise<void> {
    const mine = ++turn.current;
    try {
      const found = needle.text ? await target.current.search({ ...needle, from, backwards }) : null;
      if (mine !== turn.current) return;
      match.current = found;
      setOutcome(
        found ? `${formatNumber(found.index + 1)} of ${formatNumber(found.count)}` : needle.text && 'No results',
      );
      target.current.onFound({ needle, match: found });
      if (found && moves) await target.current.reveal(found);
    } catch (error) {
      if (mine === turn.current) setOutcome(messageOf(error));
    }
  }

  const searched = useRef(searchable.subject);
  useLayoutEffect(() => {
    const isUpdate = searched.current !== searchable.subject;
    searched.current = searchable.subject;
    latestStep.current = step(match.current?.start ?? searchable.start(), false, !isUpdate);
  }, [needle, searchable.subject]);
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
        if (from !== undefined && needle === latestNeedle.current) await step(from, backwards, true);
      });
    },
  };
}
