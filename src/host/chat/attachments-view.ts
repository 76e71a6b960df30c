import * as vscode from 'vscode';
import { oneLine } from '../../core/model/escape';
import { formatBytes, formatTokens } from '../../core/model/wording';
import { type Attachment, type AttachmentLog, isExpired } from '../../core/storage/attachment-log';
import { setContext } from '../commands/register';
import { icon, toTreeItem, tooltip } from '../ui/tree-item';

const ITEMS_IN_TOOLTIP = 5;

export function summaryOf(record: Attachment): string {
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

function iconOf({ hasChanged, by, kind, imageFile }: Attachment): vscode.ThemeIcon {
  if (hasChanged) return icon('circle-filled', 'list.warningForeground');
  if (by === 'agent') return icon('robot');
  if (kind === 'difference') return icon('diff');
  return icon(imageFile ? 'file-media' : 'attach');
}

function tooltipOf({ title, serverName, at, bytes, items }: Attachment): string {
  const parts = items
    .slice(0, ITEMS_IN_TOOLTIP)
    .map(({ uri, sha256, part, changes }) =>
      tooltip(uri, `Part: ${[part, ...changes].join(', ')}`, `SHA-256: ${sha256}`),
    );
  return [tooltip(title, `${serverName} · ${new Date(at).toLocaleString()} · ${formatBytes(bytes)}`), ...parts].join(
    '\n\n',
  );
}

function treeItem(record: Attachment): vscode.TreeItem {
  return toTreeItem({
    id: record.id,
    label: oneLine(record.title),
    description: oneLine(summaryOf(record)),
    tooltip: tooltipOf(record),
    iconPath: iconOf(record),
    contextValue: `attachment ${record.kind}${record.hasChanged ? ' changed' : ''}`,
    command: { command: 'mcpResources.openSnapshot', title: 'Open Snapshot', arguments: [record] },
  });
}

/** The Attachments view: what went to a model, and whether its source has changed since. */
export function registerAttachmentsView({ list }: AttachmentLog): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  const refresh = (): void => {
    setContext('hasAttachments', list.items.length > 0);
    changed.fire(undefined);
  };
  refresh();
  const treeDataProvider = {
    onDidChangeTreeData: changed.event,
    getChildren: () => [...list.items],
    getTreeItem: treeItem,
  };
  return vscode.Disposable.from(
    list.onDidChange(refresh),
    vscode.window.createTreeView<Attachment>('mcpResources.attachments', { treeDataProvider }),
  );
}
