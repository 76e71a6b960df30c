import { unescape } from 'node:querystring';
import { maskUri } from './mask';

// Readings of a URI for display and comparison. None of them is ever sent to a server.

function withoutQuery(uri: string): string {
  return uri.replace(/[?#][^]*/, '');
}

export function startsLikeUri(text: string): boolean {
  return /^[a-z][a-z\d+.-]*:\S/i.test(text);
}

/** The last segment, decoded and without credentials. */
export function lastSegment(uri: string): string {
  const masked = maskUri(uri);
  return unescape(withoutQuery(masked).split('/').findLast(Boolean) ?? masked);
}

/** A name for what has none. A last segment such as `7` or `schema` says little, so it keeps the one before it. */
export function shortName(uri: string): string {
  const last = lastSegment(uri);
  const before = withoutQuery(maskUri(uri)).split('/').filter(Boolean).slice(1).at(-2);
  return before === undefined || /\.\w+$/.test(last) ? last : `${unescape(before).replace(/.*@/, '')}/${last}`;
}

/** Servers tend to answer with a URI as their own parser spells it: other letter case, escapes or slashes. */
function comparable(uri: string): string {
  const parsed = URL.canParse(uri) ? new URL(uri).href : uri;
  return unescape(withoutQuery(parsed)).toLowerCase().replace(/\/+/g, '/').replace(/\/$/, '');
}

export function relation(uri: string, to: string): 'same' | 'child' | 'unrelated' {
  if (uri === to) return 'same';
  const [own, other] = [comparable(uri), comparable(to)];
  if (own === other) return 'same';
  const isBelow = own.startsWith(other) && (other.endsWith(':') || '/:'.includes(own.charAt(other.length)));
  return isBelow ? 'child' : 'unrelated';
}

/** Where a link in a resource leads. Plain string work, as a URL parser would respell the resource's own URI. */
export function resolveLink(href: string, base: string): string {
  if (/^[a-z][a-z\d+.-]*:/i.test(href)) return href;
  const [, scheme = '', authority = '', path = ''] = /^([^:/]*:)?(\/\/[^/]*)?([^]*)/.exec(withoutQuery(base)) ?? [];
  if (href.startsWith('//')) return scheme + href;
  if (href.startsWith('/')) return scheme + authority + href;
  const folders = (path || (authority ? '/' : '')).split('/').slice(0, -1);
  const steps = href.split('/');
  while (steps[0] === '.' || steps[0] === '..') {
    if (steps.shift() === '..' && folders.at(-1)) folders.pop();
  }
  return scheme + authority + [...folders, ...steps].join('/');
}
