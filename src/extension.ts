import type * as vscode from 'vscode';
import type { ResourceBrowserApi } from '../api';
import { Watched } from './core/reading/watched';
import type { Registry } from './core/servers/registry';
import { createApi } from './host/api';
import { registerAgentTools } from './host/chat/agent-tools';
import { Attacher } from './host/chat/attacher';
import { registerAttachmentCommands } from './host/chat/attachment-commands';
import { registerAttachmentsView } from './host/chat/attachments-view';
import { Ledger } from './host/chat/ledger';
import { registerCommands } from './host/commands/register';
import { Documents } from './host/editor/documents';
import { registerPreviewActions } from './host/preview/actions';
import { Previews } from './host/preview/previews';
import { createResourceActions } from './host/commands/resource-actions';
import { registerResourceCommands } from './host/commands/resource-commands';
import { registerContentSearch } from './host/search/contents';
import { registerServerCommands } from './host/commands/server-commands';
import { createServices } from './host/services';
import { registerArrangementCommands } from './host/tree/arrangement-commands';
import { ResourceTree } from './host/tree/tree';

let registry: Registry | undefined;

export function activate(context: vscode.ExtensionContext): ResourceBrowserApi {
  const services = createServices(context);
  registry = services.registry;
  const watched = new Watched(registry, services.memory);
  const tree = new ResourceTree(services, watched);
  const previews = new Previews(services);
  const documents = new Documents(registry);
  const ledger = new Ledger(services);
  const attacher = new Attacher(services, ledger);
  const actions = createResourceActions(services, previews, attacher, documents);
  context.subscriptions.push(
    watched,
    tree,
    previews,
    documents,
    ledger,
    registerArrangementCommands(),
    registerServerCommands(services, tree),
    registerResourceCommands(services, { previews, tree, actions, watched }),
    registerPreviewActions(services, previews, actions),
    registerContentSearch(services, previews, actions),
    registerAttachmentsView(ledger.log),
    registerAttachmentCommands(services, ledger, attacher, documents),
    registerAgentTools(services, ledger),
    registerCommands({ attachDifference: () => attacher.attachDifference(documents.compared()) }),
  );
  return createApi(services);
}

/** The editor waits for this, but not for a subscription: so it is here that the servers end. */
export async function deactivate(): Promise<void> {
  await registry?.dispose();
}
