import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { Fault } from '../../core/config/fields';
import type { ConfigFile } from '../../core/config/files';
import { parseNewServer, suggestName, withServer, type NewServer } from '../../core/config/new-server';
import { plainLabel } from '../../core/model/escape';
import { Failure, messageOf } from '../../core/model/failure';
import type { ConfiguredServer } from '../../core/model/configured-server';
import { readSmallFile } from '../../node/disk';

const step = (number: number): vscode.QuickPickOptions => ({
  title: `Add MCP Server (${number}/3)`,
  ignoreFocusOut: true,
});

async function askServer(): Promise<NewServer | undefined> {
  const typed = await vscode.window.showInputBox({
    ...step(1),
    prompt: 'The command that starts the server, or its address',
    placeHolder: 'npx -y some-mcp-server, or https://example.com/mcp',
    validateInput: (text) => {
      const server = parseNewServer(text, process.platform);
      return typeof server === 'string' ? server : undefined;
    },
  });
  const server = parseNewServer(typed ?? '', process.platform);
  return typeof server === 'string' ? undefined : server;
}

async function askName(server: NewServer, filesFor: (name: string) => ConfigFile[]): Promise<string | undefined> {
  const name = await vscode.window.showInputBox({
    ...step(2),
    prompt: 'A name for the server',
    value: suggestName(server),
    validateInput: (text) => {
      if (!text.trim()) return 'Type a name.';
      return filesFor(text.trim()).length > 0 ? undefined : 'Another server has this name. Choose a different one.';
    },
  });
  return name?.trim();
}

async function askFile(files: readonly ConfigFile[]): Promise<string | undefined> {
  const items = files.map(({ label, scope, path }) => ({
    path,
    label: plainLabel(label),
    description: scope === 'user' ? 'for you, in every workspace' : 'for everyone who opens this folder',
    detail: plainLabel(path),
  }));
  return (await vscode.window.showQuickPick(items, { ...step(3), placeHolder: 'Where to save the server' }))?.path;
}

async function insert(path: string, name: string, server: NewServer): Promise<void> {
  const unsaved = vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.fsPath === path);
  if (unsaved && !(await unsaved.save())) throw new Fault('it has changes that cannot be saved');
  const changed = withServer((await readSmallFile(path)) ?? new Uint8Array(), name, server);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, changed);
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(path));
}

/** Resolves with the path of the file that was changed, or with nothing if the user cancelled. */
export async function addServer(
  files: readonly ConfigFile[],
  existing: readonly ConfiguredServer[],
): Promise<string | undefined> {
  if (files.length === 0) {
    throw new Failure(
      'denied',
      'The mcp.json files of VS Code are switched off. Switch one on in "mcpResources.sources".',
    );
  }
  const filesFor = (name: string): ConfigFile[] => {
    const holders = existing.filter((other) => other.name === name).flatMap(({ locations }) => locations);
    return files.filter(({ path }) => !holders.some(({ file }) => file === path));
  };
  const server = await askServer();
  const name = server && (await askName(server, filesFor));
  const path = name && (await askFile(filesFor(name)));
  if (!server || !name || !path) return undefined;
  try {
    await insert(path, name, server);
    return path;
  } catch (error) {
    if (!(error instanceof Fault)) throw new Failure('unavailable', `Cannot add to ${path}. ${messageOf(error)}`);
    const where = typeof error.at === 'number' ? `${path}, line ${error.at + 1}` : path;
    throw new Failure(
      'unavailable',
      `The server was not added to ${where}: ${error.message}. Correct that and add it again.`,
    );
  }
}
