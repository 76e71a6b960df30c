import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { Span } from '../../core/model/span';
import { consume, isShortcut, useDocumentEvent } from '../hooks';
import type { ViewerProps } from '../viewers/viewer';

export function selectionIn(root: Element | null | undefined): Range | undefined {
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  return range && !range.collapsed && root?.contains(range.commonAncestorContainer) ? range : undefined;
}

/** Reports which part of the item's text is selected in `root`, and keeps Select All within it. */
export function useSelection(
  root: RefObject<HTMLElement | null>,
  { item, onExcerpt }: ViewerProps,
  toSpan: (root: HTMLElement, range: Range) => Span | undefined,
): void {
  useDocumentEvent('selectionchange', () => {
    const range = selectionIn(root.current);
    const span = range && root.current ? toSpan(root.current, range) : undefined;
    onExcerpt(span && span.start < span.end ? span : undefined);
  });
  useDocumentEvent('keydown', (event) => {
    if (!isShortcut(event, 'a') || event.target instanceof HTMLInputElement || !root.current) return;
    consume(event);
    getSelection()?.selectAllChildren(root.current);
  });
  // Offsets into one version mean nothing in the next.
  useLayoutEffect(
    () => () => {
      if (selectionIn(root.current)) getSelection()?.removeAllRanges();
      onExcerpt(undefined);
    },
    [item],
  );
}
