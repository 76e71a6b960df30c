import type { RefObject } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { remembered, rememberPosition } from '../state';

/** Covers the line numbers and a table's heading. */
const EDGE = 60;
/** The share of the view that stays above the lines at which a preview opens. */
const ROOM_ABOVE = 0.15;

/** Lets the arrow keys scroll at once, without taking the focus from the tree or from a control. */
export function focusIfIdle(): void {
  if (!document.hasFocus() || document.activeElement !== document.body) return;
  document.querySelector<HTMLElement>('.scroller')?.focus({ preventScroll: true, focusVisible: false });
}

/** For a view that is in the page whole, once it is `ready`. */
export function useScrollPosition(view: string, scroller: RefObject<HTMLElement | null>, ready: boolean): void {
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || !ready) return;
    element.scrollTop = remembered().positions[view]?.offset ?? 0;
    focusIfIdle();
    const save = (): void => rememberPosition(view, { block: 0, offset: element.scrollTop });
    element.addEventListener('scrollend', save);
    return () => element.removeEventListener('scrollend', save);
  }, [ready]);
}

/** Brings what is drawn at `top` near the top of the view, so that as much as possible of what follows is in sight. */
export function scrollNearTop(scroller: HTMLElement, top: number): void {
  const view = scroller.getBoundingClientRect();
  scroller.scrollTop += top - view.top - ROOM_ABOVE * view.height;
}

/** Centres a range in the view, in each direction in which it is out of sight. */
export function scrollToRange(scroller: HTMLElement | null, range: Range | undefined): void {
  const target = range?.getClientRects()[0] ?? range?.startContainer.parentElement?.getBoundingClientRect();
  if (!scroller || !target) return;
  const view = scroller.getBoundingClientRect();
  if (target.top < view.top + EDGE || target.bottom > view.bottom - EDGE) {
    scroller.scrollTop += target.top - view.top - view.height / 2;
  }
  if (target.left < view.left + EDGE || target.right > view.right) {
    scroller.scrollLeft += target.left - view.left - view.width / 2;
  }
}
