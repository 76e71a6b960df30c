import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { Search } from '../../core/config/files';
import type { Folder, Machine, Workspace } from '../../core/config/machine';
import type { Restrictions } from '../../core/config/restrictions';
import type { Surroundings } from '../../core/config/starting/variables';

export const machine: Machine = { platform: process.platform, home: homedir(), env: process.env };

function currentWorkspace(): Workspace {
  const { isTrusted, workspaceFolders = [], workspaceFile } = vscode.workspace;
  return {
    trusted: isTrusted,
    folders: workspaceFolders
      .filter(({ uri }) => uri.scheme === 'file')
      .map(({ name, uri }) => ({ name, path: uri.fsPath })),
    file: workspaceFile?.scheme === 'file' ? workspaceFile.fsPath : undefined,
  };
}

function userSetting(key: string): unknown {
  const values = vscode.workspace.getConfiguration().inspect(key);
  return values?.globalValue ?? values?.defaultValue;
}

function setting(key: string, folder?: Folder): unknown {
  if (!vscode.workspace.isTrusted) return userSetting(key);
  return vscode.workspace.getConfiguration(undefined, folder && vscode.Uri.file(folder.path)).get(key);
}

export function currentSurroundings(): Surroundings {
  const chat = vscode.workspace.getConfiguration('chat.mcp');
  const policy = { allowedServers: chat.get('allowedServers'), deniedServers: chat.get('deniedServers') };
  return { machine, workspace: currentWorkspace(), setting, policy };
}

const switchesSchema = z.record(z.string(), z.unknown()).catch({});
const pathsSchema = z
  .array(
    z
      .string()
      .regex(/^[^\0]*$/)
      .catch(''),
  )
  .catch([]);

export function currentSearch({ globalStorageUri }: vscode.ExtensionContext): Search {
  // A workspace can switch further sources off, but none of the user's back on.
  const switches = [setting, userSetting].flatMap((read) =>
    Object.entries(switchesSchema.parse(read('mcpResources.sources'))),
  );
  return {
    machine,
    workspace: currentWorkspace(),
    // Global storage is User/globalStorage/<extension>, wherever this installation or remote keeps its data.
    editorFolder: path.resolve(globalStorageUri.fsPath, '../..'),
    sourcesOff: switches.flatMap(([id, isOn]) => (isOn === false ? id : [])),
    additionalFiles: pathsSchema.parse(userSetting('mcpResources.additionalConfigFiles')),
  };
}

export function currentRestrictions(): Restrictions {
  const access = [vscode.workspace.getConfiguration().get('chat.mcp.access'), userSetting('chat.mcp.access')];
  return { trusted: vscode.workspace.isTrusted, access };
}
