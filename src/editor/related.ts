import * as vscode from 'vscode';
import { plainLabel, plainMessage } from '../base/escape';
import { Failure, isFailure } from '../base/failure';
import { type NamedLink, refKey } from '../base/resource';
import { counted } from '../base/wording';
import type { ValidatedContent } from '../content/validated-content';
import { contentOf, refOf, type Target, titleOfTarget } from '../servers/target';
import { whileShowingProgress } from './progress';
import { pickMany } from './quick-input';

/** With more than this, the user may untick some. */
const FEW_RELATED = 5;

/** The user asks for these by their role, so they may run. */
export function linkedTargets({ server, content }: Target, role?: NamedLink['role']): (Target & NamedLink)[] {
  const links = (content?.origin.entry?.links ?? []).filter((link) => link.role === (role ?? link.role));
  return links.map((link) => ({ ...link, server, mayRunLookup: true }));
}

export function withContent(target: Target): Promise<Target & { readonly content: ValidatedContent }> {
  return whileShowingProgress('Reading', async (signal) => ({ ...target, content: await contentOf(target, signal) }));
}

/** The targets, and after them what is related to those of `origins`, one step far. */
export async function withRelated(targets: readonly Target[], origins = targets): Promise<Target[]> {
  const read: Target[] = [];
  for (const target of targets) {
    // One of several that fails is named when it is attached.
    const orUnread = (error: unknown): Target => {
      if (targets.length === 1 || isFailure(error, 'cancelled')) throw error;
      return target;
    };
    read.push(origins.includes(target) ? await withContent(target).catch(orUnread) : target);
  }
  const sources = read.filter((each, index) => each !== targets[index]);
  const named = new Map(
    sources.flatMap((each) => linkedTargets(each, 'related')).map((each) => [refKey(refOf(each)), each]),
  );
  if (named.size === 0) {
    const message = `The server names nothing related to ${sources.map(titleOfTarget).join(', ')}.`;
    void vscode.window.showInformationMessage(plainMessage(message));
  }
  for (const target of targets) named.delete(refKey(refOf(target)));
  const related = [...named.values()];
  if (related.length <= FEW_RELATED) return [...read, ...related];
  const chosen = await pickMany(
    related.map((value) => ({ label: plainLabel(value.name), value, picked: true })),
    { title: 'Attach with Related', placeholder: 'Untick what should stay out', mayBeEmpty: true },
    ({ length }) => ({ remark: `${counted(read.length + length, 'resource')} in all` }),
  );
  return [...read, ...chosen];
}

export async function sampleOf(target: Target): Promise<Target> {
  const [sample] = linkedTargets(await withContent(target), 'sample');
  if (sample) return sample;
  throw new Failure('not-found', `The server has no read-only tool that gives the rows of ${titleOfTarget(target)}.`);
}
