import type * as vscode from 'vscode';
import type { ResourceBrowserApi } from '../api';
import { createApi } from './public-api';
import { AuthorViews } from './authors/vscode/author-views';
import { registerEditLoop } from './authors/vscode/edit-loop';
import { registerAgentTools } from './agents/vscode/agent-tools';
import { OtherAgents } from './agents/vscode/other-agents-setup';
import { Attacher } from './delivery/vscode/attacher';
import { registerAttachmentsView } from './delivery/vscode/attachments-view';
import { Comparer } from './compare/vscode/compare';
import { TextPreviews } from './preview/vscode/text-previews';
import { Documents } from './compare/vscode/documents';
import { registerPreviewActions } from './preview/vscode/actions';
import { Previews } from './preview/vscode/previews';
import { createResourceActions } from './preview/vscode/resource-actions';
import { Arguments } from './tree/arguments';
import { registerResourceCommands } from './tree/resource-commands';
import { pickResource } from './search/vscode/picker';
import { registerViewCommands } from './tree/view-commands';
import { registerServerCommands } from './tree/server-commands';
import { type App, createApp } from './app';
import { editorPlatform } from './editor/platform/editor-platform';
import { Logs } from './editor/platform/logs';
import { registerSetCommands } from './tree/set-commands';
import { SetEditor } from './sets/vscode/set-editor';
import { registerSetProblems } from './sets/vscode/set-problems';
import { ResourceTree } from './tree/tree';
import { hasChatApi } from './editor/older-editors';

let running: App | undefined;

export function activate(context: vscode.ExtensionContext): ResourceBrowserApi {
  const { subscriptions, extensionUri } = context;
  const logs = new Logs();
  const platform = editorPlatform(context, logs);
  const app = createApp(platform);
  running = app;
  const tree = new ResourceTree(app, subscriptions);
  const previews = new Previews(app, extensionUri);
  const textViewer = new TextPreviews(extensionUri, app.runJob);
  const documents = new Documents(app, previews, subscriptions);
  const attacher = new Attacher(app, subscriptions);
  const comparer = new Comparer(app, documents, textViewer, (title) => pickResource(app, { title }));
  const authorViews = new AuthorViews(app, textViewer, previews, logs);
  const forActions = { previews, attacher, documents, comparer, setEditor: new SetEditor(app) };
  const actions = createResourceActions(app, forActions);
  const given = new Arguments(app, tree, previews);
  const otherAgents = new OtherAgents(app, context, platform.paths.editor);
  const features = { ...forActions, tree, given, actions, textViewer, authorViews, otherAgents, logs };
  subscriptions.push(
    logs,
    previews,
    textViewer,
    registerViewCommands(app, features, extensionUri),
    registerServerCommands(app, features),
    registerEditLoop(app),
    registerResourceCommands(app, features),
    registerPreviewActions(app, previews, actions, logs, authorViews),
    registerAttachmentsView(app, attacher),
    registerSetCommands(app, features),
    registerSetProblems(app),
  );
  if (hasChatApi()) subscriptions.push(registerAgentTools(app));
  return createApi(app);
}

/** The editor waits for this, but not for a subscription: so it is here that the servers end. */
export async function deactivate(): Promise<void> {
  await running?.dispose();
}
