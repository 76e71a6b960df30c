import { post } from '../../host';

/** A link to a heading, an anchor or a footnote of this document scrolls to it. The host decides about every other. */
export function followLink(root: HTMLElement, target: EventTarget | null, item: number): void {
  const href = target instanceof Element ? target.closest<HTMLElement>('[data-href]')?.dataset.href : undefined;
  if (href === undefined) return;
  if (!href.startsWith('#')) {
    post({ type: 'link', href, item });
    return;
  }
  // Unlike decodeURIComponent, this takes a stray percent sign.
  const name = new URLSearchParams(`=${href.slice(1).replace(/[+&]/g, encodeURIComponent)}`).get('') ?? '';
  const wanted = name.toLowerCase().replace(/^user-content-/, '');
  const anchors = wanted ? [...root.querySelectorAll<HTMLElement>('[data-anchor]')] : [];
  const anchor = anchors.find(({ dataset }) => dataset.anchor?.split('\n').includes(wanted));
  (anchor ?? (wanted === '' || wanted === 'top' ? root : undefined))?.scrollIntoView();
}
