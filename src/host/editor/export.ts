import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { sentBody } from '../../core/content/digest';
import type { ContentItem } from '../../core/content/item';
import { fileNameOf } from '../../core/content/naming';
import type { ValidatedContent } from '../../core/content/validated-content';
import { plainLabel } from '../../core/model/escape';
import { Failure } from '../../core/model/failure';
import { formatBytes } from '../../core/model/wording';
import { itemViews } from '../../core/preview/heading';
import { flash, whileShowingProgress } from '../ui/progress';
import { choose } from '../ui/quick-input';
import { contentOf, type Target, titleOfTarget } from '../../app/target';

/** The item that an action on a single item is about. */
async function itemOf(target: Target): Promise<{ content: ValidatedContent; item: ContentItem; index: number }> {
  const content = await whileShowingProgress('Reading', (signal) => contentOf(target, signal));
  const rows = (): { label: string; description: string; value: number }[] =>
    itemViews(content).map(({ label, mimeType, size }, value) => ({
      label: plainLabel(label),
      description: plainLabel(`${mimeType} · ${formatBytes(size)}`),
      value,
    }));
  const index = target.item ?? (content.items.length > 1 ? await choose(rows(), { title: 'Which item?' }) : 0);
  const item = content.items[index];
  if (!item || item.kind === 'invalid') {
    throw new Failure('invalid-encoding', (item ?? content).findings[0]?.message ?? 'There is no such item.');
  }
  return { content, item, index };
}

/** The target with its content read, and with one item of it chosen. */
export async function withOneItem(target: Target): Promise<Target> {
  const { content, index } = await itemOf(target);
  return { ...target, content, item: index };
}

export async function copyContent(target: Target): Promise<void> {
  const { item } = await itemOf(target);
  if (item.kind !== 'text') {
    throw new Failure(
      'invalid-encoding',
      `${titleOfTarget(target)} is ${item.mimeType}, not text. Use Save As instead.`,
    );
  }
  await vscode.env.clipboard.writeText(item.text);
  flash('Content copied');
}

/** Asks where, and writes. */
export async function saveFile(fileName: string, body: string | Uint8Array): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());
  const uri = await vscode.window.showSaveDialog({ defaultUri: vscode.Uri.joinPath(folder, fileName) });
  if (!uri) return;
  await vscode.workspace.fs.writeFile(uri, typeof body === 'string' ? Buffer.from(body) : body);
  flash('Saved');
}

/** Saves the bytes that the server sent. */
export async function saveAs(target: Target): Promise<void> {
  const { item, content } = await itemOf(target);
  const title =
    content.items.length > 1 ? titleOfTarget({ server: target.server, uri: item.uri }) : titleOfTarget(target);
  await saveFile(fileNameOf(title, item), sentBody(item));
}
