import * as vscode from 'vscode';
import type { FileLine } from '../../core/model/configured-server';

/** By command: `showTextDocument` needs the extension host's copy of the document, which is not always there. */
export async function openAtLine({ file, line }: FileLine): Promise<void> {
  const options: vscode.TextDocumentShowOptions = { selection: new vscode.Range(line, 0, line, 0) };
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file), options);
}
