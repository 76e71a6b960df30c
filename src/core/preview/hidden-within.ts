import { hiddenSpans } from '../content/hidden';
import type { Span } from '../model/span';

/** Whether an invisible character is ordinary depends on the writing around it. */
const CONTEXT = 256;

/** The hidden characters in one part of a text, without reading the rest. */
export function hiddenWithin(text: string, { start, end }: Span): Span[] {
  const from = Math.max(0, start - CONTEXT);
  return Array.from(hiddenSpans(text.slice(from, end + CONTEXT)), (span) => ({
    start: Math.max(start, from + span.start),
    end: Math.min(end, from + span.end),
  })).filter((span) => span.start < span.end);
}
