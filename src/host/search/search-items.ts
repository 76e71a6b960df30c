import * as vscode from 'vscode';
import { titleOf } from '../../core/content/naming';
import { plainLabel } from '../../core/model/escape';
import { maskText, maskUri } from '../../core/secrets/mask';
import { addressOf, type Entry, labelOf } from '../../core/model/resource';
import { startsLikeUri } from '../../core/model/uri-text';
import { counted } from '../../core/model/wording';
import type { Answer } from '../../core/search/server-search';
import type { Server } from '../../core/servers/server';
import type { Bookmark } from '../../core/storage/bookmarks';
import { isSameStoredRef } from '../../core/storage/stored-ref';
import type { App } from '../../app/app';

export type Choice =
  | { readonly type: 'entry'; readonly server: Server; readonly entry: Entry }
  | { readonly type: 'bookmark'; readonly bookmark: Bookmark }
  | { readonly type: 'uri'; readonly uri: string }
  | { readonly type: 'connect'; readonly servers: readonly Server[] };

export interface SearchItem extends vscode.QuickPickItem {
  readonly choice?: Choice;
}

const ATTACH: vscode.QuickInputButton = { iconPath: new vscode.ThemeIcon('attach'), tooltip: 'Attach to Chat' };

function row(choice: Choice, icon: string, label: string, description: string, canAttach = false): SearchItem {
  return {
    choice,
    label: plainLabel(label),
    description: plainLabel(description),
    iconPath: new vscode.ThemeIcon(icon),
    buttons: canAttach ? [ATTACH] : [],
    alwaysShow: true,
  };
}

function entryRow(server: Server, entry: Entry, canAttach: boolean): SearchItem {
  const [icon, label] =
    'uri' in entry ? ['file', titleOf(entry.uri, entry)] : ['symbol-variable', maskText(labelOf(entry))];
  const description = `${server.session.server.name} · ${maskUri(addressOf(entry))}`;
  return row({ type: 'entry', server, entry }, icon, label, description, canAttach);
}

function bookmarkRow(server: Server, bookmark: Bookmark, icon: string, canAttach: boolean): SearchItem {
  const description = `${server.session.server.name} · ${maskUri(bookmark.ref.uri)}`;
  return row({ type: 'bookmark', bookmark }, icon, bookmark.title, description, canAttach);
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
  canAttach: boolean,
): SearchItem[] {
  const pins = bookmarks.pins.items;
  const recents = bookmarks.recents.items.filter(({ ref }) => !pins.some((pin) => isSameStoredRef(pin.ref, ref)));
  const rowsOfList = (list: readonly Bookmark[], icon: string): SearchItem[] =>
    list.flatMap((bookmark) => {
      const server = registry.get(bookmark.ref.server);
      return server ? [bookmarkRow(server, bookmark, icon, canAttach)] : [];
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
      rest.map(({ server, entry }) => entryRow(server, entry, canAttach)),
    ),
  ];
}

function foundRows({ query, hits, hasExactHit }: Answer, canAttach: boolean, takesUri: boolean): SearchItem[] {
  const found = hits.map(({ server, entry }) => entryRow(server, entry, canAttach));
  if (!takesUri || !startsLikeUri(query.trim())) return found;
  // Enter on a URI that no server lists must not open one that only resembles it.
  return hasExactHit ? [...found, uriRow(query.trim())] : [uriRow(query.trim()), ...found];
}

export function searchItemsOf(
  answer: Answer,
  app: Pick<App, 'registry' | 'bookmarks'>,
  { canAttach, only }: { readonly canAttach: boolean; readonly only: 'templates' | undefined },
): SearchItem[] {
  const isOpening = answer.query.trim() === '' && !only;
  return [
    ...(isOpening ? openingRows(answer, app, canAttach) : foundRows(answer, canAttach, !only)),
    ...(answer.unstarted.length > 0 ? [connectRow(answer.unstarted)] : []),
  ];
}
