import * as vscode from 'vscode';
import * as z from 'zod';
import type { App } from '../../app';
import { plainLabel } from '../../base/escape';
import { type Attachment, isExpired } from '../attachment-record';
import { registerCommands } from '../../editor/commands';
import type { Comparer } from '../../compare/vscode/compare';
import type { TextPreviews } from '../../preview/vscode/text-previews';
import { flash, whileShowingProgress } from '../../editor/progress';
import { choose, confirm } from '../../editor/quick-input';
import type { Attacher } from './attacher';
import { summaryOf } from './attachments-view';

const recordArgument = z.object({ id: z.string() });

interface Features {
  readonly attacher: Attacher;
  readonly comparer: Comparer;
  readonly textPreviews: TextPreviews;
}

export function registerAttachmentCommands(
  { history, comparisons }: Pick<App, 'history' | 'comparisons'>,
  { attacher, comparer, textPreviews }: Features,
): vscode.Disposable {
  const { list, snapshots } = history;
  const recordOf = async (argument: unknown, title: string): Promise<Attachment> => {
    const id = recordArgument.safeParse(argument).data?.id;
    const rows = list.items.map((value) => ({
      label: plainLabel(value.title),
      description: plainLabel(summaryOf(value)),
      value,
    }));
    return list.items.find((record) => record.id === id) ?? choose(rows, { title });
  };

  return registerCommands({
    // In a preview, because chat would take a text tab along: with any secret in it, and after its server is blocked.
    async openSnapshot(argument) {
      const record = await recordOf(argument, 'Open Snapshot');
      const text = { uri: 'text:/Text', text: (await snapshots.read(record.file)).toString() };
      const images = (isExpired(record) ? [] : record.imageFiles).map(async (file) => ({
        uri: `text:/${encodeURIComponent(file.replace(/^.*[/\\]/s, ''))}`,
        blob: (await snapshots.read(file)).toString('base64'),
      }));
      await textPreviews.show({
        title: `${record.title} (as attached)`,
        server: record.serverName,
        description: 'Exactly what the model was given.',
        madeAt: record.at,
        items: [text, ...(await Promise.all(images))],
      });
    },
    async compareSnapshot(argument) {
      const record = await recordOf(argument, 'Compare with Source');
      await comparer.show(await whileShowingProgress('Reading', (signal) => comparisons.withSource(record, signal)));
    },
    async attachAgain(argument) {
      await attacher.attach(await history.requestFor(await recordOf(argument, 'Attach Again')));
    },
    async copyHash(argument) {
      const { items } = await recordOf(argument, 'Copy SHA-256');
      await vscode.env.clipboard.writeText(items.map((item) => item.sha256).join('\n'));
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
