import * as vscode from 'vscode';
import { type SettingName, Settings, type SettingValue } from '../../config/settings';
import type { SettingsSource } from '../../config/settings';

export const editorSettings: SettingsSource = {
  get(key, folder) {
    // Without a section, the editor copies all of its settings for each call, and every request makes several.
    const dot = key.indexOf('.');
    const section = dot < 0 ? undefined : key.slice(0, dot);
    return vscode.workspace.getConfiguration(section, folder && vscode.Uri.file(folder.path)).get(key.slice(dot + 1));
  },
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
