import { homedir } from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import { whileLocked } from '../../base/change-file';
import { digestOf } from '../../base/json-digest';
import { withSealedSecrets } from '../../base/sealed-secrets';
import { withSharedFile } from '../../base/shared-file';
import type { Store } from '../../base/store';
import type { Platform } from '../../servers/platform';
import type { Workspace } from '../../config/machine';
import { askFor } from '../server-question';
import { openInBrowser } from './browser';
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

function editorStore(context: vscode.ExtensionContext): Store {
  const own = storeOfWindow(context);
  const isInBrowser = vscode.env.uiKind === vscode.UIKind.Web;
  const store = isInBrowser ? withSealedSecrets(own, path.join(context.globalStorageUri.fsPath, 'secrets.json')) : own;
  const workspace = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
  if (!workspace) return store;
  // Not under `storageUri`, of which a second window gets one of its own.
  const name = `${digestOf(workspace.toString()).slice(0, 32)}.json`;
  return withSharedFile(store, 'pins', path.join(context.globalStorageUri.fsPath, 'pins', name), (copy) => {
    void vscode.window.showWarningMessage(
      `The file with your pins is damaged, so they are not shown. It was kept as ${copy}.`,
    );
  });
}

function storeOfWindow({ workspaceState, globalState, secrets, globalStorageUri }: vscode.ExtensionContext): Store {
  const state = { workspace: workspaceState, global: globalState };
  let hasWarned = false;
  return {
    get: (area, key) => Promise.resolve(area === 'secret' ? secrets.get(key) : state[area].get(key)),
    async set(area, key, value) {
      if (area !== 'secret') await state[area].update(key, value);
      else if (typeof value === 'string') await secrets.store(key, value);
      else await secrets.delete(key);
    },
    exclusively: (key, work) => whileLocked(path.join(globalStorageUri.fsPath, digestOf(key).slice(0, 32)), work),
    onNewerFormat() {
      if (hasWarned) return;
      hasWarned = true;
      void vscode.window.showWarningMessage(
        'A newer release of MCP Resource Browser wrote what is stored here, so your changes last only until this window closes. Update the extension to keep them.',
      );
    },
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
