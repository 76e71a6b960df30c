import * as vscode from 'vscode';
import * as z from 'zod';
import type { App } from '../../app';
import { registerCommands } from '../../editor/commands';
import { flash } from '../../editor/progress';
import { confirm } from '../../editor/quick-input';
import type { TextViewer } from '../../editor/views';
import { type Attachment, isExpired } from '../attachment-record';
import type { AttachmentHistory } from '../history';

const recordArgument = z.object({ id: z.string() });

/** The record that a command's argument is, if it is a row of the Attachments view. */
export function attachmentIn({ list }: AttachmentHistory, argument: unknown): Attachment | undefined {
  const id = recordArgument.safeParse(argument).data?.id;
  return list.items.find((record) => record.id === id);
}

/** In a preview, because chat would take a text tab along: with any secret in it, and after its server is blocked. */
export async function showSnapshot(
  { snapshots }: AttachmentHistory,
  viewer: TextViewer,
  record: Attachment,
): Promise<void> {
  const text = { uri: 'text:/Text', text: (await snapshots.read(record.file)).toString() };
  const images = (isExpired(record) ? [] : record.imageFiles).map(async (file) => ({
    uri: `text:/${encodeURIComponent(file.replace(/^.*[/\\]/s, ''))}`,
    blob: (await snapshots.read(file)).toString('base64'),
  }));
  await viewer.show({
    title: `${record.title} (as attached)`,
    server: record.serverName,
    description: 'Exactly what was attached.',
    madeAt: record.at,
    items: [text, ...(await Promise.all(images))],
  });
}

export function registerAttachmentCommands({ history }: Pick<App, 'history'>): vscode.Disposable {
  return registerCommands({
    async copyHash(argument) {
      const record = attachmentIn(history, argument);
      if (!record) return;
      await vscode.env.clipboard.writeText(record.items.map((item) => item.sha256).join('\n'));
      flash('SHA-256 copied');
    },
    async clearAttachments() {
      await confirm(
        'Clear all attachments?',
        'Their snapshots are erased. A chip that is still in a prompt will say that it has expired.',
        'Clear',
      );
      await history.clear();
    },
  });
}
