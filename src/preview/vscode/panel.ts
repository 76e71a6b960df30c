import * as vscode from 'vscode';
import { textFormOf } from '../../content/text-form';
import { Failure } from '../../base/failure';
import type { RunJob } from '../../base/jobs';
import { guarded } from '../../editor/commands';
import { setPanelIcon } from '../../editor/older-editors';
import type { ReadPicture } from '../pager';
import { type PageMessage, PreviewPage } from './page';

/** Puts a page in a panel, and copies what it asks to. `PreviewPage` needs nothing but a webview, so it also runs with a browser. */
export function pageIn(
  panel: vscode.WebviewPanel,
  extensionUri: vscode.Uri,
  runJob: RunJob,
  readPicture?: ReadPicture,
): PreviewPage {
  const assets = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
  setPanelIcon(panel, 'mcp');
  const page = new PreviewPage(panel.webview, assets, runJob, readPicture);
  const copy = async (message: PageMessage): Promise<void> => {
    if (message.type === 'refused') throw new Failure('unavailable', message.reason);
    if (message.type === 'copy') await vscode.env.clipboard.writeText(message.text);
    if (message.type !== 'excerpt' || message.action !== 'copy') return;
    const item = page.items[message.item];
    const form = item && (await textFormOf(item, runJob));
    if (form) await vscode.env.clipboard.writeText(form.text.slice(message.start, message.end));
  };
  page.onMessage((message) => void guarded(() => copy(message)));
  panel.onDidDispose(() => page.dispose());
  return page;
}
