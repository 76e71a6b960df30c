import { unescape } from 'node:querystring';
import { type ContentItem, failedVerification } from '../content/item';
import { withoutQuery } from '../secrets/uri-text';
import type { Server } from '../servers/server';
import type { Reveal } from '../base/reveal';

const HAS_SCHEME = /^[a-z][a-z\d+.-]*:/i;
/** What the link to a page may leave out, as sites and GitHub allow. */
const PAGE_ENDINGS = ['.md', '.mdx', '/README.md', '/readme.md', '/index.md', '/index.mdx', '/_index.md'];
const PICTURE = /^image\/|\.(?:png|jpe?g|gif|webp|avif|bmp|ico|svg)$/i;

/** Where a link in a resource leads. Plain string work, as a URL parser would respell the resource's own URI. */
export function resolveLink(href: string, base: string): string {
  if (HAS_SCHEME.test(href)) return href;
  const [, scheme = '', authority = '', path = ''] = /^([^:/]*:)?(\/\/[^/]*)?([^]*)/.exec(withoutQuery(base)) ?? [];
  if (href.startsWith('//')) return scheme + href;
  const target = withoutQuery(href);
  const query = href.slice(target.length);
  if (target === '') return (href.startsWith('?') ? withoutQuery(base) : base.replace(/#[^]*/, '')) + href;
  // In `docs://guides/a.md` the authority is a folder like any other. On the web it is a host, which `..` cannot leave.
  const canLeave = authority.length > 2 && !/^(?:https?|file):$/i.test(scheme) && !target.startsWith('/');
  const isRooted = authority !== '' || target.startsWith('/') || path.startsWith('/');
  const fixedRoot = isRooted ? `${authority}/` : '';
  const folders = target.startsWith('/') ? [] : path.replace(/^\//, '').split('/').slice(0, -1);
  if (canLeave) folders.unshift(authority.slice(2));
  const steps = target
    .replace(/^\//, '')
    .replace(/(?<=^|\/)\.\.?$/, '$&/')
    .split('/');
  for (const step of steps) {
    if (step === '..') folders.pop();
    else if (step !== '.') folders.push(step);
  }
  return scheme + (canLeave ? '//' : fixedRoot) + folders.join('/') + query;
}

/** A site's root may be any folder above the page. The nearest to the server's own root comes first. */
function belowEachRoot(path: string, base: string): string[] {
  const folder = withoutQuery(base).replace(/[^/]*$/, '');
  const ends = [...folder.matchAll(/\/+/g)].map(({ 0: slashes, index }) => index + slashes.length);
  return (HAS_SCHEME.test(base) ? ends : [0, ...ends]).map((end) => folder.slice(0, end) + path.slice(1));
}

function spellingsOf(uri: string): string[] {
  const plain = unescape(uri).toWellFormed();
  const root = /^[^:/]*:\/*/.exec(plain)?.[0] ?? '';
  const steps = plain.slice(root.length).split('/');
  return [uri, plain, encodeURI(plain), root + steps.map(encodeURIComponent).join('/')];
}

/** The listed resource that a link means, if there is one. */
export function listedTarget(href: string, base: string, isListed: (uri: string) => boolean): string | undefined {
  const whole = resolveLink(href, base);
  const bare = whole.replace(/#[^]*/, '');
  const path = withoutQuery(whole);
  // To a file, a query such as `?raw=true` means nothing. To any other resource it may mean everything.
  const mayGuess = !HAS_SCHEME.test(href) && (bare === path || /\.\w+$/.test(path));
  const roots = /^\/(?!\/)/.test(href) ? belowEachRoot(withoutQuery(href), base) : [];
  const guesses = (mayGuess ? [path, ...roots] : []).flatMap((each) => [
    each,
    ...PAGE_ENDINGS.map(
      (ending) => each.replace(/(?<![:/])\/$|\.html?$/, '') + (/(?:^|[:/]\/)$/.test(each) ? ending.slice(1) : ending),
    ),
  ]);
  return [whole, ...[bare, ...guesses].flatMap(spellingsOf)].find(isListed);
}

/** Where a link's fragment points: `#L10-L20` to lines, and any other to a heading or an anchor. */
export function revealOfLink(href: string): Reveal | undefined {
  const fragment = /#(.+)/s.exec(href)?.[1];
  const [, line, endLine = line] = /^L(\d{1,9})(?:C\d+)?(?:-L?(\d{1,9})(?:C\d+)?)?$/.exec(fragment ?? '') ?? [];
  if (line) return { item: 0, line: Math.max(1, Number(line)), endLine: Number(endLine) };
  return fragment ? { item: 0, anchor: fragment } : undefined;
}

/** The picture that a page links to, if its server lists it. Nobody is asked for it, and no lookup runs. */
export async function readPicture(
  server: Server,
  href: string,
  base: string,
  signal: AbortSignal,
): Promise<ContentItem | undefined> {
  const intent = { interactive: false, signal };
  const { resources } = await server.lists.known(resolveLink(href, base), intent);
  const uri = listedTarget(href, base, (each) => resources.find(each) !== undefined);
  const entry = uri === undefined ? undefined : resources.find(uri);
  if (!entry || ![entry.mimeType ?? '', entry.name, entry.uri].some((hint) => PICTURE.test(hint))) return undefined;
  const [item] = (await server.reader.read(entry.uri, { ...intent, isUnseen: true, mayRunLookup: false })).items;
  const isPicture = item?.kind === 'image' || (item?.kind === 'text' && item.format === 'svg');
  return isPicture && !failedVerification(item) ? item : undefined;
}
