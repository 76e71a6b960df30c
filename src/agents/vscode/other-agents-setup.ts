import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { App } from '../../app';
import { oneLine } from '../../base/escape';
import { Failure } from '../../base/failure';
import { flash } from '../../editor/progress';
import { choose } from '../../editor/quick-input';
import { isBlocked, keptFromModels } from '../../servers/access';
import type { Server } from '../../servers/server';
import type { ContextSet } from '../../sets/set-library';
import { describeItems } from '../../sets/vscode/set-user';
import {
  type Client,
  CLIENTS,
  describeSetup,
  type Installation,
  launcherOf,
  type Served,
  setupFor,
  variableOfInput,
  variablesFor,
  writeLauncher,
} from '../other-agents';

const RULES =
  'Secrets are redacted, and what is meant for you alone is withheld. An agent that has a shell can still start the servers itself.';

/** What the program lacks outside the editor. */
function caveatOf({ name, session }: Server): string[] {
  if (session.isSignedIn)
    return [`${name} needs your sign-in, which stays in the editor. Give it a token in its configuration.`];
  const { inputIds = [] } = session.server;
  return inputIds.length > 0
    ? [`The inputs of ${name} stay in the editor. Set ${inputIds.map(variableOfInput).join(' and ')} in their place.`]
    : [];
}

/** Use with Other Agents: gives the line that sets an agent up, and changes no file of that agent. */
export class OtherAgents {
  readonly #installation: Installation;

  constructor(
    private readonly app: Pick<App, 'registry' | 'settings' | 'log'>,
    context: vscode.ExtensionContext,
    editorFolder: string,
  ) {
    this.#installation = {
      program: join(context.extensionPath, 'dist/cli.js'),
      runtime: process.execPath,
      editorFolder,
      storage: context.globalStorageUri.fsPath,
      platform: process.platform,
    };
    // After an update, it must lead to the new version.
    if (existsSync(launcherOf(this.#installation))) writeLauncher(this.#installation).catch(app.log.error);
  }

  async offerServer(server: Server): Promise<void> {
    const { name, key, session } = server;
    const { summary, scope, locations } = session.server;
    if (isBlocked(session.server, this.app.settings.blockedServers)) throw keptFromModels(name);
    const hasNamesake = (await this.app.registry.all()).some((other) => other !== server && other.name === name);
    const holder =
      scope === 'workspace' && locations[0]
        ? vscode.workspace.getWorkspaceFolder(vscode.Uri.file(locations[0].file))
        : undefined;
    const workspace = (holder ?? vscode.workspace.workspaceFolders?.[0])?.uri.fsPath;
    const reach =
      server === this.app.registry.workspace
        ? `It will be able to search and read the files in ${oneLine(workspace ?? '')} that are neither excluded nor ignored by git.`
        : `It will be able to start ${oneLine(name)} (${oneLine(summary)}), and to search and read all of its resources. It cannot run lookups.`;
    await this.#offer({ kind: 'server', name, reference: hasNamesake ? key : name, workspace }, [server], reach);
  }

  async offerSet(set: ContextSet): Promise<void> {
    const { name, folder } = set;
    const servers = [...set.servers.values()].flatMap((server) => server ?? []);
    const reach = `It will be able to search and read the items that the set has when the agent starts. They are now:\n\n${describeItems(set)}`;
    await this.#offer({ kind: 'set', name, reference: name, workspace: folder?.path }, servers, reach);
  }

  async #offer(served: Omit<Served, 'variables'>, servers: readonly Server[], reach: string): Promise<void> {
    if (servers.some(({ session }) => session.server.scope === 'sample')) {
      throw new Failure('unavailable', 'The sample server runs only in the editor. Choose a server of your own.');
    }
    // The line starts the folder's servers without a question.
    const workspace = vscode.workspace.isTrusted ? served.workspace : undefined;
    const configured = servers.map(({ session }) => session.server);
    const trusted = { ...served, workspace, variables: variablesFor(configured, process.env) };
    const options = CLIENTS.map((value) => ({ label: value, value }));
    const client = await choose<Client>(options, { title: `Use ${served.name} with Other Agents` });
    const isLine = client !== 'Any other client';
    const setup = setupFor(client, trusted, this.#installation);
    const shell = process.platform === 'win32' ? 'PowerShell' : 'a terminal';
    const message = isLine
      ? `Run this in ${shell} to set up ${client}.`
      : 'Add this to the client’s file of MCP servers.';
    const caveats = servers.flatMap((server) => caveatOf(server)).map((text) => oneLine(text, Infinity));
    const detail = [setup, describeSetup(client, trusted), reach, ...caveats, RULES].join('\n\n');
    // Before the dialog, from which the line can be copied by hand too.
    await writeLauncher(this.#installation);
    if (!(await vscode.window.showInformationMessage(message, { modal: true, detail }, 'Copy'))) return;
    await vscode.env.clipboard.writeText(setup);
    flash(isLine ? 'Line copied' : 'JSON copied');
  }
}
