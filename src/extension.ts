import type * as vscode from 'vscode';
import type { ResourceBrowserApi } from '../api';
import { createApi } from './app/public-api';
import { AuthorViews } from './host/authors/author-views';
import { registerEditLoop } from './host/authors/edit-loop';
import { registerAgentTools } from './host/chat/agent-tools';
import { Attacher } from './host/chat/attacher';
import { registerAttachmentCommands } from './host/chat/attachment-commands';
import { registerAttachmentsView } from './host/chat/attachments-view';
import { Comparer } from './host/editor/compare';
import { TextPreviews } from './host/preview/text-previews';
import { registerCommands } from './host/commands/register';
import { Documents } from './host/editor/documents';
import { registerPreviewActions } from './host/preview/actions';
import { Previews } from './host/preview/previews';
import { createResourceActions } from './host/commands/resource-actions';
import { registerResourceCommands } from './host/commands/resource-commands';
import { registerContentSearch } from './host/search/contents';
import { registerStartCommands } from './host/commands/start-commands';
import { registerServerCommands } from './host/commands/server-commands';
import { type App, createApp } from './app/app';
import { editorPlatform } from './host/platform/editor-platform';
import { Logs } from './host/platform/logs';
import { registerArrangementCommands } from './host/tree/arrangement-commands';
import { registerSetCommands } from './host/sets/set-commands';
import { SetEditor } from './host/sets/set-editor';
import { registerSetProblems } from './host/sets/set-problems';
import { registerFindPassages } from './host/passages/find-passages';
import { registerParticipant } from './host/passages/participant';
import { AgentTerminals } from './host/terminal/agent-terminals';
import { ResourceTree } from './host/tree/tree';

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
