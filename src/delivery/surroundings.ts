import { hash } from 'node:crypto';
import type { Span } from '../base/span';
import { type PreparedItem, versionMark } from './prepared-item';
import { redacted } from './redaction';

// Short hashes of the text around an attached part. They show where its ends are after the text at an end has changed.

export type Side = 'before' | 'after';
export type Surroundings = Readonly<Record<Side, readonly string[]>>;

/** The longer ones tell apart lines that begin or end alike. */
export const MARKED_LENGTHS = [12, 48, 192];
const REACH = 2 * Math.max(...MARKED_LENGTHS);

export function markBeside(text: string, offset: number, side: Side, length: number): string {
  const beside =
    side === 'before' ? text.slice(Math.max(0, offset - length), offset) : text.slice(offset, offset + length);
  return versionMark(hash('sha256', beside));
}

/** Of the redacted text, so that no mark confirms a guess at a secret. */
export function surroundingsOf(item: PreparedItem, { start, end }: Span): Surroundings {
  const before = redacted(item, { start: Math.max(0, start - REACH), end: start });
  const after = redacted(item, { start: end, end: Math.min(item.text.length, end + REACH) });
  return {
    before: MARKED_LENGTHS.map((length) => markBeside(before, before.length, 'before', length)),
    after: MARKED_LENGTHS.map((length) => markBeside(after, 0, 'after', length)),
  };
}
