import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Platform } from '../../servers/platform';
import type { Workspace } from '../../config/machine';
import { askFor } from '../server-question';
import { openInBrowser } from './browser';
import { editorStore } from './editor-store';
import type { Logs } from './logs';
import { editorSettings } from './settings';
import { snapshotFolderIn, snapshotFolders } from './snapshot-folders';
import { askApproval, askForClient, askInput, editorAccounts } from './prompts';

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

export function editorPlatform(context: vscode.ExtensionContext, logs: Logs): Platform {
  const globalStorage = context.globalStorageUri.fsPath;
  return {
    machine: { platform: process.platform, home: homedir(), env: process.env },
    workspace: currentWorkspace,
    settings: editorSettings,
    onDidChange: (listener) =>
      vscode.Disposable.from(
        vscode.workspace.onDidChangeConfiguration(listener),
        vscode.workspace.onDidChangeWorkspaceFolders(listener),
        vscode.workspace.onDidGrantWorkspaceTrust(listener),
      ),
    paths: {
      bundles: context.asAbsolutePath('dist'),
      // Global storage is User/globalStorage/<extension>, wherever this installation or remote keeps its data.
      editor: path.resolve(globalStorage, '../..'),
      snapshots: snapshotFolderIn(context.storageUri?.fsPath ?? globalStorage),
      lists: path.join(globalStorage, 'lists'),
      allSnapshots: () => snapshotFolders(globalStorage),
    },
    store: editorStore(context),
    prompts: {
      askApproval,
      askInput,
      askFor,
      askForClient,
      runCommand: async (command, args) => vscode.commands.executeCommand(command, ...args),
    },
    browser: {
      reachable: async (url) => (await vscode.env.asExternalUri(vscode.Uri.parse(url))).toString(true),
      open: openInBrowser,
    },
    accounts: editorAccounts,
    log: {
      server: (server, line) => logs.of(server).info(line),
      trace: (line) => logs.trace.info(line),
      error: logs.error,
    },
  };
}
