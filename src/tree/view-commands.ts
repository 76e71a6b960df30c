import * as vscode from 'vscode';
import type { App } from '../app';
import type { SettingValue } from '../config/settings';
import { registerCommands } from '../editor/commands';
import { changeSetting, settings } from '../editor/platform/settings';
import { choose } from '../editor/quick-input';
import type { Features } from './features';

const WELCOME_URI = 'file:///welcome.md';
const ORDERS = { name: 'Name', priority: 'Priority', lastModified: 'Last modified', server: 'The server’s own order' };
const AUDIENCES = { all: 'Everything', user: 'What is for the user', assistant: 'What is for the assistant' };

async function chooseSetting<Name extends 'tree.sortBy' | 'tree.audience'>(
  name: Name,
  title: string,
  labels: Record<SettingValue<Name>, string>,
): Promise<void> {
  const rows = Object.entries<string>(labels).map(([value, label]) => ({
    label,
    value: value as SettingValue<Name>,
    description: value === settings.get(name) ? 'current' : undefined,
  }));
  await changeSetting(name, await choose(rows, { title }));
}

/** The commands of the view as a whole: its arrangement, the sample server and the manual. */
export function registerViewCommands(
  { configuration, registry }: Pick<App, 'configuration' | 'registry'>,
  { tree, previews }: Features,
  extensionUri: vscode.Uri,
): vscode.Disposable {
  return registerCommands({
    sort: () => chooseSetting('tree.sortBy', 'Sort By', ORDERS),
    filterByAudience: () => chooseSetting('tree.audience', 'Filter by Audience', AUDIENCES),
    async trySample() {
      await configuration.showSample(true);
      const server = await registry.byKey('sample');
      await server.lists.load({ interactive: true });
      await tree.expand(server);
      const welcome = { server, uri: WELCOME_URI, mayRunLookup: false };
      await previews.open(welcome);
      // The page is a guide, which must stay while the reader opens what it names.
      previews.keep(welcome);
    },
    removeSample: () => configuration.showSample(false),
    openManual: () =>
      vscode.commands.executeCommand('markdown.showPreview', vscode.Uri.joinPath(extensionUri, 'docs', 'README.md')),
  });
}
