import * as vscode from 'vscode';
import type { Configuration } from '../servers/configuration';
import { asPortable, layoutOf, withServer } from '../config/add-to-file';
import { Fault } from '../base/fields';
import type { ConfigFile } from '../config/files';
import { type Addition, parseNewServer } from '../config/new-server';
import { withSecretsAsInputs } from '../config/secret-inputs';
import type { Answers } from '../config/starting/variables';
import type { ConfiguredServer } from '../base/configured-server';
import { plainLabel, plainMessage } from '../base/escape';
import { cancelled, Failure, messageOf } from '../base/failure';
import { changeFile } from '../base/change-file';
import { readSmallFile } from '../base/disk';
import { copilotSessionsAreDefault } from './older-editors';
import { openAtLine, saveOpenCopy } from './open-file';
import { choose, type StepOptions, typeText } from './quick-input';

const step = (number: number): StepOptions => ({ title: 'Add MCP Server', position: { step: number, of: 3 } });
const SWITCHED_OFF = 'The mcp.json files of VS Code are switched off. Switch one on in "mcpResources.sources".';

function obstacleOf(path: string, error: unknown): string {
  if (!(error instanceof Fault)) return `No server can be added to ${path}. ${messageOf(error)}`;
  const where = typeof error.at === 'number' ? `${path}, line ${error.at + 1}` : path;
  return `No server can be added to ${where}: ${error.message}. Correct that first.`;
}

/** Copilot sessions read these files themselves, and VS Code moves the entries of `mcp.json` to them. */
const isCopilots = ({ source }: ConfigFile): boolean => source === 'copilot' || source === 'portable';
const sectionOf = (file: ConfigFile): string => (isCopilots(file) ? 'mcpServers' : 'servers');

/** Before any question, so that nothing is typed in vain. */
async function usableFiles(files: readonly ConfigFile[]): Promise<{ usable: ConfigFile[]; obstacle?: string }> {
  const usable: ConfigFile[] = [];
  let obstacle: string | undefined;
  for (const file of files.filter((each) => !isCopilots(each) || copilotSessionsAreDefault())) {
    try {
      layoutOf((await readSmallFile(file.path)) ?? new Uint8Array(), sectionOf(file));
      usable.push(file);
    } catch (error) {
      obstacle ??= obstacleOf(file.path, error);
    }
  }
  if (usable.length > 0) return { usable, obstacle };
  throw new Failure('unavailable', obstacle ?? SWITCHED_OFF);
}

/** One file for the user and one for each folder: Copilot's where that can hold the entry, and else `mcp.json`. */
function filesFor(addition: Addition, files: readonly ConfigFile[]): ConfigFile[] {
  const able = files.filter((file) => !isCopilots(file) || asPortable(addition, file.scope));
  const hasBetter = (file: ConfigFile): boolean =>
    able.some((other) => isCopilots(other) && other.scope === file.scope && other.folder?.path === file.folder?.path);
  return able.filter((file) => isCopilots(file) || !hasBetter(file));
}

async function askServer(obstacle: string | undefined): Promise<Addition> {
  const typed = await typeText(
    {
      ...step(1),
      prompt: obstacle ?? 'The command that starts the server, its address, or the JSON from its README',
      placeholder: 'npx -y some-mcp-server, https://example.com/mcp, or { "mcpServers": … }',
    },
    (text) => {
      const addition = parseNewServer(text, process.platform);
      return typeof addition === 'string' ? addition : undefined;
    },
  );
  const addition = parseNewServer(typed, process.platform);
  if (typeof addition === 'string') throw cancelled();
  return addition;
}

async function askName(suggested: string, existing: readonly ConfiguredServer[]): Promise<string> {
  const holderOf = (name: string): ConfiguredServer | undefined => existing.find((other) => other.name === name);
  const clashOf = (name: string): string | undefined => {
    const holder = holderOf(name);
    return holder && `A server named "${name}" is already configured (${holder.source}). Choose another name.`;
  };
  let value = suggested;
  for (let number = 2; holderOf(value); number++) value = `${suggested}-${number}`;
  const name = await typeText({ ...step(2), prompt: clashOf(suggested) ?? 'A name for the server', value }, (text) =>
    text.trim() === '' ? 'Type a name.' : clashOf(text.trim()),
  );
  return name.trim();
}

function askFile(files: readonly ConfigFile[], obstacle: string | undefined): Promise<ConfigFile> {
  if (files.length === 0) throw new Failure('unavailable', obstacle ?? SWITCHED_OFF);
  const items = files.map((file) => ({
    value: file,
    label: plainLabel(file.label),
    description: file.scope === 'user' ? 'for you, in every workspace' : 'for everyone who opens this folder',
    detail: plainLabel(file.path),
  }));
  return choose(items, { ...step(3), prompt: obstacle, placeholder: 'Where to save the server' });
}

/** Resolves with the typed secrets, which are left out of the file. */
async function insert(file: ConfigFile, name: string, typed: Addition): Promise<Answers> {
  let answers: Answers = {};
  await changeFile(file.path, (bytes = new Uint8Array()) => {
    const secured = withSecretsAsInputs(typed, name, layoutOf(bytes).inputIds);
    answers = secured.answers;
    const portable = isCopilots(file) ? asPortable(secured.addition, file.scope) : undefined;
    return withServer(bytes, name, portable ? { ...typed, server: portable } : secured.addition, sectionOf(file));
  });
  return answers;
}

export async function addServer(configuration: Configuration): Promise<void> {
  const { usable, obstacle } = await usableFiles(configuration.writableFiles());
  const addition = await askServer(obstacle);
  const name = await askName(addition.suggestedName, await configuration.servers());
  const secured = withSecretsAsInputs(addition, name, []).addition;
  const file = await askFile(filesFor(secured, usable), obstacle);
  const { path } = file;
  await saveOpenCopy(path);
  const answers = await insert(file, name, addition).catch((error: unknown) => {
    throw new Failure('unavailable', obstacleOf(path, error));
  });
  await configuration.reread(path);
  const added = (await configuration.servers()).find((server) => server.name === name);
  await Promise.all([
    added && configuration.launcher.saveInputs(added, answers),
    openAtLine(added?.locations[0] ?? { file: path, line: 0 }),
  ]);
  if (!copilotSessionsAreDefault() || !JSON.stringify(secured.server).includes('${input:')) return;
  const note = `Copilot sessions cannot use ${name} themselves, because its secret is an input. You can browse and attach its resources, and Open to Agents lets those sessions search and read them.`;
  void vscode.window.showInformationMessage(plainMessage(note));
}
