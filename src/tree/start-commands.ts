import * as vscode from 'vscode';
import type { App } from '../app';
import type { Previews } from '../preview/vscode/previews';
import type { ResourceTree } from './tree';
import { registerCommands } from '../editor/commands';

const WELCOME_URI = 'file:///welcome.md';

interface Features {
  readonly tree: ResourceTree;
  readonly previews: Previews;
  readonly extensionUri: vscode.Uri;
}

/** For a newcomer: the sample server and the manual. */
export function registerStartCommands(
  { configuration, registry }: Pick<App, 'configuration' | 'registry'>,
  { tree, previews, extensionUri }: Features,
): vscode.Disposable {
  return registerCommands({
    async trySample() {
      await configuration.showSample(true);
      const server = await registry.byKey('sample');
      await server.lists.load({ interactive: true });
      await tree.expand(server, false);
      const welcome = { server, uri: WELCOME_URI, mayRunLookup: false };
      await previews.open(welcome);
      // The page is a guide, which must stay while the reader opens what it names.
      previews.keep(welcome);
    },
    removeSample: () => configuration.showSample(false),
    async openManual() {
      await vscode.commands.executeCommand(
        'markdown.showPreview',
        vscode.Uri.joinPath(extensionUri, 'docs', 'README.md'),
      );
    },
  });
}
