import type { Span } from '../../../core/content/hidden';
import { textNodes } from '../../source/textNodes';

export interface MarkdownSource {
  readonly text: string;
  readonly lineStarts: readonly number[];
  readonly linesAttribute: string;
}

/** The source of the blocks that a selection touches, or just the selected words where the source has them once. */
export function selectedSource(
  { text, lineStarts, linesAttribute }: MarkdownSource,
  root: Node,
  range: Range,
): Span | undefined {
  if (range.startContainer === root && range.endContainer === root) return { start: 0, end: text.length };
  const lines = textNodes(range.commonAncestorContainer.parentNode ?? root)
    .filter(
      (node) => range.intersectsNode(node) && node.data.trim() && (node !== range.endContainer || range.endOffset > 0),
    )
    .flatMap(
      (node) => node.parentElement?.closest(`[${linesAttribute}]`)?.getAttribute(linesAttribute)?.split(' ') ?? [],
    )
    .map(Number);
  if (lines.length === 0) return undefined;
  const start = lineStarts[lines.reduce((a, b) => Math.min(a, b))] ?? 0;
  const end = lineStarts[lines.reduce((a, b) => Math.max(a, b))] ?? text.length;

  const [blocks, words] = [text.slice(start, end), range.toString()];
  const at = blocks.indexOf(words);
  return at >= 0 && at === blocks.lastIndexOf(words)
    ? { start: start + at, end: start + at + words.length }
    : { start, end };
}
