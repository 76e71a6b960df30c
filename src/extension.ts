import type * as vscode from 'vscode';
import type { ResourceBrowserApi } from '../api';
import { createApi } from './public-api';
import { AuthorViews } from './authors/vscode/author-views';
import { registerEditLoop } from './authors/vscode/edit-loop';
import { registerAgentTools } from './agents/vscode/agent-tools';
import { Attacher } from './delivery/vscode/attacher';
import { registerAttachmentCommands } from './delivery/vscode/attachment-commands';
import { registerAttachmentsView } from './delivery/vscode/attachments-view';
import { Comparer } from './compare/vscode/compare';
import { TextPreviews } from './preview/vscode/text-previews';
import { registerCommands } from './editor/commands';
import { Documents } from './compare/vscode/documents';
import { registerPreviewActions } from './preview/vscode/actions';
import { Previews } from './preview/vscode/previews';
import { createResourceActions } from './tree/resource-actions';
import { registerResourceCommands } from './tree/resource-commands';
import { registerContentSearch } from './search/vscode/contents';
import { registerStartCommands } from './tree/start-commands';
import { registerServerCommands } from './tree/server-commands';
import { type App, createApp } from './app';
import { editorPlatform } from './editor/platform/editor-platform';
import { Logs } from './editor/platform/logs';
import { registerArrangementCommands } from './tree/arrangement-commands';
import { registerSetCommands } from './tree/set-commands';
import { SetEditor } from './sets/vscode/set-editor';
import { registerSetProblems } from './sets/vscode/set-problems';
import { registerFindPassages } from './search/vscode/find-passages';
import { registerParticipant } from './agents/vscode/participant';
import { AgentTerminals } from './delivery/vscode/agent-terminals';
import { ResourceTree } from './tree/tree';

let running: App | undefined;

export function activate(context: vscode.ExtensionContext): ResourceBrowserApi {
  const logs = new Logs();
  const app = createApp(editorPlatform(context, logs));
  running = app;
  const tree = new ResourceTree(app);
  const previews = new Previews(app, context.extensionUri);
  const textPreviews = new TextPreviews(context.extensionUri, app.runJob);
  const documents = new Documents(app, previews);
  const terminals = new AgentTerminals(logs.error);
  const attacher = new Attacher(app, terminals);
  const setEditor = new SetEditor(app);
  const comparer = new Comparer(app, documents, textPreviews);
  const authorViews = new AuthorViews(app, textPreviews, previews, logs);
  const actions = createResourceActions(app, { previews, attacher, documents, comparer, setEditor });
  context.subscriptions.push(
    logs,
    tree,
    previews,
    documents,
    textPreviews,
    terminals,
    attacher,
    registerStartCommands(app, { tree, previews, extensionUri: context.extensionUri }),
    registerArrangementCommands(),
    registerServerCommands(app, tree, logs, authorViews),
    registerEditLoop(app),
    registerResourceCommands(app, { previews, tree, actions }),
    registerPreviewActions(app, previews, actions, logs, authorViews),
    registerContentSearch(app, previews, actions),
    registerFindPassages(app, previews, actions),
    registerParticipant(app, previews),
    registerAttachmentsView(app),
    registerAttachmentCommands(app, { attacher, comparer, textPreviews }),
    registerSetCommands(app, { attacher, comparer, previews, setEditor }),
    registerSetProblems(app),
    registerAgentTools(app),
    registerCommands({
      attachDifference: () => attacher.attach(app.comparisons.asDifference(documents.activeComparison())),
    }),
  );
  return createApi(app);
}

/** The editor waits for this, but not for a subscription: so it is here that the servers end. */
export async function deactivate(): Promise<void> {
  await running?.dispose();
}
