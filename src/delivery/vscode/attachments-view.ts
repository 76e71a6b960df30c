import * as vscode from 'vscode';
import * as z from 'zod';
import type { App } from '../../app';
import { throttle } from '../../base/throttle';
import { oneLine, plainPrompt } from '../../base/escape';
import { counted, formatBytes, formatTokens } from '../../base/wording';
import { type Attachment, isExpired } from '../attachment-record';
import { changesInWords } from '../changes';
import type { AttachmentHistory } from '../history';
import { registerCommands, setContext } from '../../editor/commands';
import { flash } from '../../editor/progress';
import { confirm } from '../../editor/quick-input';
import type { TextViewer } from '../../editor/views';
import { icon, toTreeItem, tooltip } from '../../editor/tree-item';
import type { Attacher } from './attacher';
import { hasChatApi } from '../../editor/older-editors';

const ITEMS_IN_TOOLTIP = 5;
const REFRESH_REST_MS = 100;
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

function sourceMark({ items }: Attachment, source: 'changed' | 'deleted'): string | false {
  const count = new Set(items.filter((item) => item.source === source).map(({ ref }) => JSON.stringify(ref))).size;
  return count > 0 && `${items.length === 1 ? 'source' : counted(count, 'source')} ${source}`;
}

const hasChanged = ({ items }: Attachment): boolean => items.some(({ source }) => source !== 'same');

function summaryOf(record: Attachment, isUnsent: boolean): string {
  const time = new Date(record.at);
  const isToday = time.toDateString() === new Date().toDateString();
  const when = time.toLocaleString(vscode.env.language, {
    dateStyle: isToday ? undefined : 'medium',
    timeStyle: 'short',
  });
  const marks = [
    sourceMark(record, 'changed'),
    sourceMark(record, 'deleted'),
    isExpired(record) ? 'expired' : isUnsent && 'not read by chat yet',
    record.by === 'agent' && 'read by an agent',
    record.pastedInto && `pasted into ${record.pastedInto}`,
  ];
  return [...marks, record.serverName, when, formatTokens(record.tokens)].filter(Boolean).join(' · ');
}

function iconOf(record: Attachment): vscode.ThemeIcon {
  if (hasChanged(record)) return icon('circle-filled', 'list.warningForeground');
  if (record.by === 'agent') return icon('robot');
  if (record.pastedInto) return icon('terminal');
  if (record.group) return icon('layers');
  if (record.isDifference) return icon('diff');
  return icon(record.imageFiles.length === record.items.length ? 'file-media' : 'attach');
}

function tooltipOf({ title, serverName, at, bytes, items }: Attachment): string {
  const parts = items
    .toSorted((a, b) => Number(a.source === 'same') - Number(b.source === 'same'))
    .slice(0, ITEMS_IN_TOOLTIP)
    .map(({ uri, sha256, partName, conversions, changes, source }) =>
      tooltip(
        uri,
        source !== 'same' && `Source ${source}`,
        `Part: ${[partName, ...changesInWords(conversions, changes)].join(', ')}`,
        `SHA-256: ${sha256}`,
      ),
    );
  const more = items.length > parts.length ? [`and ${counted(items.length - parts.length, 'more item')}`] : [];
  const heading = tooltip(title, `${serverName} · ${new Date(at).toLocaleString()} · ${formatBytes(bytes)}`);
  return [heading, ...parts, ...more].join('\n\n');
}

function treeItem(record: Attachment, isUnsent: boolean): vscode.TreeItem {
  return toTreeItem({
    id: record.id,
    label: oneLine(record.title),
    description: oneLine(summaryOf(record, isUnsent)),
    tooltip: tooltipOf(record),
    iconPath: iconOf(record),
    contextValue: `attachment ${record.isDifference ? 'difference' : 'resource'}${hasChanged(record) ? ' changed' : ''}`,
    command: { command: 'mcpResources.open', title: 'Open Snapshot', arguments: [{ id: record.id }] },
  });
}

/** The Attachments view: what went to a model, and whether its sources have changed since. */
export function registerAttachmentsView({ history }: Pick<App, 'history'>, attacher: Attacher): vscode.Disposable {
  const { list } = history;
  const changed = new vscode.EventEmitter<undefined>();
  const view = vscode.window.createTreeView<Attachment>('mcpResources.attachments', {
    canSelectMany: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: () => [...list.items],
      getTreeItem: (record) => treeItem(record, record.isUnsent && attacher.local !== undefined),
    },
  });
  const refresh = throttle(REFRESH_REST_MS, async () => {
    setContext('hasAttachments', list.items.length > 0);
    changed.fire(undefined);
    const unsent = view.visible ? await attacher.local?.describeUnsent() : undefined;
    view.message = unsent && plainPrompt(unsent);
  });
  const commands = registerCommands({
    async copyHash(argument) {
      const record = attachmentIn(history, argument);
      if (!record) return;
      await vscode.env.clipboard.writeText(record.items.map((item) => item.sha256).join('\n'));
      flash('SHA-256 copied');
    },
    async clearAttachments() {
      const detail = 'Their snapshots are erased. A chip that is still in a prompt will say that it has expired.';
      await confirm('Clear all attachments?', detail, 'Clear');
      await history.clear();
    },
  });
  return vscode.Disposable.from(
    view,
    commands,
    list.onDidChange(refresh),
    view.onDidChangeVisibility(refresh),
    ...(hasChatApi() ? [vscode.lm.onDidChangeChatModels(refresh)] : []),
  );
}
