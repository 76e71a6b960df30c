import { homedir } from 'node:os';
import { posix } from 'node:path';
import * as vscode from 'vscode';
import { sentBody } from '../content/digest';
import { type ContentItem, failedVerification } from '../content/item';
import { itemLabel, nameOnDisk, ownNameOf, proposedNameOf, savedFolders } from '../content/naming';
import { textFormOf } from '../content/text-form';
import type { ValidatedContent } from '../content/validated-content';
import { plainLabel, plainMessage } from '../base/escape';
import { Failure, isFailure, messageOf } from '../base/failure';
import type { RunJob } from '../base/jobs';
import type { ResourceEntry } from '../base/resource';
import { rootOf } from '../base/skill';
import { counted, formatBytes, someOf } from '../base/wording';
import { batchConnector } from '../servers/server';
import { flash, whileShowingProgress } from './progress';
import { withContent } from './related';
import { choose } from './quick-input';
import { contentOf, type Target, titleOfTarget } from '../servers/target';

const ALL_ITEMS = -1;

async function chooseItem(target: Target, { items, ref }: ValidatedContent, offersAll = false): Promise<number> {
  if (target.item !== undefined || items.length < 2) return target.item ?? 0;
  const rows = items.map(({ uri, mimeType, size }, value) => ({
    label: plainLabel(itemLabel(uri, ref.uri, value)),
    description: plainLabel(`${mimeType} · ${formatBytes(size)}`),
    value,
  }));
  const all = { label: `All ${counted(items.length, 'item')}`, description: 'into a folder', value: ALL_ITEMS };
  return choose(offersAll ? [all, ...rows] : rows, { title: 'Which item?' });
}

/** The item that an action on a single item is about. */
async function itemOf(target: Target): Promise<{ content: ValidatedContent; item: ContentItem; index: number }> {
  const { content } = await withContent(target);
  const index = await chooseItem(target, content);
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

export async function copyContent(target: Target, runJob: RunJob): Promise<void> {
  const { item } = await itemOf(target);
  const form = await whileShowingProgress('Reading', (signal) => textFormOf(item, runJob, signal));
  if (!form) {
    const message = `${titleOfTarget(target)} is ${item.mimeType}, not text. Use Save As instead.`;
    throw new Failure('invalid-encoding', message);
  }
  await vscode.env.clipboard.writeText(form.text);
  flash('Content copied');
}

const usualFolder = (): vscode.Uri => vscode.workspace.workspaceFolders?.[0]?.uri ?? vscode.Uri.file(homedir());

/** Asks where, and writes. */
export async function saveFile(fileName: string, body: string | Uint8Array): Promise<void> {
  const uri = await vscode.window.showSaveDialog({ defaultUri: vscode.Uri.joinPath(usualFolder(), fileName) });
  if (!uri) return;
  await vscode.workspace.fs.writeFile(uri, Buffer.from(body));
  flash('Saved');
}

/** An entry names the whole resource, and so no single one of several items. */
function entryOf({ items, origin }: ValidatedContent): ResourceEntry | undefined {
  return items.length === 1 ? origin.entry : undefined;
}

/** `notes (2).md` where `notes.md` is taken. */
async function freePath(folder: vscode.Uri, name: string): Promise<vscode.Uri> {
  for (let number = 1; ; number++) {
    const uri = vscode.Uri.joinPath(folder, number === 1 ? name : name.replace(/(?<=.)(\.[^.]*)?$/, ` (${number})$1`));
    // Where it fails for another reason than absence, so does the write, which is reported.
    const [found] = await Promise.allSettled([vscode.workspace.fs.stat(uri)]);
    if (found.status === 'rejected') return uri;
  }
}

/** Keeps their folders, replaces no file, and goes on past a resource that fails. */
async function saveAll(targets: readonly Target[]): Promise<void> {
  const [root] =
    (await vscode.window.showOpenDialog({
      title: `Save ${counted(targets.length, 'Resource')} in Folder`,
      openLabel: 'Save Here',
      defaultUri: usualFolder(),
      canSelectFiles: false,
      canSelectFolders: true,
    })) ?? [];
  if (!root) return;
  // A skill keeps its own folder, which must bear its name.
  const skills = targets.flatMap(({ server, uri }) => server.lists.catalog.skills.find(uri) ?? []);
  const foldersOf = savedFolders([...targets.map(({ uri }) => uri), ...skills.map(rootOf)]);
  const connect = batchConnector();
  const failures: string[] = [];
  const renamed = new Set<string>();
  let saved = 0;
  const save = async (target: Target, signal: AbortSignal): Promise<void> => {
    if (!target.content) await connect(target.server, { interactive: true, signal });
    const content = await contentOf(target, signal);
    // An agent would load it from the saved folder.
    const mismatch = content.items.map(failedVerification).find(Boolean);
    if (mismatch) throw new Failure('denied', mismatch.message);
    for (const item of content.items) {
      if (item.kind === 'invalid' || (item.mimeType === 'inode/directory' && item.size === 0)) continue;
      const folders = foldersOf(item.uri);
      const name = ownNameOf(item, entryOf(content));
      const file = await freePath(vscode.Uri.joinPath(root, ...folders.map(nameOnDisk)), nameOnDisk(name));
      await vscode.workspace.fs.writeFile(file, Buffer.from(sentBody(item)));
      saved++;
      for (const folder of folders)
        if (nameOnDisk(folder) !== folder) renamed.add(`${folder}/ as ${nameOnDisk(folder)}/`);
      if (posix.basename(file.path) !== name) renamed.add(`${name} as ${posix.basename(file.path)}`);
    }
    const [fault] = (content.items.find(({ kind }) => kind === 'invalid') ?? content).findings;
    if (fault) throw new Failure('invalid-encoding', fault.message);
  };
  await whileShowingProgress('Saving', async (signal) => {
    for (const target of targets) {
      signal.throwIfAborted();
      await save(target, signal).catch((error: unknown) => {
        if (isFailure(error, 'cancelled')) throw error;
        failures.push(`${titleOfTarget(target)} (${messageOf(error)})`);
      });
    }
  });
  const done = `Saved ${counted(saved, 'file')}`;
  const remarks = [
    failures.length > 0 ? ` Not saved: ${someOf(failures)}.` : '',
    renamed.size > 0 ? ` These names were unsafe or taken: ${someOf([...renamed], 10)}.` : '',
  ].join('');
  if (remarks) void vscode.window.showWarningMessage(plainMessage(`${done}.${remarks}`));
  else flash(done);
}

/** Saves the bytes that the server sent. */
export async function saveAs(targets: readonly Target[]): Promise<void> {
  const [target] = targets;
  if (!target || targets.length > 1) return saveAll(targets);
  const { content } = await withContent(target);
  const index = await chooseItem(target, content, true);
  if (index === ALL_ITEMS) return saveAll([{ ...target, content }]);
  const { item } = await itemOf({ ...target, content, item: index });
  await saveFile(proposedNameOf(item, entryOf(content)), sentBody(item));
}
