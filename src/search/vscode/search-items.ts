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
import type { Server } from '../../servers/server';
import type { Bookmark } from '../../servers/bookmarks';
import { isSameStoredRef } from '../../servers/stored-ref';
import type { ContextSet } from '../../sets/set-library';
import type { App } from '../../app';
import { isLookup } from '../../tools/lookup-uri';
import { linkRolesOf } from '../../tools/toolbox';
import { linkTargets } from '../../servers/link-targets';
import type { Target } from '../../servers/target';
import { withRemedy } from '../../editor/remedy';
import { type BoxRow, button, COLLECT_BUTTONS } from './box';

export type Choice =
  | { readonly type: 'entry'; readonly server: Server; readonly entry: ListEntry }
  | { readonly type: 'bookmark'; readonly bookmark: Bookmark }
  | { readonly type: 'set'; readonly set: ContextSet }
  | { readonly type: 'target'; readonly target: Target }
  | { readonly type: 'uri'; readonly uri: string }
  | { readonly type: 'passages'; readonly query: string }
  | { readonly type: 'connect'; readonly servers: readonly Server[] };

export interface SearchItem extends BoxRow {
  readonly choice?: Choice;
}

export const ATTACH = button('attach', 'Attach');
export const PIN = button('pin', 'Pin');
export const WITH_RELATED = button('type-hierarchy', 'Collect with Related');
export const SAMPLE = button('table', 'Collect Sample Rows');

/** So many rows are in sight in a small window, with a few to spare. */
const ROWS_BEFORE_CONNECT = 8;

type ButtonsFor = (ref: ResourceRef) => readonly vscode.QuickInputButton[];

/** For what an adapter may name beside the resource. */
export function linkButtonsOf(uri: string): vscode.QuickInputButton[] {
  const roles = linkRolesOf(uri);
  return [...(roles.includes('related') ? [WITH_RELATED] : []), ...(roles.includes('sample') ? [SAMPLE] : [])];
}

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

function nameOf(entry: ListEntry): string {
  return 'uri' in entry ? titleOf(entry.uri, entry) : labelOf(entry);
}

/** In any letter case. A file's extension and a table's schema may be left out. */
function isExactName(name: string, query: string): boolean {
  const [own, typed] = [fold(name), fold(query.trim())];
  return typed !== '' && (own === typed || own.startsWith(`${typed}.`) || own.endsWith(`.${typed}`));
}

function entryRow(server: Server, entry: ListEntry, buttonsFor: ButtonsFor): SearchItem {
  const { remembered } = server.lists.catalog;
  const address = !('uri' in entry) && isLookup(entry.uriTemplate) ? 'lookup' : maskUri(addressOf(entry));
  const description = [server.name, remembered && ageOf(remembered), address].filter(Boolean).join(' · ');
  return row(
    { type: 'entry', server, entry },
    'uri' in entry ? 'file' : 'symbol-variable',
    nameOf(entry),
    description,
    buttonsFor({ server: server.key, uri: addressOf(entry) }),
  );
}

function bookmarkRow(server: Server, bookmark: Bookmark, icon: string, buttonsFor: ButtonsFor): SearchItem {
  const description = `${server.session.server.name} · ${maskUri(bookmark.ref.uri)}`;
  return row({ type: 'bookmark', bookmark }, icon, bookmark.title, description, buttonsFor(bookmark.ref));
}

/** A row for each way to read a link or an issue's key, so that the user chooses where there are several. */
function linkRows({ query, servers }: Answer, buttonsFor: ButtonsFor): SearchItem[] {
  return linkTargets(query, servers).map(({ target, title }) => {
    const { server, uri } = target;
    const description = `${server.name} · ${maskUri(isLookup(uri) ? query.trim() : uri)}`;
    return row({ type: 'target', target }, 'link', title, description, buttonsFor({ server: server.key, uri }));
  });
}

function uriRow(uri: string): SearchItem {
  return row({ type: 'uri', uri }, 'link', 'Use this URI…', 'on a server of your choice, listed or not');
}

/** One row for each server that failed, with the cause, and one for all the others. */
function connectRows(unstarted: readonly Server[]): SearchItem[] {
  const failed = unstarted.flatMap((server) => {
    const { failure } = server;
    if (!failure) return [];
    const cause = causeOf(server.session.mask(withRemedy(failure)));
    return row({ type: 'connect', servers: [server] }, 'error', `Retry ${server.name}`, cause);
  });
  const servers = unstarted.filter((server) => !server.failure);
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

/** What has the very name or URI that is typed; and the pins, the recents and the rest that hold it. None appears twice. */
function resourceRows(
  { query, hits }: Answer,
  { registry, bookmarks }: Pick<App, 'registry' | 'bookmarks'>,
  buttonsFor: ButtonsFor,
): { named: SearchItem[]; others: SearchItem[] } {
  const fits = ({ title, ref }: Bookmark): boolean => holdsEveryWord(`${title} ${maskUri(ref.uri)}`, query);
  const named = [
    ...new Set([
      ...hits.filter(({ entry }) => addressOf(entry) === query.trim()),
      ...hits.filter(({ entry }) => isExactName(nameOf(entry), query)),
    ]),
  ];
  const isAmong = (found: Answer['hits'], { ref }: Bookmark): boolean =>
    found.some(({ server, entry }) => server.key === ref.server && addressOf(entry) === ref.uri);
  const isShown = (bookmark: Bookmark): boolean => fits(bookmark) && !isAmong(named, bookmark);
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
  const rest = rowsOfHits(
    hits.filter((hit) => !named.includes(hit) && !marked.some((bookmark) => isAmong([hit], bookmark))),
  );
  const others = [
    ...under('pinned', rowsOfList(pins, 'pinned')),
    ...under('recently opened', rowsOfList(recents, 'history')),
    ...(marked.length > 0 ? under('listed', rest) : rest),
  ];
  return { named: rowsOfHits(named), others };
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
    return [...COLLECT_BUTTONS, ...linkButtonsOf(ref.uri), ...(app.bookmarks.isPinned(ref) ? [] : [PIN]), ATTACH];
  };
  const { query, hits, total } = answer;
  const { named, others } = only
    ? { named: [], others: hits.map(({ server, entry }) => entryRow(server, entry, buttonsFor)) }
    : resourceRows(answer, app, buttonsFor);
  const links = only ? [] : linkRows(answer, buttonsFor);
  const hasExactHit =
    answer.hasExactHit || links.length > 0 || others.some(({ choice }) => choice?.type === 'bookmark');
  const isSetNamed = ({ name }: ContextSet): boolean => fold(name) === fold(query.trim());
  const found = [
    ...setRows(sets?.filter(isSetNamed) ?? [], query),
    ...named,
    ...links,
    ...setRows(sets?.filter((set) => !isSetNamed(set)) ?? [], query),
    ...others,
  ];
  const rows = only ? found : withUriRow(found, query, hasExactHit);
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
