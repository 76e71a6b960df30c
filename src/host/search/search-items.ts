import * as vscode from 'vscode';
import { titleOf } from '../../core/content/naming';
import { plainLabel } from '../../core/model/escape';
import { maskText, maskUri } from '../../core/secrets/mask';
import { addressOf, type Entry, labelOf, type ResourceRef } from '../../core/model/resource';
import { startsLikeUri } from '../../core/model/uri-text';
import { counted } from '../../core/model/wording';
import { fold } from '../../core/search/search-index';
import type { Answer } from '../../core/search/server-search';
import type { Server } from '../../core/servers/server';
import type { Bookmark } from '../../core/storage/bookmarks';
import { isSameStoredRef } from '../../core/storage/stored-ref';
import type { ContextSet } from '../../app/sets/set-library';
import type { App } from '../../app/app';

export type Choice =
  | { readonly type: 'entry'; readonly server: Server; readonly entry: Entry }
  | { readonly type: 'bookmark'; readonly bookmark: Bookmark }
  | { readonly type: 'set'; readonly set: ContextSet }
  | { readonly type: 'uri'; readonly uri: string }
  | { readonly type: 'connect'; readonly servers: readonly Server[] };

export interface SearchItem extends vscode.QuickPickItem {
  readonly choice?: Choice;
}

const ATTACH: vscode.QuickInputButton = { iconPath: new vscode.ThemeIcon('attach'), tooltip: 'Attach' };
export const PIN: vscode.QuickInputButton = { iconPath: new vscode.ThemeIcon('pin'), tooltip: 'Pin' };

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

function entryRow(server: Server, entry: Entry, buttonsFor: ButtonsFor): SearchItem {
  const [icon, label] =
    'uri' in entry ? ['file', titleOf(entry.uri, entry)] : ['symbol-variable', maskText(labelOf(entry))];
  const description = `${server.session.server.name} · ${maskUri(addressOf(entry))}`;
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

function connectRow(servers: readonly Server[]): SearchItem {
  const names = servers.map(({ session }) => session.server.name).join(', ');
  const label = `Connect ${counted(servers.length, 'server')} to search`;
  return row({ type: 'connect', servers }, 'plug', label, names);
}

function under(heading: string, rows: readonly SearchItem[]): SearchItem[] {
  return rows.length === 0 ? [] : [{ label: heading, kind: vscode.QuickPickItemKind.Separator }, ...rows];
}

/** With nothing typed: pins, then recents, then the rest. None appears twice. */
function openingRows(
  { hits }: Answer,
  { registry, bookmarks }: Pick<App, 'registry' | 'bookmarks'>,
  buttonsFor: ButtonsFor,
): SearchItem[] {
  const pins = bookmarks.pins.items;
  const recents = bookmarks.recents.items.filter(({ ref }) => !pins.some((pin) => isSameStoredRef(pin.ref, ref)));
  const rowsOfList = (list: readonly Bookmark[], icon: string): SearchItem[] =>
    list.flatMap((bookmark) => {
      const server = registry.get(bookmark.ref.server);
      return server ? [bookmarkRow(server, bookmark, icon, buttonsFor)] : [];
    });
  const rest = hits.filter(({ server, entry }) => {
    const ref = { server: server.key, uri: addressOf(entry) };
    return !bookmarks.isPinned(ref) && !bookmarks.isRecent(ref);
  });
  return [
    ...under('pinned', rowsOfList(pins, 'pinned')),
    ...under('recently opened', rowsOfList(recents, 'history')),
    ...under(
      'listed',
      rest.map(({ server, entry }) => entryRow(server, entry, buttonsFor)),
    ),
  ];
}

function foundRows({ query, hits, hasExactHit }: Answer, buttonsFor: ButtonsFor, takesUri: boolean): SearchItem[] {
  const found = hits.map(({ server, entry }) => entryRow(server, entry, buttonsFor));
  if (!takesUri || !startsLikeUri(query.trim())) return found;
  // Enter on a URI that no server lists must not open one that only resembles it.
  return hasExactHit ? [...found, uriRow(query.trim())] : [uriRow(query.trim()), ...found];
}

/** Those whose name or description holds every word. */
function setRows(sets: readonly ContextSet[], query: string): SearchItem[] {
  const words = fold(query).split(/\s+/);
  return sets
    .filter(({ name, description = '' }) => words.every((word) => fold(`${name} ${description}`).includes(word)))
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
  const isOpening = answer.query.trim() === '' && !only;
  return [
    ...setRows(sets ?? [], answer.query),
    ...(isOpening ? openingRows(answer, app, buttonsFor) : foundRows(answer, buttonsFor, !only)),
    ...(answer.unstarted.length > 0 ? [connectRow(answer.unstarted)] : []),
  ];
}
