import { firstEndingAfter, type Span } from '../base/span';
import { toRegExp } from '../content/pattern';
import type { Match } from './requests';

export interface Needle {
  readonly text: string;
  readonly matchCase: boolean;
}

/** Asks for the first match that starts at or after `from`, or the last that starts before it. Wraps around. */
export interface FindStep extends Needle {
  readonly from: number;
  readonly backwards: boolean;
}

export function occurrences(text: string, needle: Needle): Span[] {
  const pattern = toRegExp({ source: needle.text, isRegExp: false, matchCase: needle.matchCase });
  return Array.from(text.matchAll(pattern), ({ index }) => ({ start: index, end: index + needle.text.length }));
}

/** One step through matches that are all known. */
export function stepThrough(matches: readonly Span[], { from, backwards }: FindStep): Match | null {
  const count = matches.length;
  const near = firstEndingAfter(matches, from);
  const passed = (matches[near]?.start ?? from) < from ? near + 1 : near;
  const index = (passed + (backwards ? count - 1 : 0)) % count;
  const match = matches[index];
  return match ? { ...match, index, count } : null;
}
