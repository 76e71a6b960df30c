import { existsSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { ChatModel } from '../local-session';
import { copilotSessionsAreDefault, hasChatApi } from '../../editor/older-editors';

// Chat has no API for attachments. Its built-in commands are untyped, so every call to them is here.

const OPEN = 'workbench.action.chat.open';
const ATTACH_FOLDER = 'workbench.action.chat.attachFolder';
/** These editors put an assistant of their own in the place of chat, behind the same command. */
const OWN_ASSISTANT = /cursor|windsurf|devin|kiro|trae|antigravity/i;
/** A provider of models may be starting, or waiting for the network. */
const MODELS_PATIENCE_MS = 3000;

let knownModels: readonly ChatModel[] = [];

/** The commands give no sign of failure, so this is asked first. */
export async function chatProblem(): Promise<string | undefined> {
  if (vscode.workspace.getConfiguration('chat').get('disableAIFeatures') === true) {
    return 'Chat is switched off by the setting chat.disableAIFeatures.';
  }
  if (!hasChatApi() || OWN_ASSISTANT.test(vscode.env.appName))
    return 'The chat of this editor takes no attachments from extensions.';
  return (await vscode.commands.getCommands(true)).includes(OPEN) ? undefined : 'This editor has no chat.';
}

/** The user's models, or those last known where the editor is slow to say. */
export async function chatModels(): Promise<readonly ChatModel[]> {
  const update = async (): Promise<void> => {
    knownModels = await vscode.lm.selectChatModels();
  };
  await Promise.race([Promise.allSettled([update()]), sleep(MODELS_PATIENCE_MS, undefined, { ref: false })]);
  return knownModels;
}

/** Chat takes this copy for a plain file. A Copilot session takes it for an image, and goes by its bytes for the type. */
async function asPlainFile(image: string): Promise<string> {
  const copy = `${image}.tiff`;
  if (!existsSync(copy)) await copyFile(image, copy);
  return copy;
}

/**
 * Adds chips, and leaves the prompt as it is. From a remote host, chat ignores a file with the name of an image. It takes a
 * folder that holds one alone, but a Copilot session then tells the model that this folder does not exist.
 */
export async function addChips(files: readonly string[], images: readonly string[]): Promise<void> {
  const attach = (paths: readonly string[]): Thenable<unknown> =>
    vscode.commands.executeCommand(OPEN, { attachFiles: paths.map((path) => vscode.Uri.file(path)) });
  if (vscode.env.remoteName === undefined) await attach([...images, ...files]);
  else if (copilotSessionsAreDefault()) await attach([...(await Promise.all(images.map(asPlainFile))), ...files]);
  else {
    await attach(files);
    for (const image of images) await vscode.commands.executeCommand(ATTACH_FOLDER, vscode.Uri.file(dirname(image)));
  }
}

/** A Local session opens a chip's file when the message is sent. A click on the chip opens it too, but in a tab. */
export function onDidSendChip(paths: () => readonly string[], listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidOpenTextDocument(({ uri }) => {
    if (!paths().some((path) => vscode.Uri.file(path).fsPath === uri.fsPath)) return;
    const isInTab = vscode.window.tabGroups.all.some(({ tabs }) =>
      tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === uri.fsPath),
    );
    if (!isInTab) listener();
  });
}
