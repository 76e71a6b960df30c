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
import { contextWords, described, icon, tooltip } from '../editor/tree-item';
import type { TreeRow } from './tree-row';

const CHANGED = icon('circle-filled', 'list.warningForeground');
const MISSING = icon('warning', 'list.warningForeground');
const BROKEN = icon('error', 'list.errorForeground');

/** A file that is too broken to have any sets has one row that says why. */
export function rowsOfSetFile(file: SetFile, reader: SetReader): TreeRow[] {
  const { path, problem, sets } = file;
  if (!problem) return sets.map((set) => setRow(set, reader));
  const fields = {
    id: `setFile\n${path}`,
    label: 'Sets',
    description: oneLine(problem.message),
    tooltip: tooltip(path, problem.message),
    iconPath: BROKEN,
  };
  return [{ ...fields, type: 'setFile', file, click: 'editSet' }];
}

/** `2 new` and `1 gone`, of the folders among these items. */
function folderFacts(set: ContextSet, items: readonly SetItem[], reader: SetReader): string[] {
  const { gained, lost } = reader.folderChange(set, items);
  return [...(gained.length > 0 ? [`${gained.length} new`] : []), ...(lost.length > 0 ? [`${lost.length} gone`] : [])];
}

function setRow(set: ContextSet, reader: SetReader): TreeRow {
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
    type: 'set',
    set,
    id: `set\n${set.key}`,
    label: oneLine(set.name),
    description: set.problem === undefined ? described(...facts) : described(set.problem),
    tooltip: tooltip(`Context set ${set.name}`, set.description, set.problem, set.folder && set.path),
    iconPath: state ?? icon('layers'),
    contextValue: contextWords('contextSet', set.folder && 'editable', changed > 0 && 'changed'),
    click: set.problem && 'editSet',
    children: set.items.length > 0 ? () => set.items.map((item) => itemRow(set, item, reader)) : undefined,
    request: (user) => reader.requestFor(set, user),
  };
}

function listedEntry(server: Server | undefined, uri: string): ResourceEntry | undefined {
  const catalog = server?.lists.catalog;
  return catalog?.resources.find(uri) ?? catalog?.remembered?.resources.find((entry) => entry.uri === uri);
}

function itemRow(set: ContextSet, item: SetItem, reader: SetReader): TreeRow {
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
    type: 'setItem',
    set,
    item,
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
    click: member?.uri === undefined ? 'editSet' : 'open',
    request: (user) => reader.requestFor(set, user, [item]),
  };
}
