import type { Span } from '../../../../base/span';
import { scrollNearTop } from '../../scrolling/use-scroll-position';

export interface MarkdownSource {
  readonly text: string;
  readonly lineStarts: readonly number[];
  readonly linesAttribute: string;
}

/** The first and the after-last line of each block that has selected text. */
function selectedLines(root: Node, range: Range, attribute: string): number[] {
  const blocks = new Set<Element | undefined>();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  let preceding: Element | undefined;
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Element && node.hasAttribute(attribute)) preceding = node;
    if (!(node instanceof Text) || !node.data.trim() || (node === range.endContainer && range.endOffset === 0))
      continue;
    if (range.intersectsNode(node)) blocks.add(node.parentElement?.closest(`[${attribute}]`) ?? preceding);
  }
  return [...blocks].flatMap((block) => block?.getAttribute(attribute)?.split(' ').map(Number) ?? []);
}

/** The source of the blocks that a selection touches, or just the selected words where the source has them once. */
export function selectedSource(
  { text, lineStarts, linesAttribute }: MarkdownSource,
  root: Node,
  range: Range,
): Span | undefined {
  if (range.startContainer === root && range.endContainer === root) return { start: 0, end: text.length };
  const lines = selectedLines(root, range, linesAttribute);
  if (lines.length === 0) return undefined;
  const start = lineStarts[lines.reduce((a, b) => Math.min(a, b))] ?? 0;
  const end = lineStarts[lines.reduce((a, b) => Math.max(a, b))] ?? text.length;

  const blocks = text.slice(start, end);
  const words = range.toString();
  const at = blocks.indexOf(words);
  return at >= 0 && at === blocks.lastIndexOf(words)
    ? { start: start + at, end: start + at + words.length }
    : { start, end };
}

/** Marks the innermost blocks that hold these lines of the source, and scrolls to the first. The lines are one-based. */
export function markLines(scroller: HTMLElement, linesAttribute: string, first: number, last: number): void {
  const selector = `[${linesAttribute}]`;
  const blocks = [...scroller.querySelectorAll<HTMLElement>(selector)].map((block) => {
    const [start = 0, end = 0] = block.getAttribute(linesAttribute)?.split(' ').map(Number) ?? [];
    return { block, start, end };
  });
  const touched = blocks.filter(({ start, end }) => start < last && end >= first);
  const marked = touched.filter(({ block }, at) => !block.contains(touched[at + 1]?.block ?? null));
  for (const { block } of marked) (block.closest('pre') ?? block).classList.add('marked');
  // Some lines, such as the definition of a link, are not shown at all.
  const shown = marked[0] ?? blocks.findLast(({ start }) => start < first);
  if (!shown) return;
  const { top, height } = shown.block.getBoundingClientRect();
  // The lines may be far down in a long block of code.
  const within = (height * Math.max(0, first - 1 - shown.start)) / (shown.end - shown.start);
  scrollNearTop(scroller, top + within);
}
