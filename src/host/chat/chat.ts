import { dirname } from 'node:path';
import * as vscode from 'vscode';

// Chat has no API for attachments. Its built-in commands are untyped, so every call to them is here.

const OPEN = 'workbench.action.chat.open';
const ATTACH_FOLDER = 'workbench.action.chat.attachFolder';

/** The commands give no sign of failure, so this is asked first. */
export async function chatProblem(): Promise<string | undefined> {
  if (vscode.workspace.getConfiguration('chat').get('disableAIFeatures') === true) {
    return 'Chat is switched off by the setting chat.disableAIFeatures.';
  }
  return (await vscode.commands.getCommands(true)).includes(OPEN) ? undefined : 'This editor has no chat.';
}

/** Adds chips, and leaves the prompt as it is. Each image must be alone in its folder. */
export async function addChips(files: readonly string[], images: readonly string[]): Promise<void> {
  // From a remote host, chat ignores an image that is attached as a file.
  const isRemote = vscode.env.remoteName !== undefined;
  const attachFiles = [...(isRemote ? [] : images), ...files].map((path) => vscode.Uri.file(path));
  await vscode.commands.executeCommand(OPEN, { attachFiles });
  for (const image of isRemote ? images : []) {
    await vscode.commands.executeCommand(ATTACH_FOLDER, vscode.Uri.file(dirname(image)));
  }
}
