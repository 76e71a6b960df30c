import { firstEndingAfter, type Span } from '../../../base/span';

// Between places in the page and offsets in a text. An element with `data-at` holds the text from that offset on,
// verbatim, or, with `data-length` as well, a stand-in for it.

export interface Piece extends Span {
  readonly node: Node;
  readonly verbatim: boolean;
}

export function piecesIn(root: Element | null): Piece[] {
  return Array.from(root?.querySelectorAll<HTMLElement>('[data-at]') ?? [], (element) => {
    const { at, length } = element.dataset;
    const start = Number(at);
    const end = start + Number(length ?? element.textContent.length);
    return { start, end, node: element.firstChild ?? element, verbatim: length === undefined };
  });
}

function offsetIn(piece: Piece, offset: number): number {
  if (piece.verbatim) return Math.max(0, Math.min(offset, piece.end) - piece.start);
  return offset > piece.start ? (piece.node.textContent?.length ?? 0) : 0;
}

export function rangeOf(pieces: readonly Piece[], { start, end }: Span): Range | undefined {
  const first = pieces[firstEndingAfter(pieces, start)] ?? pieces.at(-1);
  const last = pieces[firstEndingAfter(pieces, end - 1)] ?? pieces.at(-1);
  if (!first || !last) return undefined;
  const range = new Range();
  range.setStart(first.node, offsetIn(first, start));
  if (end > start) range.setEnd(last.node, offsetIn(last, end));
  return range;
}

/** The part of the text that a range within `root` covers. All of `root` is all of the text, in the page or not. */
export function spanOf(root: Element, range: Range, length: number): Span {
  const pieces = piecesIn(root);
  const offsetAt = (node: Node, offset: number): number => {
    if (node === root) return offset === 0 ? 0 : length;
    const inside = pieces.find((piece) => piece.node === node);
    if (inside?.verbatim) return inside.start + offset;
    if (inside) return offset > 0 ? inside.end : inside.start;
    const point = new Range();
    point.setStart(node, offset);
    return pieces.find((piece) => point.comparePoint(piece.node, 0) >= 0)?.start ?? pieces.at(-1)?.end ?? 0;
  };
  return {
    start: offsetAt(range.startContainer, range.startOffset),
    end: offsetAt(range.endContainer, range.endOffset),
  };
}

export function textNodes(root: Node): Text[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  return nodes;
}

/** Tells whether a node has not scrolled out at the top, or under a table's heading. */
export function inViewOf(scroller: Element | null): (node: Node) => boolean {
  const heading = scroller?.querySelector('.heading');
  const top = heading?.getBoundingClientRect().bottom ?? scroller?.getBoundingClientRect().top ?? 0;
  const range = new Range();
  return (node) => {
    range.selectNode(node);
    return range.getBoundingClientRect().bottom > top && !node.parentElement?.closest('.parked, .heading');
  };
}

export function firstTextInView(scroller: HTMLElement): Text | undefined {
  return textNodes(scroller).find(inViewOf(scroller));
}
