import { post } from '../../host';
import { keepPlace } from '../../state';

/** The heading, anchor or footnote that a link's fragment names. */
export function anchorNamed(root: HTMLElement, fragment: string): HTMLElement | undefined {
  // Unlike decodeURIComponent, this takes a stray percent sign.
  const name = new URLSearchParams(`=${fragment.replace(/[+&]/g, encodeURIComponent)}`).get('') ?? '';
  const wanted = name.toLowerCase().replace(/^user-content-/, '');
  const anchors = wanted ? [...root.querySelectorAll<HTMLElement>('[data-anchor]')] : [];
  const anchor = anchors.find(({ dataset }) => dataset.anchor?.split('\n').includes(wanted));
  return anchor ?? (wanted === '' || wanted === 'top' ? root : undefined);
}

/** A link within this document scrolls to its target. The host decides about every other. */
export function followLink(root: HTMLElement, target: EventTarget | null, item: number): void {
  const href = target instanceof Element ? target.closest<HTMLElement>('[data-href]')?.dataset.href : undefined;
  if (href === undefined) return;
  const anchor = href.startsWith('#') ? anchorNamed(root, href.slice(1)) : undefined;
  if (anchor) {
    const visit = Math.random().toString(36);
    keepPlace(visit);
    post({ type: 'jumped', visit });
    anchor.scrollIntoView();
  } else if (!href.startsWith('#') || /^#L\d/.test(href)) post({ type: 'link', href, item });
}
