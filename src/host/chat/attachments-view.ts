import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { sentBody, sha256 } from '../../core/content/digest';
import type { ValidatedContent } from '../../core/content/validated-content';
import { oneLine, plainLabel } from '../../core/model/escape';
import { Failure } from '../../core/model/failure';
import { formatBytes, formatTokens } from '../../core/model/wording';
import { type Attachment, isExpired, versionMark } from '../../core/storage/attachment-log';
import { flash, registerCommands, setContext, whileShowingProgress } from '../commands';
import { documentOf, showComparison } from '../editor/compare';
import type { Documents } from '../editor/documents';
import { choose, confirm } from '../picks/step';
import type { Services } from '../services';
import { contentOf, targetOfStored } from '../target';
import type { Attacher } from './attacher';
import type { Ledger } from './ledger';

const ITEMS_IN_TOOLTIP = 5;

function summaryOf(record: Attachment): string {
  const time = new Date(record.at);
  const isToday = time.toDateString() === new Date().toDateString();
  const when = time.toLocaleString(vscode.env.language, {
    dateStyle: isToday ? undefined : 'medium',
    timeStyle: 'short',
  });
  const marks = [
    record.hasChanged && 'source changed',
    isExpired(record) && 'expired',
    record.by === 'agent' && 'read by an agent',
  ];
  return [...marks, record.serverName, when, formatTokens(record.tokens)].filter(Boolean).join(' · ');
}

function treeItem(record: Attachment): vscode.TreeItem {
  const item = new vscode.TreeItem(oneLine(record.title));
  const icon =
    record.by === 'agent'
      ? 'robot'
      : record.kind === 'difference'
        ? 'diff'
        : record.imageFile
          ? 'file-media'
          : 'attach';
  const parts = record.items
    .slice(0, ITEMS_IN_TOOLTIP)
    .flatMap(({ uri, sha256: hash, part, changes }) => [
      '',
      uri,
      `Part: ${[part, ...changes].join(', ')}`,
      `SHA-256: ${hash}`,
    ]);
  const head = [
    record.title,
    `${record.serverName} · ${new Date(record.at).toLocaleString()} · ${formatBytes(record.bytes)}`,
  ];
  item.id = record.id;
  item.description = oneLine(summaryOf(record));
  item.tooltip = [...head, ...parts].map((line) => oneLine(line)).join('\n');
  item.iconPath = record.hasChanged
    ? new vscode.ThemeIcon('circle-filled', new vscode.ThemeColor('list.warningForeground'))
    : new vscode.ThemeIcon(icon);
  item.contextValue = `attachment ${record.kind}${record.hasChanged ? ' changed' : ''}`;
  item.accessibilityInformation = { label: `${oneLine(record.title)}, ${item.description}` };
  item.command = { command: 'mcpResources.openSnapshot', title: 'Open Snapshot', arguments: [record] };
  return item;
}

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

/** The Attachments view: what went to a model, and whether its source has changed since. */
export function registerAttachmentsView(
  services: Services,
  ledger: Ledger,
  attacher: Attacher,
  documents: Documents,
): vscode.Disposable {
  const { list } = ledger.log;
  const changed = new vscode.EventEmitter<undefined>();
  const refresh = (): void => {
    setContext('hasAttachments', list.items.length > 0);
    changed.fire(undefined);
  };
  refresh();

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

  return vscode.Disposable.from(
    list.onDidChange(refresh),
    vscode.window.createTreeView<Attachment>('mcpResources.attachments', {
      treeDataProvider: {
        onDidChangeTreeData: changed.event,
        getChildren: () => [...list.items],
        getTreeItem: treeItem,
      },
    }),
    registerCommands({
      async openSnapshot(argument) {
        const record = await recordOf(argument, 'Open Snapshot');
        if (record.imageFile && !isExpired(record)) {
          await vscode.commands.executeCommand(
            'vscode.open',
            vscode.Uri.file(ledger.snapshots.pathOf(record.imageFile)),
          );
        } else
          await documents.open({ fileName: record.file.slice(record.id.length + 1), text: await snapshotOf(record) });
      },
      async compareSnapshot(argument) {
        const record = await recordOf(argument, 'Compare with Source');
        const target = await targetOfStored(services, record.ref);
        const { server } = target;
        const content = await whileShowingProgress('Reading', (signal) => contentOf(target, signal, true));
        const attached = await versionThatWasAttached(record, [content, ...services.memory.before(content)]);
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
        await attacher.attach([await targetOfStored(services, record.ref)], { refresh: true, choosePart });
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
    }),
  );
}
