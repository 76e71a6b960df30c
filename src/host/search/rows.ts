import * as vscode from 'vscode';
import { titleOf } from '../../core/content/naming';
import { plainLabel } from '../../core/model/escape';
import { maskText, maskUri } from '../../core/model/mask';
import { addressOf, type Entry, labelOf } from '../../core/model/resource';
import { counted } from '../../core/model/wording';
import type { Server } from '../../core/servers/registry';
import type { Bookmark } from '../../core/storage/bookmarks';

export type Choice =
  | { readonly type: 'entry'; readonly server: Server; readonly entry: Entry }
  | { readonly type: 'bookmark'; readonly bookmark: Bookmark }
  | { readonly type: 'uri'; readonly uri: string }
  | { readonly type: 'connect'; readonly servers: readonly Server[] };

export interface Row extends vscode.QuickPickItem {
  readonly choice?: Choice;
}

const ATTACH: vscode.QuickInputButton = { iconPath: new vscode.ThemeIcon('attach'), tooltip: 'Attach to Chat' };

function row(choice: Choice, icon: string, label: string, description: string, canAttach = false): Row {
  return {
    choice,
    label: plainLabel(label),
    description: plainLabel(description),
    iconPath: new vscode.ThemeIcon(icon),
    buttons: canAttach ? [ATTACH] : [],
    alwaysShow: true,
  };
}

export function entryRow(server: Server, entry: Entry, canAttach: boolean): Row {
  const [icon, label] =
    'uri' in entry ? ['file', titleOf(entry.uri, entry)] : ['symbol-variable', maskText(labelOf(entry))];
  const description = `${server.session.server.name} · ${maskUri(addressOf(entry))}`;
  return row({ type: 'entry', server, entry }, icon, label, description, canAttach);
}

export function bookmarkRow(server: Server, bookmark: Bookmark, icon: string, canAttach: boolean): Row {
  const description = `${server.session.server.name} · ${bookmark.ref.uri}`;
  return row({ type: 'bookmark', bookmark }, icon, bookmark.title, description, canAttach);
}

export function uriRow(uri: string): Row {
  return row({ type: 'uri', uri }, 'link', 'Use this URI…', 'on a server of your choice, listed or not');
}

export function connectRow(servers: readonly Server[]): Row {
  const names = servers.map(({ session }) => session.server.name).join(', ');
  const label = `Connect ${counted(servers.length, 'server')} to search`;
  return row({ type: 'connect', servers }, 'plug', label, names);
}

export function under(heading: string, rows: readonly Row[]): Row[] {
  return rows.length === 0 ? [] : [{ label: heading, kind: vscode.QuickPickItemKind.Separator }, ...rows];
}
