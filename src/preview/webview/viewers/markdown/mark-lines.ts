import { scrollNearTop } from '../../scrolling/use-scroll-position';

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
