import * as vscode from 'vscode';
import type { ContentItem } from '../../content/item';
import { textFormOf } from '../../content/text-form';
import { Failure } from '../../base/failure';
import type { RunJob } from '../../base/jobs';
import type { PageMessage } from './page';

// What a page needs of the editor. `PreviewPage` itself needs nothing but a webview, so it also runs with a browser.

export function assetFolder(extensionUri: vscode.Uri): vscode.Uri {
  return vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
}

export function pageOptions(extensionUri: vscode.Uri): vscode.WebviewOptions {
  return { enableScripts: true, enableForms: false, localResourceRoots: [assetFolder(extensionUri)] };
}

/** Carries out a message that asks for a selection to be copied, and no other. */
export async function copySelection(
  message: PageMessage,
  items: readonly ContentItem[],
  runJob: RunJob,
): Promise<void> {
  if (message.type === 'copyRefused') throw new Failure('too-large', `Nothing was copied. ${message.reason}`);
  if (message.type === 'copy') await vscode.env.clipboard.writeText(message.text);
  if (message.type !== 'excerpt') return;
  const item = items[message.item];
  const form = item && (await textFormOf(item, runJob));
  if (form) await vscode.env.clipboard.writeText(form.text.slice(message.start, message.end));
}
