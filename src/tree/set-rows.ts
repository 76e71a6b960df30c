import * as vscode from 'vscode';
import type { ContextSet, SetFile } from '../sets/set-library';
import { type SetReader, titleOfItem } from '../sets/set-reader';
import { oneLine } from '../base/escape';
import type { ResourceEntry } from '../base/resource';
import { titleOf } from '../content/naming';
import { maskUri } from '../secrets/mask';
import type { Server } from '../servers/server';
import { describeLookup } from '../tools/lookup-uri';
import { counted, formatTokens } from '../base/wording';
import type { SetItem } from '../sets/set-file';
import { folderOfSet } from '../sets/vscode/set-editor';
import { fileTypeUri } from './icons';
import { contextWords, described, icon, tooltip, type TreeItemFields } from '../editor/tree-item';

const { Collapsed, None } = vscode.TreeItemCollapsibleState;
const CHANGED = icon('circle-filled', 'list.warningForeground');
const MISSING = icon('warning', 'list.warningForeground');
const BROKEN = icon('error', 'list.errorForeground');

export function brokenFileFields({ path, problem }: SetFile): TreeItemFields {
  return {
    id: `setFile\n${path}`,
    label: 'Sets',
    description: oneLine(problem?.message ?? ''),
    tooltip: tooltip(path, problem?.message),
    iconPath: BROKEN,
  };
}

/** `2 new` and `1 gone`, of the folders among these items. */
function folderFacts(set: ContextSet, items: readonly SetItem[], reader: SetReader): string[] {
  const { gained, lost } = reader.folderChange(set, items);
  return [...(gained.length > 0 ? [`${gained.length} new`] : []), ...(lost.length > 0 ? [`${lost.length} gone`] : [])];
}

export function setFields(set: ContextSet, reader: SetReader): TreeItemFields {
  const tokens = reader.tokensOf(set);
  const changed = set.items.filter((item) => reader.changedSince(set, item).length > 0).length;
  const missing = set.items.filter((item) => reader.whyMissing(set, item) !== undefined).length;
  const facts = [
    changed > 0 && `${changed} changed`,
    ...folderFacts(set, set.items, reader),
    missing > 0 && `${missing} missing`,
    counted(set.items.length, 'item'),
    tokens !== undefined && formatTokens(tokens),
    folderOfSet(set),
  ];
  const state = [set.problem && BROKEN, changed > 0 && CHANGED].find((each) => each instanceof vscode.ThemeIcon);
  return {
    id: `set\n${set.key}`,
    label: oneLine(set.name),
    description: set.problem === undefined ? described(...facts) : described(set.problem),
    tooltip: tooltip(`Context set ${set.name}`, set.description, set.problem, set.folder && set.path),
    iconPath: state ?? icon('layers'),
    collapsibleState: set.items.length > 0 ? Collapsed : None,
    contextValue: contextWords('contextSet', set.folder && 'editable', changed > 0 && 'changed'),
  };
}

function listedEntry(server: Server | undefined, uri: string): ResourceEntry | undefined {
  const catalog = server?.lists.catalog;
  return catalog?.resources.find(uri) ?? catalog?.remembered?.resources.find((entry) => entry.uri === uri);
}

export function setItemFields(set: ContextSet, item: SetItem, reader: SetReader): TreeItemFields {
  const { member } = item;
  const missing = reader.whyMissing(set, item);
  const isChanged = reader.changedSince(set, item).length > 0;
  const entry = member?.uri === undefined ? undefined : listedEntry(set.servers.get(member.server), member.uri);
  const name = entry ? titleOf(entry.uri, entry) : member?.uri && describeLookup(maskUri(member.uri));
  const section = member?.section === undefined ? '' : ` § ${member.section}`;
  const facts = [isChanged && 'changed', ...folderFacts(set, [item], reader), member?.server];
  const plain = member?.prefix === undefined ? vscode.ThemeIcon.File : icon('folder');
  const state = [!member && BROKEN, missing && MISSING, isChanged && CHANGED].find(
    (each) => each instanceof vscode.ThemeIcon,
  );
  return {
    id: `set\n${set.key}\n${item.index}`,
    label: oneLine(name ? name + section : titleOfItem(item)),
    description: missing === undefined ? described(...facts) : described(missing),
    tooltip: tooltip(
      member?.uri ?? member?.prefix,
      member?.section,
      member?.server,
      member?.note && `Note: ${member.note}`,
      missing,
    ),
    iconPath: state ?? plain,
    resourceUri: member?.uri === undefined ? undefined : fileTypeUri(member.uri, entry?.mimeType),
    contextValue: contextWords('setItem', member && 'sound', set.folder && 'editable', isChanged && 'changed'),
  };
}
