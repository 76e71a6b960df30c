import * as vscode from 'vscode';
import * as z from 'zod';
import type { Disposable } from '../base/emitter';
import { plainMessage } from '../base/escape';
import { invites } from '../servers/access';
import type { Registry } from '../servers/registry';
import type { Server } from '../servers/server';
import { signIn } from '../editor/sign-in';
import { setUser } from '../sets/vscode/set-user';
import { parseArgument, registerCommands, setContext } from '../editor/commands';
import { flash } from '../editor/progress';
import { openAtLine } from '../editor/open-file';
import { addServer } from '../editor/add-server';
import { saveFile } from '../editor/export';
import { pickServer } from '../editor/pick-server';
import type { App } from '../app';
import { changeSetting, settings } from '../editor/platform/settings';
import { isTreeRow } from './tree-row';
import type { Features } from './features';

const serverArgument = z.object({ server: z.string() });
const canStart = ({ session }: Server): boolean => !session.server.unusable;
const hasInputs = ({ session }: Server): boolean => Boolean(session.server.inputIds?.length);
const isInFile = ({ session }: Server): boolean => session.server.locations.length > 0;
const isStarted = ({ session }: Server): boolean => session.state !== 'stopped';
const isInvited = ({ session }: Server): boolean =>
  settings.get('agent.servers').some((entry) => invites(entry, session.server));

/** Some commands are in the palette only while a server runs. */
function followStartedServers(registry: Registry): Disposable {
  const started = new Set<Server>();
  return registry.onDidChange((server) => {
    if (server === registry.workspace) return;
    const hadAny = started.size > 0;
    if (server && isStarted(server)) started.add(server);
    else if (server) started.delete(server);
    if (hadAny !== started.size > 0) setContext('hasStartedServer', !hadAny);
  });
}

export function registerServerCommands(
  app: Pick<App, 'rememberedLists' | 'registry' | 'configuration' | 'sets' | 'setReader' | 'trace'>,
  { tree, logs, authorViews, otherAgents }: Features,
): vscode.Disposable {
  const { registry, configuration, trace } = app;

  const serverOf = async (argument: unknown, title: string, applies: (server: Server) => boolean): Promise<Server> =>
    isTreeRow(argument) && 'server' in argument
      ? argument.server
      : pickServer((await registry.allWithBrokenFiles()).filter(applies), title);
  const sourceOf: typeof serverOf = async (argument, title, applies) =>
    isTreeRow(argument)
      ? serverOf(argument, title, applies)
      : pickServer((await registry.sources()).filter(applies), title);
  const namedServer = (argument: unknown, title: string, applies: (server: Server) => boolean): Promise<Server> =>
    argument === undefined || isTreeRow(argument)
      ? serverOf(argument, title, applies)
      : registry.find(parseArgument(serverArgument, argument, '{ "server": "…" }').server);
  /** A failure that is on a visible row needs no notification as well. */
  const onRow = async (work: Promise<unknown>): Promise<void> => {
    await work.catch((error: unknown) => {
      if (!tree.view.visible) throw error;
    });
  };
  const list = ({ lists }: Server, refresh = false): Promise<void> => onRow(lists.load({ interactive: true, refresh }));
  const connect = async (server: Server, shouldExpand: boolean): Promise<void> => {
    const listed = list(server);
    if (shouldExpand && tree.view.visible) void tree.expand(server);
    await listed;
  };

  const commands = registerCommands({
    async connect(argument) {
      const server = await namedServer(argument, 'Connect', (each) => canStart(each) && !each.session.connection);
      await connect(server, argument === undefined || isTreeRow(argument));
    },
    disconnect: async (argument) => (await namedServer(argument, 'Disconnect', isStarted)).session.disconnect(),
    async refresh(row) {
      if (isTreeRow(row) && row.type === 'set') return app.setReader.check(row.set, setUser('Read'));
      const servers =
        isTreeRow(row) && 'server' in row
          ? [row.server]
          : (await registry.sources()).filter(({ lists }) => lists.catalog.isLoaded);
      await Promise.all(servers.map((server) => list(server, true)));
    },
    async restart(row) {
      const { session, lists } = await serverOf(row, 'Restart Server', canStart);
      await onRow(session.restart().then(() => lists.load({ interactive: true, refresh: true })));
    },
    async signIn(row) {
      const server = await serverOf(row, 'Sign In', canStart);
      await signIn(server);
      await list(server);
      if (tree.view.visible) await tree.expand(server);
    },
    async signOut(row) {
      const obstacle = await (await serverOf(row, 'Sign Out', canStart)).session.signOut();
      const warning = `You are signed out, but the token was not revoked, and stays valid until it expires. ${obstacle}`;
      if (obstacle) void vscode.window.showWarningMessage(plainMessage(warning));
    },
    showLog: async (row) => logs.of((await serverOf(row, 'Show Log', canStart)).session.server).show(),
    checkServer: async (argument) => authorViews.check(await namedServer(argument, 'Check Server', canStart)),
    showMessages: async (argument) => authorViews.showMessages(await namedServer(argument, 'Show Messages', canStart)),
    serverDetails: async (argument) => authorViews.showDetails(await namedServer(argument, 'Server Details', canStart)),
    async openConfiguration(row) {
      const { session } = await serverOf(row, 'Open Configuration', isInFile);
      const [location] = session.server.locations;
      if (location) await openAtLine(location);
    },
    async resetInputs(row) {
      const server = await serverOf(row, 'Reset Inputs', (each) => canStart(each) && hasInputs(each));
      const hadFailed = server.failure !== undefined;
      await configuration.launcher.resetInputs(server.session.server);
      await app.rememberedLists.forget(server);
      if (hadFailed) await connect(server, true);
      else flash('Inputs will be asked for again');
    },
    async forgetLists() {
      await app.rememberedLists.forgetAll();
      flash('Remembered lists forgotten');
    },
    async forgetApprovals() {
      await configuration.launcher.forgetApprovals();
      await app.sets.forgetApprovals();
      await registry.forgetToolApprovals();
      flash('Approvals forgotten');
    },
    addServer: () => addServer(configuration),
    async allowAgents(row) {
      const { server } = (await sourceOf(row, 'Open to Agents', (each) => canStart(each) && !isInvited(each))).session;
      const others = settings
        .get('agent.servers')
        .filter((entry) => !entry.startsWith(`${server.key}#`) || server.scope === 'workspace');
      await changeSetting('agent.servers', [...new Set([...others, server.id])]);
    },
    async disallowAgents(row) {
      const { server } = (await sourceOf(row, 'Close to Agents', isInvited)).session;
      const others = settings.get('agent.servers').filter((entry) => !invites(entry, server));
      await changeSetting('agent.servers', others);
    },
    async useWithAgents(row) {
      if (isTreeRow(row) && row.type === 'set') await otherAgents.offerSet(row.set);
      else await otherAgents.offerServer(await sourceOf(row, 'Use with Other Agents', canStart));
    },
    showTrace: () => logs.trace.show(),
    exportTrace: () => saveFile('mcp-trace.jsonl', trace.toJsonLines()),
  });
  return vscode.Disposable.from(commands, followStartedServers(registry));
}
