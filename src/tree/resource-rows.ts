import * as vscode from 'vscode';
import type { App } from '../app';
import { oneLine } from '../base/escape';
import { addressOf, labelOf, type ListEntry, type ResourceRef } from '../base/resource';
import { formatBytes } from '../base/wording';
import { titleOf } from '../content/naming';
import { described, icon, tooltip } from '../editor/tree-item';
import { maskUri } from '../secrets/mask';
import type { Bookmark } from '../servers/bookmarks';
import { hiddenFolders, type Leaf } from '../servers/catalog/folders';
import type { Server } from '../servers/server';
import { targetOfStored } from '../servers/target';
import { linkRolesOf } from '../tools/toolbox';
import { fileTypeUri, type ServerIcons } from './icons';
import type { RowFields, TreeRow } from './tree-row';

export type Needs = Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'followedPins' | 'setReader'>;

const PIN_STYLES = {
  changed: ['changed', icon('circle-filled', 'list.warningForeground')],
  live: ['following'],
  reconnecting: ['reconnecting…'],
  off: [],
} as const;

export function entryTooltip(entry: ListEntry): string {
  const { audience, priority, lastModified } = entry.annotations ?? {};
  const size = 'size' in entry && entry.size !== undefined && formatBytes(entry.size);
  return tooltip(
    labelOf(entry),
    maskUri(addressOf(entry)),
    entry.description?.slice(0, 1000),
    described(entry.mimeType, size),
    !!audience?.length && `For: ${audience.join(', ')}`,
    priority !== undefined && `Priority: ${priority}`,
    lastModified !== undefined && `Modified: ${new Date(lastModified).toLocaleString()}`,
  );
}

/** What a pin's row shares with the row of a listed resource. */
function resourceFields({ followedPins }: Needs, ref: ResourceRef, hint: string, isPinned: boolean): RowFields {
  const [status, iconPath] = PIN_STYLES[followedPins.statusOf(ref)];
  const contextValue = ['resource', isPinned ? 'pinned' : 'pinnable', ...linkRolesOf(ref.uri)].join(' ');
  return { description: described(status, hint), iconPath, contextValue, click: 'open' };
}

export function listedFields(app: Needs, icons: ServerIcons, server: Server, leaf: Leaf): RowFields {
  const { entry } = leaf;
  const ref = { server: server.key, uri: entry.uri };
  const fields = resourceFields(app, ref, hiddenFolders(leaf), app.bookmarks.isPinned(ref));
  const typeIcon = entry.mimeType === 'inode/directory' ? icon('folder') : vscode.ThemeIcon.File;
  return {
    ...fields,
    label: titleOf(entry.uri, entry),
    iconPath: fields.iconPath ?? icons.of(server, entry.icons) ?? typeIcon,
    resourceUri: fileTypeUri(entry.uri, entry.mimeType),
    tooltip: entryTooltip(entry),
  };
}

function pinRow(app: Needs, pin: Bookmark): TreeRow {
  const { ref, title, mimeType } = pin;
  const owner = app.registry.get(ref.server);
  const server = owner?.name ?? 'its server is not configured';
  const real = { server: owner?.key ?? ref.server, uri: app.uriSecrets.uriOf(ref) ?? ref.uri };
  const fields = resourceFields(app, real, `${server} · ${maskUri(ref.uri)}`, true);
  return {
    ...fields,
    type: 'pin',
    pin,
    id: JSON.stringify(ref),
    label: oneLine(title),
    iconPath: fields.iconPath ?? vscode.ThemeIcon.File,
    resourceUri: fileTypeUri(ref.uri, mimeType),
    tooltip: tooltip(title, maskUri(ref.uri), server),
    request: async () => ({ targets: [await targetOfStored(app, ref, { mayRunLookup: true })] }),
  };
}

export function pinsRow(app: Needs): TreeRow {
  return {
    type: 'pins',
    id: 'pins',
    label: 'Pinned',
    iconPath: icon('pinned'),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
    contextValue: 'pins',
    children: () => app.bookmarks.pins.items.map((pin) => pinRow(app, pin)),
    request: () => app.setReader.requestForPins(),
  };
}
