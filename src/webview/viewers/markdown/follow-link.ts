import { post } from '../../host';

const slug = (heading: string): string =>
  heading
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\s_-]/gu, '')
    .replace(/\s/g, '-');

/** A link to a heading of this document scrolls to it. The host decides about every other. */
export function followLink(root: HTMLElement, target: EventTarget | null, item: number): void {
  const href = target instanceof Element ? target.closest<HTMLElement>('[data-href]')?.dataset.href : undefined;
  if (href === undefined) return;
  if (!href.startsWith('#')) {
    post({ type: 'link', href, item });
    return;
  }
  const isNamed = ({ textContent }: Element): boolean =>
    [slug(textContent), encodeURI(slug(textContent))].some((name) => `#${name}`.toLowerCase() === href.toLowerCase());
  [...root.querySelectorAll('h1, h2, h3, h4, h5, h6')].find(isNamed)?.scrollIntoView();
}
