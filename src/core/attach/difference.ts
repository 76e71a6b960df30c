import { sha256 } from '../content/digest';
import type { RunJob } from '../model/jobs';
import type { Draft } from './draft';
import { redacted } from './envelope';

async function side(draft: Draft): Promise<Pick<Draft, 'text' | 'provenance'>> {
  if (!draft.shouldRedact || draft.secrets.length === 0) return draft;
  const text = redacted(draft);
  return { text, provenance: { ...draft.provenance, sha256: await sha256(text) } };
}

/** Settle the secrets of both sides first: once each line has a sign before it, a key no longer looks like one. */
export async function differenceOf(before: Draft, after: Draft, run: RunJob, signal?: AbortSignal): Promise<Draft> {
  const [old, current] = [await side(before), await side(after)];
  const hunks = await run('difference', { before: old.text, after: current.text }, signal);
  const isRedacted = old !== before || current !== after;
  return {
    ref: after.ref,
    title: `${after.title} (difference)`,
    provenance: current.provenance,
    before: old.provenance,
    text: hunks === '' ? 'The texts of the two sides are the same.' : `--- before\n+++ after\n${hunks}`,
    changes: [...new Set([...before.changes, ...after.changes, 'unified diff', ...(isRedacted ? ['redacted'] : [])])],
    isMarkdown: false,
    secrets: [],
    isComplete: true,
    isForUserOnly: false,
  };
}
