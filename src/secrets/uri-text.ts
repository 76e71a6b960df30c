import { unescape } from 'node:querystring';
import { maskUri } from './mask';

// Readings of a URI for display and comparison. None of them is ever sent to a server.

export function withoutQuery(uri: string): string {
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
  if (before === undefined || /\.\w+$/.test(last)) return last;
  const parent = unescape(before);
  return `${parent.slice(parent.lastIndexOf('@') + 1)}/${last}`;
}

/** Servers tend to answer with a URI as their own parser spells it: other letter case, escapes or slashes. */
function comparable(uri: string): string {
  const parsed = URL.canParse(uri) ? new URL(uri).href : uri;
  return unescape(withoutQuery(parsed)).toLowerCase().replace(/\/+/g, '/').replace(/\/$/, '');
}

function queryOf(uri: string): URLSearchParams {
  return new URLSearchParams(/^[^?#]*\?([^#]*)/.exec(uri)?.[1]);
}

/** A server may leave the query out, or add its defaults to it. It may not change or drop a part of it. */
function answersQuery(uri: string, asked: string): boolean {
  const own = queryOf(uri);
  // In a query, a plus may be a space or stand for itself.
  const valuesOf = (query: URLSearchParams, name: string): string =>
    JSON.stringify(query.getAll(name).sort()).replaceAll('+', ' ');
  const wanted = queryOf(asked);
  return own.size === 0 || [...wanted.keys()].every((name) => valuesOf(own, name) === valuesOf(wanted, name));
}

export function relation(uri: string, to: string): 'same' | 'child' | 'unrelated' {
  if (uri === to) return 'same';
  const own = comparable(uri);
  const other = comparable(to);
  if (own === other) return answersQuery(uri, to) ? 'same' : 'unrelated';
  const isBelow = own.startsWith(other) && (other.endsWith(':') || '/:'.includes(own.charAt(other.length)));
  return isBelow ? 'child' : 'unrelated';
}
