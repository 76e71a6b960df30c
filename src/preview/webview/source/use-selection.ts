import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { Span } from '../../../base/span';
import { messageOf } from '../../../base/failure';
import { consume, isShortcut, useDocumentEvent } from '../hooks';
import { post } from '../host';
import type { ViewerProps } from '../viewers/viewer';
import { firstTextInView } from './pieces';
import { useKeyboardSelection } from './use-keyboard-selection';

function selectionIn(root: Element | null | undefined): Range | undefined {
  const selection = getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
  return range && !range.collapsed && root?.contains(range.commonAncestorContainer) ? range : undefined;
}

/** A selection that is dragged between the content and what lies above it ends at the top of the view. */
function confineSelection(root: HTMLElement): void {
  const selection = getSelection();
  if (!selection?.anchorNode || !selection.focusNode) return;
  const { anchorNode, anchorOffset, focusNode, focusOffset } = selection;
  // A table's heading floats above the rows that have scrolled by.
  const floating = root.scrollTop > 0 ? root.querySelector('.heading') : null;
  const hasAnchor = root.contains(anchorNode);
  const hasFocus = root.contains(focusNode) && (!floating?.contains(focusNode) || floating.contains(anchorNode));
  const top = hasAnchor === hasFocus ? undefined : firstTextInView(root);
  if (top && hasAnchor) selection.setBaseAndExtent(anchorNode, anchorOffset, top, 0);
  else if (top) selection.setBaseAndExtent(top, 0, focusNode, focusOffset);
}

/** Replaces the browser's Copy, which sees only what is drawn. The text may come late, so the host writes the clipboard. */
export function useCopy(
  root: RefObject<HTMLElement | null>,
  copy: (root: HTMLElement, range: Range) => Promise<void>,
): void {
  useDocumentEvent('copy', (event) => {
    if (!root.current) return;
    confineSelection(root.current);
    const range = selectionIn(root.current);
    if (!range) return;
    event.preventDefault();
    copy(root.current, range).catch((error: unknown) =>
      post({ type: 'refused', reason: `Nothing was copied. ${messageOf(error)}` }),
    );
  });
}

/** Keeps the selection within `root`, lets the keyboard make one, and reports which part of the text form it is. */
export function useSelection(
  root: RefObject<HTMLElement | null>,
  { item, onExcerpt }: ViewerProps,
  toSpan: (root: HTMLElement, range: Range) => Span | undefined,
): void {
  const selectAll = (event: Event): void => {
    if (!root.current) return;
    consume(event);
    getSelection()?.selectAllChildren(root.current);
  };
  useKeyboardSelection(root);
  useDocumentEvent('selectionchange', () => {
    if (!root.current) return;
    confineSelection(root.current);
    const range = selectionIn(root.current);
    const span = range && toSpan(root.current, range);
    onExcerpt(span && span.start < span.end ? span : undefined);
  });
  useDocumentEvent('keydown', (event) => {
    if (isShortcut(event, 'a') && !(event.target instanceof HTMLInputElement)) selectAll(event);
  });
  // A browser takes a press inside the selection for the start of a drag, and then puts no cursor there.
  useDocumentEvent('mousedown', ({ button, shiftKey, ctrlKey, detail, target }) => {
    const isPlainClick = button === 0 && detail === 1 && !shiftKey && !ctrlKey;
    const isOnText = target !== root.current && root.current?.contains(target as Node);
    if (isPlainClick && isOnText) getSelection()?.removeAllRanges();
  });
  // Select All from the editor's menu starts at the body.
  useDocumentEvent('selectstart', (event) => {
    if (event.target === document.body) selectAll(event);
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
