import DOMPurify from 'dompurify';
import { hiddenSpans, revealHidden } from '../../../base/hidden';
import { RENDERED_TAGS } from '../../../base/html-tags';
import { VIEW_LIMITS } from '../../view-limits';
import type { RenderedMarkdown } from '../../markdown';
import { missingWords } from '../../shown-markdown';
import { describeHidden } from '../source/describe-hidden';
import { textNodes } from '../source/pieces';

export interface MarkdownDom {
  readonly content: DocumentFragment;
  /** Words of the source that the rendering does not show. */
  readonly unshown: readonly string[];
}

const ATTRIBUTES = 'align alt class colspan data-front-matter href id name rowspan src start';
const ACTIVE_SCHEME = /^\s*(?:command|javascript|vbscript|data|blob|vscode(?:-[a-z]+)*):/i;

function take(element: Element, attribute: string): string {
  const value = element.getAttribute(attribute) ?? '';
  element.removeAttribute(attribute);
  return value;
}

/** Without an `href` neither the browser nor the editor follows it. The page reports the click to the host. */
function makeLink(element: HTMLElement, target: string): void {
  if (!target || ACTIVE_SCHEME.test(target) || element.parentElement?.closest('a')) return;
  Object.assign(element, { role: 'link', tabIndex: 0, title: revealHidden(target) }).dataset.href = target;
}

function replaceImage(image: HTMLImageElement): string {
  const address = take(image, 'src');
  const label = Object.assign(image.ownerDocument.createElement('span'), { className: 'image', title: 'Not loaded' });
  label.append(`Image: ${image.alt || (ACTIVE_SCHEME.test(address) ? 'embedded' : address)}`);
  image.replaceWith(label);
  const embedded = /^embedded:(\d+)$/.exec(address)?.[1];
  Object.assign(label.dataset, embedded ? { embedded } : { picture: address }, { alt: image.alt });
  if (!embedded) makeLink(label, address);
  return address;
}

function markTask(item: Element): void {
  const text = (item.querySelector(':scope > p:first-child') ?? item).firstChild;
  const mark = text instanceof Text ? /^\[([ xX])\] /.exec(text.data) : null;
  if (!mark || !(text instanceof Text)) return;
  const checked = mark[1] !== ' ';
  const box = Object.assign(document.createElement('input'), { type: 'checkbox', disabled: true, checked });
  box.ariaLabel = checked ? 'Done' : 'Not done';
  text.deleteData(0, mark[0].length - 1);
  text.before(box);
  item.className = 'task';
}

/** GitHub's `> [!NOTE]`. Gives the word that it took out. */
function markAlert(quote: HTMLElement): string {
  const text = quote.querySelector(':scope > p:first-child')?.firstChild;
  if (!(text instanceof Text)) return '';
  const [mark, kind] = /^\[!(note|tip|important|warning|caution)\]\s*/i.exec(text.data) ?? [];
  if (!mark || !kind) return '';
  const textContent = kind.charAt(0).toUpperCase() + kind.slice(1).toLowerCase();
  text.deleteData(0, mark.length);
  text.before(Object.assign(document.createElement('strong'), { className: 'alert-title', textContent }));
  quote.className = `alert ${kind.toLowerCase()}`;
  return kind;
}

/** An id could take the place of one of the page's own, so targets of links are kept as data. */
function markAnchors(content: DocumentFragment): void {
  for (const element of content.querySelectorAll<HTMLElement>('[id], [name]')) {
    const names = [take(element, 'id'), take(element, 'name')].map((name) => name.replace(/^user-content-/, ''));
    element.dataset.anchor = names.join('\n').toLowerCase();
  }
  const repeats = new Map<string, number>();
  for (const heading of content.querySelectorAll<HTMLElement>('h1, h2, h3, h4, h5, h6')) {
    const slug = heading.textContent
      .trim()
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}\s_-]/gu, '')
      .replace(/\s/g, '-');
    const count = repeats.get(slug) ?? 0;
    repeats.set(slug, count + 1);
    heading.dataset.anchor = `${heading.dataset.anchor ?? ''}\n${count > 0 ? `${slug}-${count}` : slug}`;
  }
}

function markHidden(text: Text): void {
  for (const { start, end } of [...hiddenSpans(text.data)].reverse()) {
    const run = text.splitText(start);
    run.splitText(end - start);
    const { label, title } = describeHidden(run.data);
    run.replaceWith(Object.assign(document.createElement('span'), { className: 'unseen', textContent: label, title }));
  }
}

/** The fragment stays in an inert document until it has nothing left that could load or run. */
export function toDom({ html, linesAttribute, words }: RenderedMarkdown): MarkdownDom {
  if ((html.match(/<[a-z]/gi)?.length ?? 0) > VIEW_LIMITS.markdownElements) {
    throw new Error('It has too many elements to render.');
  }
  const content = DOMPurify.sanitize(html, {
    ALLOWED_TAGS: [...RENDERED_TAGS],
    ALLOWED_ATTR: [...ATTRIBUTES.split(' '), linesAttribute],
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    ALLOW_UNKNOWN_PROTOCOLS: true,
    SANITIZE_NAMED_PROPS: true,
    RETURN_DOM_FRAGMENT: true,
  });
  if (!content) throw new Error('It could not be made safe to render.');
  for (const element of content.querySelectorAll<HTMLElement>('[class]')) {
    const language = /^language-([^\s,]+)/.exec(take(element, 'class'))?.[1];
    if (language && element.matches('pre > code')) element.dataset.language = language;
  }
  const targets = [...content.querySelectorAll('img')].map(replaceImage);
  for (const link of content.querySelectorAll<HTMLElement>('[href]')) {
    makeLink(link, take(link, 'href'));
    targets.push(link.dataset.href ?? '');
  }
  for (const details of content.querySelectorAll('details')) details.open = true;
  for (const wide of content.querySelectorAll<HTMLElement>('pre, table')) wide.tabIndex = 0;
  content.querySelectorAll('li').forEach(markTask);
  for (const quote of content.querySelectorAll('blockquote')) targets.push(markAlert(quote));
  markAnchors(content);

  const texts = textNodes(content);
  const unshown = missingWords(words, [...texts.map(({ data }) => data), ...targets].join(' '));
  if (texts.flatMap(({ data }) => [...hiddenSpans(data)]).length > VIEW_LIMITS.markdownHiddenRuns) {
    throw new Error('It has too many hidden characters to render.');
  }
  texts.forEach(markHidden);
  return { content, unshown };
}
