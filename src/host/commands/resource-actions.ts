import * as vscode from 'vscode';
import type { Request } from '../../app/delivery/deliver';
import type { App } from '../../app/app';
import type { Target } from '../../app/target';
import type { Attacher, AttachOptions } from '../chat/attacher';
import type { Comparer } from '../editor/compare';
import type { Documents } from '../editor/documents';
import { copyContent, saveAs, withOneItem } from '../editor/export';
import type { Previews } from '../preview/previews';
import { flash } from '../ui/progress';

/** What can be done with a resource, from a row, a picker or a preview alike. */
export interface ResourceActions {
  attach(targets: readonly Target[], options?: AttachOptions & Pick<Request, 'refresh' | 'choosePart'>): Promise<void>;
  copyWithProvenance(targets: readonly Target[]): Promise<void>;
  copyUri(targets: readonly Target[]): Promise<void>;
  copyContent(target: Target): Promise<void>;
  openInEditor(target: Target): Promise<void>;
  saveAs(targets: readonly Target[]): Promise<void>;
  compare(target: Target, other?: Target): Promise<void>;
  comparePrevious(target: Target): Promise<void>;
}

export function createResourceActions(
  { runJob }: Pick<App, 'runJob'>,
  previews: Previews,
  attacher: Attacher,
  documents: Documents,
  comparer: Comparer,
): ResourceActions {
  // While a resource is visible in a preview, every action is about the version shown there.
  const asSeen = (target: Target): Target => ({
    ...target,
    content: target.content ?? previews.visibleContent(target),
  });
  return {
    attach: (targets, options) =>
      attacher.attach({ ...options, targets: options?.refresh ? targets : targets.map(asSeen) }, options),
    copyWithProvenance: (targets) => attacher.attach({ targets: targets.map(asSeen) }, { to: 'clipboard' }),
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
