import { createHash } from 'node:crypto';
import type { Draft } from './draft';
import { spansOf, tokensOf, withSpans } from '../content/excerpts';
import { fitted } from './fitting';
import { Failure } from '../base/failure';

/** Even the smallest budget must move an agent forward. */
const LEAST_TOKENS = 500;

export interface Part {
  readonly drafts: readonly Draft[];
  /** Where the next part begins, if there is one. */
  readonly cursor: string | undefined;
}

function versionOf(drafts: readonly Draft[]): string {
  const hashes = drafts.map(({ provenance, secrets, text }) => (secrets.length > 0 ? text.length : provenance.sha256));
  return createHash('sha256').update(hashes.join()).digest('hex').slice(0, 8);
}

function from(draft: Draft, offset: number): Draft {
  return withSpans(
    draft,
    spansOf(draft).map(({ start, end }) => ({ start: Math.max(start, offset), end })),
  );
}

/** As much as fits in the budget, from the cursor on. The parts of one version join up without gap or overlap. */
export async function nextPart(all: readonly Draft[], cursor: string | undefined, budget: number): Promise<Part> {
  const version = versionOf(all);
  const [, cursorVersion, item, offset] = /^(\w+)\.(\d+)\.(\d+)$/.exec(cursor ?? `${version}.0.0`) ?? [];
  if (cursorVersion !== version) {
    throw new Failure('stale-cursor', 'The resource has changed since that cursor. Read it again without one.');
  }
  const drafts: Draft[] = [];
  let left = Math.max(budget, LEAST_TOKENS);
  for (const [index, whole] of all.entries()) {
    if (index < Number(item)) continue;
    const start = index === Number(item) ? Number(offset) : 0;
    const rest = start === 0 ? whole : from(whole, start);
    const tokens = tokensOf([rest]);
    if (tokens > left && (drafts.length > 0 || !rest.image)) {
      const kept = rest.image || left < LEAST_TOKENS ? undefined : await fitted(rest, 'start', left);
      const end = kept?.spans?.at(-1)?.end ?? start;
      return { drafts: kept && end > start ? [...drafts, kept] : drafts, cursor: `${version}.${index}.${end}` };
    }
    drafts.push(rest);
    left -= tokens;
  }
  return { drafts, cursor: undefined };
}
