import type { Span } from '../../base/span';

/** The span is what the heading takes up, with its marks and its underline. */
export interface Heading extends Span {
  /** As it reads. */
  readonly title: string;
  /** From 1. */
  readonly level: number;
}

/** Past the line end. */
export function endOfLine(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

export function startOfLine(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Where the first match from `offset` on ends. The expression is global. */
export function endOfMatch(text: string, expression: RegExp, offset: number): number | undefined {
  expression.lastIndex = offset;
  return expression.test(text) ? expression.lastIndex : undefined;
}
