import { join } from 'node:path';
import * as vscode from 'vscode';
import { digestOf } from '../../base/json-digest';
import { whileLocked } from '../../base/change-file';
import { withSealedSecrets } from '../../base/sealed-secrets';
import type { Store } from '../../base/store';
import { withSharedFile } from '../../base/shared-file';

export function editorStore(context: vscode.ExtensionContext): Store {
  const own = storeOfWindow(context);
  const isInBrowser = vscode.env.uiKind === vscode.UIKind.Web;
  const store = isInBrowser ? withSealedSecrets(own, join(context.globalStorageUri.fsPath, 'secrets.json')) : own;
  const workspace = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
  if (!workspace) return store;
  // Not under `storageUri`, of which a second window gets one of its own.
  const name = `${digestOf(workspace.toString()).slice(0, 32)}.json`;
  return withSharedFile(store, 'pins', join(context.globalStorageUri.fsPath, 'pins', name), (copy) => {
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
    exclusively: (key, work) => whileLocked(join(globalStorageUri.fsPath, digestOf(key).slice(0, 32)), work),
    onNewerFormat() {
      if (hasWarned) return;
      hasWarned = true;
      void vscode.window.showWarningMessage(
        'A newer release of MCP Resource Browser wrote what is stored here, so your changes last only until this window closes. Update the extension to keep them.',
      );
    },
  };
}
