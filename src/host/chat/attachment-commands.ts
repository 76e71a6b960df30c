import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { sentBody, sha256 } from '../../core/content/digest';
import type { ValidatedContent } from '../../core/content/validated-content';
import { oneLine, plainLabel } from '../../core/model/escape';
import { Failure } from '../../core/model/failure';
import { type Attachment, isExpired, versionMark } from '../../core/storage/attachment-log';
import { registerCommands } from '../commands/register';
import { flash, whileShowingProgress } from '../ui/progress';
import { showComparison } from '../editor/compare';
import { documentOf, type Documents } from '../editor/documents';
import { choose, confirm } from '../ui/quick-input';
import type { App } from '../../app/app';
import { contentOf, targetOfStored } from '../../app/target';
import type { Attacher } from './attacher';
import { summaryOf } from './attachments-view';
import type { Ledger } from './ledger';

async function versionThatWasAttached(
  record: Attachment,
  versions: readonly ValidatedContent[],
): Promise<ValidatedContent | undefined> {
  for (const version of versions) {
    const marks = await Promise.all(version.items.map(async (item) => versionMark(await sha256(sentBody(item)))));
    if (record.versions.every((mark) => marks.includes(mark))) return version;
  }
  return undefined;
}

export function registerAttachmentCommands(
  app: App,
  ledger: Ledger,
  attacher: Attacher,
  documents: Documents,
): vscode.Disposable {
  const { list } = ledger.log;
  const recordOf = async (argument: unknown, title: string): Promise<Attachment> => {
    const id = argument && typeof argument === 'object' && 'id' in argument ? argument.id : undefined;
    const rows = list.items.map((value) => ({
      label: plainLabel(value.title),
      description: plainLabel(summaryOf(value)),
      value,
    }));
    return list.items.find((record) => record.id === id) ?? choose(rows, { title });
  };
  const snapshotOf = (record: Attachment): Promise<string> => readFile(ledger.snapshots.pathOf(record.file), 'utf8');

  return registerCommands({
    async openSnapshot(argument) {
      const record = await recordOf(argument, 'Open Snapshot');
      if (record.imageFile && !isExpired(record)) {
        await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(ledger.snapshots.pathOf(record.imageFile)));
      } else
        await documents.open({ fileName: record.file.slice(record.id.length + 1), text: await snapshotOf(record) });
    },
    async compareSnapshot(argument) {
      const record = await recordOf(argument, 'Compare with Source');
      const target = await targetOfStored(app, record.ref);
      const { server } = target;
      const content = await whileShowingProgress('Reading', (signal) => contentOf(target, signal, true));
      const attached = await versionThatWasAttached(record, [content, ...server.cache.bodies.before(content)]);
      if (attached) return showComparison(documents, { server, content: attached }, { server, content });
      const [item] = content.items;
      if (!item || isExpired(record))
        throw new Failure('not-found', item ? 'The snapshot has expired.' : 'The source is empty now.');
      const current = await documentOf({ server, content, item });
      const text = (await snapshotOf(record)).replace(/^\[(?:end of )?MCP resource .*\n?/gm, '');
      await documents.compare(
        { fileName: current.fileName, text },
        current,
        oneLine(`${record.title} (attached ↔ now)`),
      );
    },
    async attachAgain(argument) {
      const record = await recordOf(argument, 'Attach Again');
      const choosePart = record.items.some(({ part }) => part !== 'whole');
      await attacher.attach([await targetOfStored(app, record.ref)], { refresh: true, choosePart });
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
      await ledger.clear();
    },
  });
}
