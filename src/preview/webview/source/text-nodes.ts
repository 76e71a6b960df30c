export function textNodes(root: Node): Text[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  return nodes;
}

/** The first text that has not scrolled out at the top, or under a table's heading. */
export function firstTextInView(scroller: HTMLElement): Text | undefined {
  const heading = scroller.querySelector('.heading');
  const top = heading?.getBoundingClientRect().bottom ?? scroller.getBoundingClientRect().top;
  const range = new Range();
  return textNodes(scroller).find((node) => {
    range.selectNode(node);
    return range.getBoundingClientRect().bottom > top && !node.parentElement?.closest('.parked, .heading');
  });
}
