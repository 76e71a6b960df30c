import { getOrMake } from '../base/groups';
import type { Secret } from '../base/jobs';
import type { Span } from '../base/span';
import { sha256 } from '../content/digest';
import { LineFinder } from '../content/lines';
import { detectSecrets, mergeSecrets } from '../secrets/detector';
import { distinctiveValues, findValues } from '../secrets/known-values';
import { maskText, maskUri } from '../secrets/mask';
import { type Excerpt, secretsIn } from './excerpt';
import type { PreparedItem } from './prepared-item';

const SHOWN_AROUND = { before: 50, after: 20 };

/**
 * Flags each secret of one action wherever else it stands: in another line, another item, a name or a URI. `known` are
 * the values that the servers were started with. Names and URIs are masked at once, because nobody chooses to send those.
 */
export async function withSharedSecrets(
  excerpts: readonly Excerpt[],
  known: readonly string[],
  signal?: AbortSignal,
): Promise<Excerpt[]> {
  const items = new Set(excerpts.map(({ item }) => item));
  const found = [...items].flatMap(({ text, secrets, ref }) => [
    ...distinctiveValues(text, secrets),
    ...distinctiveValues(ref.uri, detectSecrets(ref.uri)),
  ]);
  const values = [...new Set([...known, ...found])];
  const flagged = new Map<PreparedItem, PreparedItem>();
  for (const item of items) {
    flagged.set(item, {
      ...item,
      secrets: mergeSecrets([...item.secrets, ...(await findValues(item.text, values, signal))]),
      title: maskText(item.title, values),
      provenance: { ...item.provenance, uri: maskText(maskUri(item.provenance.uri), values) },
    });
  }
  return excerpts.map(({ item, part, headings }) => ({
    item: flagged.get(item) ?? item,
    headings: headings?.map((heading) => maskText(heading, values)),
    part: part.type === 'sections' ? { ...part, names: part.names.map((name) => maskText(name, values)) } : part,
  }));
}

/** Gives each different value a number, so that a comparison shows a changed secret without showing the secret. */
export function withNumberedSecrets(excerpts: readonly Excerpt[]): Excerpt[] {
  const kinds = new Map<string, string>();
  return excerpts.map(({ item, part }) => {
    const secrets = item.secrets.map((secret) => {
      const value = item.text.slice(secret.start, secret.end).replaceAll('\r\n', '\n');
      return { ...secret, kind: getOrMake(kinds, value, () => `${secret.kind} #${kinds.size + 1}`) };
    });
    return { item: { ...item, secrets }, part };
  });
}

/** A span of the text with its secrets replaced. Line numbers stay as they were. */
export function redacted(
  item: PreparedItem,
  span: Span = { start: 0, end: item.text.length },
  markOf = ({ kind }: Secret): string => `[REDACTED ${kind}]`,
): string {
  const { text } = item;
  let result = '';
  let from = span.start;
  for (const secret of secretsIn(item, span)) {
    const to = Math.min(secret.end, span.end);
    const lineEnds = text.slice(Math.max(secret.start, span.start), to).replace(/[^\r\n]+/g, '');
    result += text.slice(from, secret.start) + markOf(secret) + lineEnds;
    from = to;
  }
  return result + text.slice(from, span.end);
}

const publicHashes = new WeakMap<PreparedItem, Promise<string>>();

/** The only hash of an item that a model may get. With a secret anywhere in it, the real one would confirm a guess. */
export function publicHash(item: PreparedItem): Promise<string | undefined> {
  if (item.secrets.length === 0) return Promise.resolve(item.provenance.sha256);
  return getOrMake(publicHashes, item, () => sha256(redacted(item)));
}

/** The line that holds a secret, or as much of it as stands near, with every secret in it masked. */
export function maskedLine(item: PreparedItem, secret: Secret): { line: number; text: string } {
  const lines = new LineFinder(item);
  const line = lines.lineAt(secret.start);
  const whole = lines.spanOf(line);
  const start = Math.max(whole.start, secret.start - SHOWN_AROUND.before);
  const end = Math.min(whole.end, secret.end + SHOWN_AROUND.after);
  const text = redacted(item, { start, end }, () => '***').trim();
  return { line, text: `${start > whole.start ? '…' : ''}${text}${end < whole.end - 1 ? '…' : ''}`.toWellFormed() };
}
