import * as vscode from 'vscode';
import type { FileLine } from '../base/configured-server';
import { Failure } from '../base/failure';

/** By command, as the editor opens any file: we have no use for the text editor that `showTextDocument` waits for. */
export async function openAtLine({ file, line }: FileLine): Promise<void> {
  const options: vscode.TextDocumentShowOptions = { selection: new vscode.Range(line, 0, line, 0) };
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file), options);
}

/** Before a file is changed on disk, what is typed in it must be there. */
export async function saveOpenCopy(path: string): Promise<void> {
  const unsaved = vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.fsPath === path);
  if (unsaved && !(await unsaved.save())) {
    throw new Failure('unavailable', `${path} has changes that cannot be saved. Save or revert them first.`);
  }
}
