import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { consume, isMac, useDocumentEvent } from '../hooks';
import { firstTextInView } from './pieces';

type Unit = 'character' | 'word' | 'line' | 'lineboundary' | 'page' | 'document';

/** Keeps the cursor clear of the line numbers and of a table's heading. */
const MARGIN = 60;
const BACKWARD = new Set(['ArrowLeft', 'ArrowUp', 'Home', 'PageUp']);

function unitOf({ key, ctrlKey, altKey, metaKey }: KeyboardEvent): Unit | undefined {
  switch (key) {
    case 'ArrowLeft':
    case 'ArrowRight':
      if (metaKey) return 'lineboundary';
      return (isMac ? altKey : ctrlKey) ? 'word' : 'character';
    case 'ArrowUp':
    case 'ArrowDown':
      return metaKey ? 'document' : 'line';
    case 'Home':
    case 'End':
      return ctrlKey ? 'document' : 'lineboundary';
    case 'PageUp':
    case 'PageDown':
      // With Ctrl, these move between the editor's tabs.
      return ctrlKey ? undefined : 'page';
    default:
      return undefined;
  }
}

/** Where the moving end of the selection is drawn, if it is in a block that is in place. */
function cursorBox(root: HTMLElement): DOMRect | undefined {
  const { focusNode, focusOffset = 0 } = getSelection() ?? {};
  const element = focusNode instanceof Element ? focusNode : focusNode?.parentElement;
  if (!focusNode || !element || element === root || !root.contains(element) || element.closest('.parked')) return;
  const range = new Range();
  range.setStart(focusNode, focusOffset);
  return range.getClientRects()[0] ?? element.getBoundingClientRect();
}

function isInView(box: DOMRect | undefined, root: HTMLElement): box is DOMRect {
  const { top, bottom } = root.getBoundingClientRect();
  return box !== undefined && box.top >= top - 1 && box.top < bottom;
}

/** A cursor that the user has scrolled away from goes on at the top of the view. */
function bringCursor(root: HTMLElement, selection: Selection, extendsSelection: boolean): void {
  const top = isInView(cursorBox(root), root) ? undefined : firstTextInView(root);
  if (top && extendsSelection && root.contains(selection.anchorNode) && !selection.isCollapsed) selection.extend(top);
  else if (top) selection.collapse(top);
}

function followCursor(root: HTMLElement): void {
  const box = cursorBox(root);
  if (!box) return;
  const view = root.getBoundingClientRect();
  root.scrollTop += Math.min(0, box.top - view.top - MARGIN) || Math.max(0, box.bottom - view.bottom + MARGIN);
  root.scrollLeft += Math.min(0, box.left - view.left - 2 * MARGIN) || Math.max(0, box.left - view.right + MARGIN);
}

function move(root: HTMLElement, selection: Selection, unit: Unit, { key, shiftKey }: KeyboardEvent): void {
  const isBackward = BACKWARD.has(key);
  if (unit === 'document') {
    if (shiftKey) selection.extend(root, isBackward ? 0 : root.childNodes.length);
    root.scrollTop = isBackward ? 0 : root.scrollHeight;
    return;
  }
  const lines = Math.floor(root.clientHeight / Math.max(cursorBox(root)?.height ?? 0, 20));
  const direction = isBackward ? 'backward' : 'forward';
  for (let step = 0; step < (unit === 'page' ? lines : 1); step++) {
    const { focusNode, focusOffset } = selection;
    selection.modify(shiftKey ? 'extend' : 'move', direction, unit === 'page' ? 'line' : unit);
    if (cursorBox(root) || !focusNode) continue;
    // It went past the first or the last line that is drawn.
    if (shiftKey) selection.extend(focusNode, focusOffset);
    else selection.collapse(focusNode, focusOffset);
  }
  followCursor(root);
}

/** A browser draws no cursor in text that cannot be edited. */
function useDrawnCursor(root: RefObject<HTMLElement | null>, isShown: boolean): void {
  useLayoutEffect(() => {
    const scroller = root.current;
    if (!scroller || !isShown) return;
    const cursor = document.body.appendChild(Object.assign(document.createElement('div'), { className: 'cursor' }));
    const draw = (): void => {
      const box = cursorBox(scroller);
      cursor.hidden = !isInView(box, scroller);
      if (box) Object.assign(cursor.style, { left: `${box.left}px`, top: `${box.top}px`, height: `${box.height}px` });
    };
    const listening = new AbortController();
    document.addEventListener('selectionchange', draw, listening);
    scroller.addEventListener('scroll', draw, listening);
    draw();
    return () => {
      listening.abort();
      cursor.remove();
    };
  }, [isShown]);
}

/** Shift and the keys that move select, as in an editor. F7 makes those keys move a cursor, as in a browser. */
export function useKeyboardSelection(root: RefObject<HTMLElement | null>): void {
  const [hasCursor, setHasCursor] = useState(false);
  useDrawnCursor(root, hasCursor);
  const onKeyDown = (event: KeyboardEvent): void => {
    const selection = getSelection();
    const isForContent = event.target === document.body || root.current?.contains(event.target as Node);
    if (!root.current || !selection || !isForContent) return;
    const unit = event.shiftKey || hasCursor ? unitOf(event) : undefined;
    if (!unit && event.key !== 'F7') return;
    consume(event);
    bringCursor(root.current, selection, event.shiftKey || !unit);
    if (unit) move(root.current, selection, unit, event);
    else setHasCursor(!hasCursor);
  };
  useDocumentEvent('keydown', onKeyDown, { capture: true });
}
