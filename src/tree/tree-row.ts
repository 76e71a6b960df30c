import type * as vscode from 'vscode';
import type { ResourceRequest } from '../delivery/request';
import type { Bookmark } from '../servers/bookmarks';
import type { Server } from '../servers/server';
import type { SetItem } from '../sets/set-file';
import type { ContextSet, SetFile } from '../sets/set-library';
import type { SetUser } from '../sets/set-reader';

/** What the commands know of a row. */
type Subject =
  | { readonly type: 'set'; readonly set: ContextSet }
  | { readonly type: 'setItem'; readonly set: ContextSet; readonly item: SetItem }
  /** A file of sets that is too broken to have any. */
  | { readonly type: 'setFile'; readonly file: SetFile }
  | { readonly type: 'pins' }
  | { readonly type: 'pin'; readonly pin: Bookmark }
  | { readonly type: 'server'; readonly server: Server }
  /** Any row under a server. A folder has the `prefix` that its URIs start with. */
  | { readonly type: 'part'; readonly server: Server; readonly prefix?: string | undefined };

/** How a row looks and what it does. One with children begins collapsed, unless it says otherwise. */
export interface RowFields extends Readonly<vscode.TreeItem> {
  /** The command that a click runs on it. */
  readonly click?: string | undefined;
  readonly children?: (() => TreeRow[] | Promise<TreeRow[]>) | undefined;
  /** The resources that it stands for. */
  readonly request?: (user: SetUser) => ResourceRequest | Promise<ResourceRequest>;
}

export type TreeRow = Subject & RowFields;

const issued = new WeakSet<object>();

export function issue(row: TreeRow): TreeRow {
  issued.add(row);
  return row;
}

/** Only the tree can make a row, so a command that takes one cannot be aimed by an agent or another extension. */
export function isTreeRow(argument: unknown): argument is TreeRow {
  return typeof argument === 'object' && argument !== null && issued.has(argument);
}
