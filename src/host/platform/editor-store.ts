import * as vscode from 'vscode';
import type { Store } from '../../core/storage/store';

export function editorStore({ workspaceState, globalState, secrets }: vscode.ExtensionContext): Store {
  const state = { workspace: workspaceState, global: globalState };
  let hasWarned = false;
  return {
    get: async (area, key) => (area === 'secret' ? secrets.get(key) : state[area].get(key)),
    async set(area, key, value) {
      if (area !== 'secret') await state[area].update(key, value);
      else if (typeof value === 'string') await secrets.store(key, value);
      else await secrets.delete(key);
    },
    onNewerFormat() {
      if (hasWarned) return;
      hasWarned = true;
      void vscode.window.showWarningMessage(
        'A newer release of MCP Resource Browser wrote what is stored here, so your changes last only until this window closes. Update the extension to keep them.',
      );
    },
  };
}
