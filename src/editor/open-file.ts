import * as vscode from 'vscode';
import type { FileLine } from '../base/configured-server';

/** By command, as the editor opens any file: we have no use for the text editor that `showTextDocument` waits for. */
export async function openAtLine({ file, line }: FileLine): Promise<void> {
  const options: vscode.TextDocumentShowOptions = { selection: new vscode.Range(line, 0, line, 0) };
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file), options);
}
