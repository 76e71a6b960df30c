import * as vscode from 'vscode';
import type { ResourceRequest } from '../../delivery/request';
import type { App } from '../../app';
import { bookmarkOf, type Target } from '../../servers/target';
import type { Attacher, Wanted } from '../../delivery/vscode/attacher';
import type { Comparer } from '../../compare/vscode/compare';
import type { Documents } from '../../compare/vscode/documents';
import { copyContent, saveAs, withOneItem } from '../../editor/export';
import type { Previews } from './previews';
import type { Uses } from '../../search/vscode/box';
import type { SetEditor } from '../../sets/vscode/set-editor';
import { flash } from '../../editor/progress';

/** What can be done with a resource, from a row, a picker or a preview alike. */
export interface ResourceActions extends Uses {
  attach(request: ResourceRequest, wanted?: Wanted): Promise<void>;
  copyUri(targets: readonly Target[]): Promise<void>;
  copyContent(target: Target): Promise<void>;
  openInEditor(target: Target): Promise<void>;
  saveAs(targets: readonly Target[]): Promise<void>;
  compare(target: Target, other?: Target): Promise<void>;
  comparePrevious(target: Target): Promise<void>;
}

export interface ActionFeatures {
  readonly previews: Previews;
  readonly attacher: Attacher;
  readonly documents: Documents;
  readonly comparer: Comparer;
  readonly setEditor: SetEditor;
}

export function createResourceActions(
  { runJob, bookmarks, uriSecrets }: Pick<App, 'runJob' | 'bookmarks' | 'uriSecrets'>,
  { previews, attacher, documents, comparer, setEditor }: ActionFeatures,
): ResourceActions {
  // While a resource is visible in a preview, every action is about the version shown there.
  const asSeen = (target: Target): Target => ({
    ...target,
    content: target.content ?? previews.visibleContent(target),
  });
  return {
    attach: (request, wanted) =>
      attacher.attach(request.refresh ? request : { ...request, targets: request.targets.map(asSeen) }, wanted),
    saveAsSet: (request) => setEditor.save(request),
    addToSet: (targets) => setEditor.addTargets(targets.map(asSeen)),
    async pin(targets) {
      await bookmarks.pin(await Promise.all(targets.map((target) => bookmarkOf(uriSecrets, asSeen(target)))));
      flash('Pinned');
    },
    copyContent: (target) => copyContent(asSeen(target), runJob),
    openInEditor: async (target) => documents.open(await withOneItem(asSeen(target))),
    saveAs: (targets) => saveAs(targets.map(asSeen)),
    compare: (target, other) => comparer.compare(asSeen(target), other && asSeen(other)),
    comparePrevious: (target) => comparer.comparePrevious(asSeen(target)),
    async copyUri(targets) {
      const masked = targets.map(({ server, uri }) => server.session.maskUri(uri));
      await vscode.env.clipboard.writeText(masked.join('\n'));
      flash(
        targets.every(({ uri }, index) => masked[index] === uri) ? 'URI copied' : 'URI copied without its credentials',
      );
    },
  };
}
