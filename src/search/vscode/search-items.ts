import * as vscode from 'vscode';
import { ageOf } from '../../servers/catalog/list-record';
import { titleOf } from '../../content/naming';
import { plainLabel } from '../../base/escape';
import { maskUri } from '../../secrets/mask';
import { addressOf, type ListEntry, labelOf, type ResourceRef } from '../../base/resource';
import { startsLikeUri } from '../../secrets/uri-text';
import { counted } from '../../base/wording';
import { fold } from '../names/fold';
import type { Answer } from '../names/server-search';
import { causeOf } from '../../servers/failure-summary';
import { failureOf } from '../../servers/server-failure';
import type { Server } from '../../servers/server';
import type { Bookmark } from '../../servers/bookmarks';
import { isSameStoredRef } from '../../servers/stored-ref';
import type { ContextSet } from '../../sets/set-library';
import type { App } from '../../app';
import { isLookup } from '../../tools/lookup-uri';
import { withRemedy } from '../../editor/remedy';

export type Choice =
  | { readonly type: 'entry'; readonly server: Server; readonly entry: ListEntry }
  | { readonly type: 'bookmark'; readonly bookmark: Bookmark }
  | { readonly type: 'set'; readonly set: ContextSet }
  | { readonly type: 'uri'; readonly uri: string }
  | { readonly type: 'passages'; readonly query: string }
  | { readonly type: 'connect'; readonly servers: readonly Server[] };

export interface SearchItem extends vscode.QuickPickItem {
  readonly choice?: Choice;
}

const ATTACH: vscode.QuickInputButton = { iconPath: new vscode.ThemeIcon('attach'), tooltip: 'Attach' };
export const PIN: vscode.QuickInputButton = { iconPath: new vscode.ThemeIcon('pin'), tooltip: 'Pin' };

/** So many rows are in sight in a small window, with a few to spare. */
const ROWS_BEFORE_CONNECT = 8;

type ButtonsFor = (ref: ResourceRef) => readonly vscode.QuickInputButton[];

function row(
  choice: Choice,
  icon: string,
  label: string,
  description: string,
  buttons: readonly vscode.QuickInputButton[] = [],
): SearchItem {
  return {
    choice,
    label: plainLabel(label),
    description: plainLabel(description),
    iconPath: new vscode.ThemeIcon(icon),
    buttons,
    alwaysShow: true,
  };
}

function entryRow(server: Server, entry: ListEntry, buttonsFor: ButtonsFor): SearchItem {
  const [icon, label] = 'uri' in entry ? ['file', titleOf(entry.uri, entry)] : ['symbol-variable', labelOf(entry)];
  const { remembered } = server.lists.catalog;
  const address = !('uri' in entry) && isLookup(entry.uriTemplate) ? 'lookup' : maskUri(addressOf(entry));
  const description = [server.name, remembered && ageOf(remembered), address].filter(Boolean).join(' · ');
  return row(
    { type: 'entry', server, entry },
    icon,
    label,
    description,
    buttonsFor({ server: server.key, uri: addressOf(entry) }),
  );
}

function bookmarkRow(server: Server, bookmark: Bookmark, icon: string, buttonsFor: ButtonsFor): SearchItem {
  const description = `${server.session.server.name} · ${maskUri(bookmark.ref.uri)}`;
  return row({ type: 'bookmark', bookmark }, icon, bookmark.title, description, buttonsFor(bookmark.ref));
}

function uriRow(uri: string): SearchItem {
  return row({ type: 'uri', uri }, 'link', 'Use this URI…', 'on a server of your choice, listed or not');
}

/** One row for each server that failed, with the cause, and one for all the others. */
function connectRows(unstarted: readonly Server[]): SearchItem[] {
  const failed = unstarted.flatMap((server) => {
    const failure = failureOf(server);
    if (!failure) return [];
    const cause = causeOf(server.session.mask(withRemedy(failure)));
    return row({ type: 'connect', servers: [server] }, 'error', `Retry ${server.name}`, cause);
  });
  const servers = unstarted.filter((server) => !failureOf(server));
  if (servers.length === 0) return failed;
  const purpose = servers.every(({ lists }) => lists.catalog.remembered) ? 'for what is listed now' : 'to search';
  const label = `Connect ${counted(servers.length, 'server')} ${purpose}`;
  return [row({ type: 'connect', servers }, 'plug', label, servers.map(({ name }) => name).join(', ')), ...failed];
}

function passagesRow(query: string): SearchItem {
  return row(
    { type: 'passages', query },
    'question',
    'Find Passages',
    'no name holds these words: look in the contents',
  );
}

function holdsEveryWord(text: string, query: string): boolean {
  const folded = fold(text);
  return fold(query)
    .split(/\s+/)
    .every((word) => folded.includes(word));
}

