import * as vscode from 'vscode';
import { RELEASE } from './older-editors';

const COPILOT_IS_DEFAULT_SINCE = 143;

/** Whether a new chat is a Copilot session, and not a Local one. No API says which kind is open. */
export function copilotSessionsAreDefault(): boolean {
  const chat = vscode.workspace.getConfiguration('chat');
  if (chat.get('editor.localAgent.enabled') === false) return true;
  // An editor without the setting is from before Copilot sessions, or from after Local ones.
  return chat.get<boolean>('defaultToCopilotHarness') ?? RELEASE >= COPILOT_IS_DEFAULT_SINCE;
}
