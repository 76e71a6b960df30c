import { runInNewContext } from 'node:vm';
import type { Pattern } from '../../base/jobs';
import { findLines } from '../../content/find-lines';
import type { PassageSpan } from './splitting';

/** A line that matches, with the headings and columns of the passage in which it stands. */
export interface MatchingLine extends PassageSpan {
  /** Where in the line the match begins. */
  readonly offset: number;
}

/** The first lines with a match in these passages of a text. Of a line that fills several passages, it gives one. */
export function matchingLines(
  text: string,
  passages: readonly PassageSpan[],
  pattern: Pattern,
  limit: number,
): MatchingLine[] {
  const found: MatchingLine[] = [];
  let at = 0;
  for (const { line, start, end, match } of findLines(text, pattern, limit)) {
    while ((passages[at]?.end ?? Infinity) <= match.start) at++;
    const passage = passages[at];
    if (!passage || match.start < passage.start) continue;
    const span = { start: Math.max(start, passage.start), end: Math.min(end, Math.max(passage.end, match.end)) };
    found.push({ ...passage, ...span, startLine: line, endLine: line, offset: match.start - span.start });
  }
  return found;
}

/** Undefined where the work took too long. Nothing but a script's timeout can interrupt an expression and keep the thread. */
export function withinMs<T>(timeout: number, work: () => T): T | undefined {
  try {
    return runInNewContext('work()', { work }, { timeout }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}
