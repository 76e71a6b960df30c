import * as vscode from 'vscode';
import type { FileLine } from '../../core/model/configured-server';

export async function openAtLine({ file, line }: FileLine): Promise<void> {
  await vscode.window.showTextDocument(vscode.Uri.file(file), { selection: new vscode.Range(line, 0, line, 0) });
}
