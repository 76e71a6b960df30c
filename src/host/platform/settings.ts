import * as vscode from 'vscode';
import { type SettingName, Settings, type SettingValue } from '../../app/app-settings';
import type { SettingsSource } from '../../app/platform';

export const editorSettings: SettingsSource = {
  get: (key, folder) => vscode.workspace.getConfiguration(undefined, folder && vscode.Uri.file(folder.path)).get(key),
  getOwn(key) {
    const values = vscode.workspace.getConfiguration().inspect(key);
    return values?.globalValue ?? values?.defaultValue;
  },
  getByScope(key) {
    const values = vscode.workspace.getConfiguration().inspect(key);
    return [values?.defaultValue, values?.globalValue, values?.workspaceValue, values?.workspaceFolderValue];
  },
};

export const settings = new Settings(editorSettings);

/** Writes where the value in force comes from. */
export async function changeSetting<Name extends SettingName>(name: Name, value: SettingValue<Name>): Promise<void> {
  const section = vscode.workspace.getConfiguration('mcpResources');
  const isOfWorkspace = name !== 'agent.servers' && section.inspect(name)?.workspaceValue !== undefined;
  await section.update(name, value, !isOfWorkspace);
}

export function onDidChangeSetting(prefix: string, listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(`mcpResources.${prefix}`)) listener();
  });
}
