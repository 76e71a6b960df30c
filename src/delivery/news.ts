import { counted, someOf } from '../base/wording';
import type { AttachedItem, Attachment } from './attachment-record';
import { byExcerpt, type Envelope, quoted } from './envelope';
import type { Excerpt } from './excerpt';
import { versionOfPart } from './source-marks';
import type { LeftOut } from './request';

const NAMED_OMISSIONS = 20;

/** A section has changed only if its own text has. */
function hasChanged({ item, part }: Excerpt, earlier: readonly AttachedItem[], partVersion: string): boolean {
  const own = earlier.filter(({ ref, uri }) => ref.server === item.ref.server && uri === item.provenance.uri);
  const isSame = (each: AttachedItem): boolean =>
    each.version === item.reading.version ||
    (each.part.type === 'sections' && part.type === 'sections' && each.part.version === partVersion);
  return own.length > 0 && !own.some(isSame);
}

/** What the user would not expect of what went out: it is empty, or differs from the `earlier` record of its group. */
export async function newsOf(
  envelopes: readonly Envelope[],
  earlier?: Attachment,
): Promise<{ sentences: string[]; hasChanged: boolean }> {
  const empty = new Set<string>();
  const changed = new Set<string>();
  for (const [excerpt, chunks] of byExcerpt(envelopes)) {
    if (!chunks.some(({ body }) => /\S/.test(body))) empty.add(excerpt.item.title);
    else if (earlier && hasChanged(excerpt, earlier.items, await versionOfPart(excerpt)))
      changed.add(excerpt.item.title);
  }
  const sentences = [
    changed.size > 0 && `Changed since you last attached ${earlier?.title ?? ''}: ${someOf([...changed])}.`,
    empty.size > 0 && `Empty: ${someOf([...empty])}.`,
  ];
  return { sentences: sentences.filter((each) => each !== false), hasChanged: changed.size > 0 };
}

/** Tells a model what it did not get. What is kept from models is only counted, since a name can say too much. */
export function omissionNotes(leftOut: readonly LeftOut[]): string[] {
  const missing = leftOut.filter(({ failure }) => failure.kind !== 'denied');
  const named = missing.slice(0, NAMED_OMISSIONS);
  const notes = named.map(({ title, failure }) => `Left out: ${quoted(title, 300)} (${failure.kind}).`);
  if (missing.length > named.length)
    notes.push(`Left out: ${counted(missing.length - named.length, 'more resource')}.`);
  const withheld = leftOut.length - missing.length;
  return withheld > 0 ? [...notes, `Withheld from models: ${counted(withheld, 'item')}.`] : notes;
}
