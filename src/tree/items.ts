import * as vscode from 'vscode';
import { entriesIn, hiddenFolders, nodeLabel } from '../servers/catalog/folders';
import { titleOf } from '../content/naming';
import { oneLine } from '../base/escape';
import { maskedStart, maskText, maskUri } from '../secrets/mask';
import { addressOf, type ListEntry, labelOf, type ResourceRef } from '../base/resource';
import { rootOf } from '../base/skill';
import { counted, formatBytes, formatNumber } from '../base/wording';
import type { FollowedPins } from '../servers/followed-pins';
import type { Server } from '../servers/server';
import { isLookup } from '../tools/lookup-uri';
import { linkRolesOf } from '../tools/toolbox';
import type { App } from '../app';
import { brokenFileFields, setFields, setItemFields } from './set-rows';
import { fileTypeUri, type ServerIcons } from './icons';
import type { TreeRow } from './tree-row';
import { described, icon, type TreeItemFields, tooltip } from '../editor/tree-item';
import { serverItem } from './server-item';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
/** A group of templates or skills with no more than this begins expanded. */
const FEW = 8;
const PIN_STYLES = {
  changed: ['changed', icon('circle-filled', 'list.warningForeground')],
  live: ['following'],
  reconnecting: ['reconnecting…'],
  off: [],
} as const;
const GROUPS = {
  templates: { label: 'Templates', icon: 'symbol-namespace', about: 'Resources that you name by filling in values.' },
  lookups: {
    label: 'Lookups',
    icon: 'search',
    about: 'The tools that the server marks as read-only. One runs only when you start it.',
  },
  unmarked: {
    label: 'Unmarked tools',
    icon: 'question',
    about: 'The server does not say whether these only read. You are asked before one first runs.',
  },
} as const;

export interface ItemContext {
  readonly app: Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'followedPins' | 'setReader'>;
  readonly icons: ServerIcons;
  readonly servers: readonly Server[];
}