function under(heading: string, rows: readonly SearchItem[]): SearchItem[] {
  return rows.length === 0 ? [] : [{ label: heading, kind: vscode.QuickPickItemKind.Separator }, ...rows];
}

/** The pins, then the recents that hold what is typed, then the rest. None appears twice. */
function resourceRows(
  { query, hits }: Answer,
  { registry, bookmarks }: Pick<App, 'registry' | 'bookmarks'>,
  buttonsFor: ButtonsFor,
): SearchItem[] {
  const fits = ({ title, ref }: Bookmark): boolean => holdsEveryWord(`${title} ${maskUri(ref.uri)}`, query);
  // A pasted URI means the resource that has just that one.
  const isPasted = ({ entry }: Answer['hits'][number]): boolean => addressOf(entry) === query.trim();
  const pasted = hits.filter(isPasted);
  const isAmong = (found: Answer['hits'], { ref }: Bookmark): boolean =>
    found.some(({ server, entry }) => server.key === ref.server && addressOf(entry) === ref.uri);
  const isShown = (bookmark: Bookmark): boolean => fits(bookmark) && !isAmong(pasted, bookmark);
  const pins = bookmarks.pins.items.filter(isShown);
  const recents = bookmarks.recents.items.filter(
    (recent) => isShown(recent) && !bookmarks.pins.items.some((pin) => isSameStoredRef(pin.ref, recent.ref)),
  );
  const rowsOfList = (list: readonly Bookmark[], icon: string): SearchItem[] =>
    list.flatMap((bookmark) => {
      const server = registry.get(bookmark.ref.server);
      return server ? [bookmarkRow(server, bookmark, icon, buttonsFor)] : [];
    });
  const rowsOfHits = (found: Answer['hits']): SearchItem[] =>
    found.map(({ server, entry }) => entryRow(server, entry, buttonsFor));
  const marked = [...pins, ...recents];
  const rest = rowsOfHits(hits.filter((hit) => !isPasted(hit) && !marked.some((bookmark) => isAmong([hit], bookmark))));
  return [
    ...rowsOfHits(pasted),
    ...under('pinned', rowsOfList(pins, 'pinned')),
    ...under('recently opened', rowsOfList(recents, 'history')),
    ...(marked.length > 0 ? under('listed', rest) : rest),
  ];
}

function withUriRow(rows: readonly SearchItem[], query: string, hasExactHit: boolean): SearchItem[] {
  if (!startsLikeUri(query.trim())) return [...rows];
  // Enter on a URI that no server lists must not open one that only resembles it.
  return hasExactHit ? [...rows, uriRow(query.trim())] : [uriRow(query.trim()), ...rows];
}

/** Those whose name or description holds every word. */
function setRows(sets: readonly ContextSet[], query: string): SearchItem[] {
  return sets
    .filter(({ name, description = '' }) => holdsEveryWord(`${name} ${description}`, query))
    .map((set) => {
      const description = [`attach this set of ${counted(set.items.length, 'item')}`, set.description].filter(Boolean);
      return row({ type: 'set', set }, 'layers', set.name, description.join(' · '));
    });
}

/** With `sets` it is the main search, whose rows have buttons. */
export function searchItemsOf(
  answer: Answer,
  app: Pick<App, 'registry' | 'bookmarks'>,
  { sets, only }: { readonly sets: readonly ContextSet[] | undefined; readonly only: 'templates' | undefined },
): SearchItem[] {
  const buttonsFor: ButtonsFor = (ref) => {
    if (!sets) return [];
    return app.bookmarks.isPinned(ref) ? [ATTACH] : [PIN, ATTACH];
  };
  const { query, hits, total } = answer;
  const resources = only
    ? hits.map(({ server, entry }) => entryRow(server, entry, buttonsFor))
    : resourceRows(answer, app, buttonsFor);
  const hasExactHit = answer.hasExactHit || resources.some(({ choice }) => choice?.type === 'bookmark');
  const rows = [...setRows(sets ?? [], query), ...(only ? resources : withUriRow(resources, query, hasExactHit))];
  const isQuestion = sets && !hasExactHit && !answer.isListing && query.trim() !== '' && !startsLikeUri(query.trim());
  const passages = isQuestion ? [passagesRow(query)] : [];
  const connects = connectRows(answer.unstarted);
  // While no name of a server's is known, that none holds the words says little.
  const fileCount = app.registry.workspace?.lists.catalog.resources.entries.length ?? 0;
  const offers = total > fileCount ? [...passages, ...connects] : [...connects, ...passages];
  const later = rows.slice(ROWS_BEFORE_CONNECT);
  if (offers.length === 0 || later.length === 0) return [...rows, ...offers];
  return [
    ...rows.slice(0, ROWS_BEFORE_CONNECT),
    ...under('', offers),
    ...(later[0]?.choice ? under('more', later) : later),
  ];
}
