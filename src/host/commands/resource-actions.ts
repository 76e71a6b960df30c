import * as vscode from 'vscode';
import { maskUri } from '../../core/secrets/mask';
import type { Attacher, AttachOptions } from '../chat/attacher';
import { flash } from '../ui/progress';
import { compare, comparePrevious } from '../editor/compare';
import type { Documents } from '../editor/documents';
import { copyContent, openInEditor, saveAs } from '../editor/export';
import type { Previews } from '../preview/previews';
import type { App } from '../../app/app';
import type { Target } from '../../app/target';

/** What can be done with a resource, from a row, a picker or a preview alike. */
export interface ResourceActions {
  attach(targets: readonly Target[], options?: AttachOptions): Promise<void>;
  copyWithProvenance(targets: readonly Target[]): Promise<void>;
  copyUri(targets: readonly Target[]): Promise<void>;
  copyContent(target: Target): Promise<void>;
  openInEditor(target: Target): Promise<void>;
  saveAs(target: Target): Promise<void>;
  compare(target: Target, other?: Target): Promise<void>;
  comparePrevious(target: Target): Promise<void>;
}

export function createResourceActions(
  app: App,
  previews: Previews,
  attacher: Attacher,
  documents: Documents,
): ResourceActions {
  // While a resource is visible in a preview, every action is about the version shown there.
  const asSeen = (target: Target): Target => ({
    ...target,
    content: target.content ?? previews.visibleContent(target),
  });
  return {
    attach: (targets, options) => attacher.attach(options?.refresh ? targets : targets.map(asSeen), options),
    copyWithProvenance: (targets) => attacher.attach(targets.map(asSeen), { verb: 'Copy' }),
    copyContent: (target) => copyContent(asSeen(target)),
    openInEditor: (target) => openInEditor(documents, asSeen(target)),
    saveAs: (target) => saveAs(asSeen(target)),
    compare: (target, other) => compare(app, documents, asSeen(target), other && asSeen(other)),
    comparePrevious: (target) => comparePrevious(documents, asSeen(target)),
    async copyUri(targets) {
      const text = targets.map(({ uri }) => maskUri(uri)).join('\n');
      await vscode.env.clipboard.writeText(text);
      flash(targets.every(({ uri }) => maskUri(uri) === uri) ? 'URI copied' : 'URI copied without its credentials');
    },
  };
}