function entryTooltip(entry: ListEntry): string {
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
function resourceFields(ref: ResourceRef, hint: string, isPinned: boolean, pins: FollowedPins): TreeItemFields {
  const [status, iconPath] = PIN_STYLES[pins.statusOf(ref)];
  const contextValue = ['resource', isPinned ? 'pinned' : 'pinnable', ...linkRolesOf(ref.uri)].join(' ');
  return { description: described(status, hint), iconPath, contextValue };
}

function fieldsOf(row: TreeRow, { app, icons, servers }: ItemContext): TreeItemFields {
  switch (row.type) {
    case 'server': {
      const { server } = row;
      const hasNamesake = servers.some((other) => other !== server && other.name === server.name);
      return serverItem(server, icons.of(server, server.session.info?.icons), hasNamesake);
    }
    case 'set':
      return setFields(row.set, app.setReader);
    case 'setItem':
      return setItemFields(row.set, row.item, app.setReader);
    case 'setFile':
      return brokenFileFields(row.file);
    case 'pins':
      return {
        id: 'pins',
        label: 'Pinned',
        iconPath: icon('pinned'),
        collapsibleState: Expanded,
        contextValue: 'pins',
      };
    case 'pin': {
      const { ref, title, mimeType } = row.pin;
      const owner = app.registry.get(ref.server);
      const server = owner?.name ?? 'its server is not configured';
      const real = { server: owner?.key ?? ref.server, uri: app.uriSecrets.uriOf(ref) ?? ref.uri };
      const item = resourceFields(real, `${server} · ${maskUri(ref.uri)}`, true, app.followedPins);
      return {
        ...item,
        id: JSON.stringify(ref),
        label: oneLine(title),
        iconPath: item.iconPath ?? vscode.ThemeIcon.File,
        resourceUri: fileTypeUri(ref.uri, mimeType),
        tooltip: tooltip(title, maskUri(ref.uri), server),
      };
    }
    case 'resource': {
      const { entry } = row.node;
      const ref = { server: row.server.key, uri: entry.uri };
      const isPinned = app.bookmarks.isPinned(ref);
      const item = resourceFields(ref, hiddenFolders(row.node), isPinned, app.followedPins);
      const typeIcon = entry.mimeType === 'inode/directory' ? icon('folder') : vscode.ThemeIcon.File;
      return {
        ...item,
        id: `${ref.server}\nresource\n${row.within ?? ''}${entry.uri}`,
        label: titleOf(entry.uri, entry),
        iconPath: item.iconPath ?? icons.of(row.server, entry.icons) ?? typeIcon,
        resourceUri: fileTypeUri(entry.uri, entry.mimeType),
        tooltip: entryTooltip(entry),
      };
    }
    case 'skills': {
      const count = row.server.lists.catalog.skills.entries.length;
      return {
        id: `${row.server.key}\nskills`,
        label: 'Skills',
        description: formatNumber(count),
        iconPath: icon('library'),
        collapsibleState: count <= FEW ? Expanded : Collapsed,
      };
    }
    case 'skill': {
      const { skill, server } = row;
      const about = skill.description && maskedStart(skill.description, 1000, server.session.secrets);
      const root = server.session.maskUri(rootOf(skill));
      // Two skills can have one name, and then differ in the path before it.
      const path = root.replace(/^[^/]*\/*/, '').replace(/\/?[^/]*$/, '');
      const files =
        skill.files === 'dynamic' ? 'Made on demand, so it has no digests' : counted(skill.files.length, 'file');
      return {
        id: `${server.key}\nskill\n${skill.uri}`,
        label: oneLine(server.session.mask(skill.name)),
        description: described(path, about),
        tooltip: tooltip(root, about, files),
        iconPath: icon('lightbulb'),
        collapsibleState: Collapsed,
        contextValue: 'folder',
      };
    }
    case 'directory':
      return {
        id: `${row.server.key}\ndirectory\n${row.within}${row.entry.uri}`,
        label: titleOf(row.entry.uri, row.entry),
        tooltip: entryTooltip(row.entry),
        iconPath: icon('folder'),
        collapsibleState: Collapsed,
        contextValue: 'folder',
      };
    case 'branch':
      return {
        id: `${row.server.key}\nbranch\n${row.id}`,
        label: oneLine(maskText(nodeLabel(row.node))),
        description: formatNumber(entriesIn(row.node).length),
        tooltip: row.node.type === 'folder' ? tooltip(maskUri(row.node.prefix)) : undefined,
        iconPath: icon(row.node.type === 'folder' ? 'folder' : 'list-flat'),
        collapsibleState: Collapsed,
        contextValue: 'folder',
      };
    case 'templates': {
      const { server, group, entries, offset } = row;
      const { label, about } = GROUPS[group];
      // Lookups must not push a server's files or tables out of view. The editor heeds a new state only with a new id.
      const { catalog, hasNoResources } = server.lists;
      const mayLead = group === 'templates' || (catalog.isLoaded && entries.length > catalog.resources.entries.length);
      const isOpen =
        (mayLead && entries.length <= FEW) || entries.length === 1 || (hasNoResources && group !== 'templates');
      return {
        id: `${server.key}\n${group}\n${offset ?? ''}\n${String(isOpen)}`,
        label: offset === undefined ? label : `${offset + 1} … ${offset + entries.length}`,
        description: formatNumber(entries.length),
        tooltip: about,
        iconPath: icon(GROUPS[group].icon),
        collapsibleState: isOpen && offset === undefined ? Expanded : Collapsed,
      };
    }
    case 'template': {
      const { server, entry } = row;
      const isTool = isLookup(entry.uriTemplate);
      return {
        id: `${server.key}\ntemplate\n${entry.uriTemplate}`,
        label: oneLine(labelOf(entry)),
        description: oneLine(isTool ? (entry.description ?? '') : maskUri(entry.uriTemplate)),
        tooltip: entryTooltip(entry),
        iconPath: icons.of(server, entry.icons) ?? icon(isTool ? 'play' : 'symbol-variable'),
        contextValue: 'template',
      };
    }
    case 'note': {
      const color = { error: 'list.errorForeground', warning: 'list.warningForeground' }[row.icon];
      const text = row.server.session.mask(row.text);
      return {
        label: oneLine(text),
        tooltip: tooltip(...(row.whole ?? text).split('\n').slice(0, 20)),
        iconPath: icon(row.icon, color),
      };
    }
  }
}

function clickOf(row: TreeRow): string | undefined {
  if (row.type === 'note') return row.command;
  if (row.type === 'setFile' || (row.type === 'set' && row.set.problem)) return 'editSet';
  if (row.type === 'setItem') return row.item.member?.uri === undefined ? 'editSet' : 'open';
  if (row.type === 'server') {
    const { unusable, locations } = row.server.session.server;
    return unusable && locations.length > 0 ? 'openConfiguration' : undefined;
  }
  return row.type === 'pin' || row.type === 'resource' || row.type === 'template' ? 'open' : undefined;
}

/** Whether the last restart after an edit brought it. */
function isGained(row: TreeRow): boolean {
  const gained = 'server' in row ? row.server.cache.listChanges?.gained : undefined;
  if (!gained?.size) return false;
  if (row.type === 'resource') return gained.has(row.node.entry.uri);
  if (row.type === 'skill') return gained.has(row.skill.uri);
  return (row.type === 'template' || row.type === 'directory') && gained.has(addressOf(row.entry));
}

export function itemOfRow(row: TreeRow, context: ItemContext): TreeItemFields {
  const click = clickOf(row);
  const command =
    click === undefined ? undefined : { command: `mcpResources.${click}`, title: 'Open', arguments: [row] };
  const fields = { ...fieldsOf(row, context), command };
  if (!isGained(row)) return fields;
  const description = ['new', fields.description].filter(Boolean).join(' · ');
  return { ...fields, description, iconPath: icon('diff-added', 'charts.green') };
}
