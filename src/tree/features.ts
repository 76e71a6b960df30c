import type { OtherAgents } from '../agents/vscode/other-agents-setup';
import type { AuthorViews } from '../authors/vscode/author-views';
import type { Logs } from '../editor/platform/logs';
import type { TextViewer } from '../editor/views';
import type { ActionFeatures, ResourceActions } from '../preview/vscode/resource-actions';
import type { Arguments } from './arguments';
import type { ResourceTree } from './tree';

/** The editor's side of the product, which the commands drive. */
export interface Features extends ActionFeatures {
  readonly tree: ResourceTree;
  readonly given: Arguments;
  readonly actions: ResourceActions;
  readonly textViewer: TextViewer;
  readonly authorViews: AuthorViews;
  readonly otherAgents: OtherAgents;
  readonly logs: Logs;
}
