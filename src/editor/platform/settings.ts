import * as vscode from 'vscode';
import { type SettingName, Settings, type SettingsSource, type SettingValue } from '../../config/settings';

/** Without a section, the editor copies all of its settings for each call, and every request makes several. */
function sectionOf(key: string, folder?: vscode.Uri): [section: vscode.WorkspaceConfiguration, name: string] {
  const dot = key.indexOf('.');
  return [vscode.workspace.getConfiguration(dot < 0 ? undefined : key.slice(0, dot), folder), key.slice(dot + 1)];
}

export const editorSettings: SettingsSource = {
  get(key, folder) {
    const [section, name] = sectionOf(key, folder && vscode.Uri.file(folder.path));
    return section.get(name);
  },
  getOwn(key) {
    const [section, name] = sectionOf(key);
    const values = section.inspect(name);
    return values?.globalValue ?? values?.defaultValue;
  },
  getByScope(key) {
    const [section, name] = sectionOf(key);
    const values = section.inspect(name);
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
