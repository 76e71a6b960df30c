import { maskText, maskUri } from '../secrets/mask';
import type { Span } from '../base/span';
import { detectSecrets, mergeSecrets } from '../secrets/detector';
import { findValues } from '../secrets/known-values';
import type { Draft } from './draft';

function valuesOf(text: string, secrets: readonly Span[]): string[] {
  return secrets.map(({ start, end }) => text.slice(start, end));
}

/**
 * Flags each secret of one action wherever else it stands: in another line, another item, a name or a URI. `known` are
 * the values that the servers were started with. Names and URIs are masked at once, because nobody chooses to send those.
 */
export async function withSharedSecrets(
  drafts: readonly Draft[],
  known: readonly string[],
  signal?: AbortSignal,
): Promise<Draft[]> {
  const found = drafts.flatMap(({ text, secrets, ref }) => [
    ...valuesOf(text, secrets),
    ...valuesOf(ref.uri, detectSecrets(ref.uri)),
  ]);
  const values = [...new Set([...known, ...found])];
  const shared: Draft[] = [];
  for (const draft of drafts) {
    const repeats = await findValues(draft.text, values, signal);
    shared.push({
      ...draft,
      secrets: mergeSecrets([...draft.secrets, ...repeats]),
      title: maskText(draft.title, values),
      sections: draft.sections?.map((name) => maskText(name, values)),
      provenance: { ...draft.provenance, uri: maskText(maskUri(draft.provenance.uri), values) },
    });
  }
  return shared;
}

/** Gives each different value a number, so that a comparison shows a changed secret without showing the secret. */
export function withNumberedSecrets(drafts: readonly Draft[]): Draft[] {
  const kinds = new Map<string, string>();
  return drafts.map((draft) => ({
    ...draft,
    secrets: draft.secrets.map((secret) => {
      const value = draft.text.slice(secret.start, secret.end).replaceAll('\r\n', '\n');
      const kind = kinds.get(value) ?? `${secret.kind} #${kinds.size + 1}`;
      kinds.set(value, kind);
      return { ...secret, kind };
    }),
  }));
}

/** A part of the text with its secrets replaced. Line numbers stay as they were. */
export function redacted({ text, secrets }: Draft, { start, end }: Span = { start: 0, end: text.length }): string {
  let result = '';
  let from = start;
  for (const secret of secrets.filter((each) => each.start < end && each.end > start)) {
    const to = Math.min(secret.end, end);
    const lineEnds = text.slice(Math.max(secret.start, start), to).replace(/[^\r\n]+/g, '');
    result += `${text.slice(from, secret.start)}[REDACTED ${secret.kind}]${lineEnds}`;
    from = to;
  }
  return result + text.slice(from, end);
}
