// Migrates earlier formats of the history. 1 and 2 knew parts and changes by their words and kept no offsets, and 3 knew no chunks.
import * as z from 'zod';
import type { Span } from '../base/span';
import type { LineRange } from '../content/selection';
import { storedRef } from '../servers/stored-ref';
import {
  type AttachedItem,
  attachedItem,
  type AttachedPart,
  type Attachment,
  attachment,
  type Runs,
  storedSpan,
} from './attachment-record';
import type { Change } from './changes';

const FRAME = /^\[MCP resource (\w{6}): .*\n([^]*?)^\[end of MCP resource \1\]$/dgm;
const RUN_HEADING = /^\[lines? [\d-]+\]\n/gm;
const CHANGES = new Map<string, readonly Change[]>([
  ['described, not included', ['described']],
  ['redacted', ['redacted']],
  ['unified diff', ['difference']],
  ['hidden characters made visible', ['hidden']],
  ['chat delimiters neutralised', ['delimiters']],
  ['long lines broken up', ['long-lines']],
  ['long lines broken up (↩ marks a cut)', ['long-lines', 'cut-lines']],
  ['CRLF line ends made LF', ['crlf']],
  ['control characters made visible', ['controls']],
  ['backslash put before at signs', ['leading-at-signs']],
]);

const label = { uri: z.string(), sha256: z.string(), part: z.string(), changes: z.array(z.string()) };

const item2 = attachedItem.omit({ partName: true, conversions: true, firstLine: true }).extend({
  ...label,
  selection: z.object({
    spans: z.array(storedSpan).optional(),
    sections: z.array(z.string()).optional(),
    lines: z.string().optional(),
  }),
  sectionsVersion: z.string().optional(),
});
type Item2 = z.output<typeof item2>;

const version2 = attachment.extend({ items: z.array(item2), set: z.string().optional() });

const version1 = attachment.omit({ imageFiles: true, isDifference: true, isUnsent: true }).extend({
  ref: storedRef,
  imageFile: z.string().optional(),
  items: z.array(z.object(label)),
  versions: z.array(z.string()),
  kind: z.enum(['resource', 'several', 'difference']),
  hasChanged: z.boolean(),
});

/** Version 1 followed only its first resource. */
function fromVersion1(record: z.output<typeof version1>): z.output<typeof version2> {
  const { ref, imageFile, items, versions, kind, hasChanged, ...rest } = record;
  const migrated = items.map((old, index): Item2 => {
    const isFollowed = kind !== 'several' || index < versions.length;
    const [, start, end] = /characters (\d+)-(\d+)/.exec(old.part) ?? [];
    const lines = /^lines? ([\d, -]*\d)/.exec(old.part)?.[1];
    return {
      ...old,
      ref: isFollowed ? ref : { server: ref.server, uri: old.uri },
      title: kind === 'several' ? old.uri : rest.title,
      readAt: rest.at,
      hasText: !imageFile && !old.changes.includes('described, not included'),
      selection: start ? { spans: [{ start: Number(start) - 1, end: Number(end) }] } : { lines },
      version: versions[index],
      wasListed: false,
      source: hasChanged && isFollowed ? 'changed' : 'same',
    };
  });
  const imageFiles = imageFile ? [imageFile] : [];
  return { ...rest, imageFiles, items: migrated, isDifference: kind === 'difference', isUnsent: false };
}

function rangeOf(written: string): LineRange {
  const [first = 1, last = first] = written.split('-').map(Number);
  return { first, last };
}

function partOf({ spans, sections, lines }: Item2['selection'], version: string | undefined): AttachedPart {
  if (sections) return { type: 'sections', names: sections, version };
  if (spans) return { type: 'characters', spans };
  return lines === undefined ? { type: 'whole' } : { type: 'lines', ranges: lines.split(',').map(rangeOf) };
}

function fromVersion2({ items, set, ...rest }: z.output<typeof version2>): Attachment {
  const asMade = (change: Change): Change =>
    change === 'leading-at-signs' && rest.pastedInto === 'Gemini CLI' ? 'all-at-signs' : change;
  const migrated = items.map(({ part, changes, selection, sectionsVersion, ...same }): AttachedItem => ({
    ...same,
    partName: part,
    part: partOf(selection, sectionsVersion),
    firstLine: Number(/^lines? (\d+)/.exec(part)?.[1] ?? 1),
    conversions: changes.filter((words) => !CHANGES.has(words)),
    changes: changes.flatMap((words) => CHANGES.get(words) ?? []).map(asMade),
  }));
  return { ...rest, items: migrated, group: set };
}

const item3 = attachedItem.extend({ layout: z.object({ body: storedSpan, runs: z.array(storedSpan) }) });
const version3 = attachment.extend({ items: z.array(item3) });

/** `runs` are counted from the start of the body. */
function inSnapshot(runs: readonly Span[], bodyStart: number): Runs {
  return runs.map(({ start, end }) => [{ start: bodyStart + start, end: bodyStart + end }]);
}

function fromVersion3({ items, ...rest }: z.output<typeof version3>): Attachment {
  const migrated = items.map(({ layout, ...same }) => ({ ...same, runs: inSnapshot(layout.runs, layout.body.start) }));
  return { ...rest, items: migrated };
}

/** A record of any format, in today's. */
export const anyAttachment: z.ZodType<Attachment> = z.union([
  version3.transform(fromVersion3),
  attachment,
  version2.transform(fromVersion2),
  version1.transform(fromVersion1).transform(fromVersion2),
]);

function runsIn(body: string, part: AttachedPart | undefined): Span[] {
  const headings = part?.type === 'whole' ? [] : [...body.matchAll(RUN_HEADING)];
  if (headings[0]?.index !== 0) return [{ start: 0, end: body.length }];
  return headings.map(({ index, 0: heading }, at) => ({
    start: index + heading.length,
    end: headings[at + 1]?.index ?? body.length,
  }));
}

/** Finds the items of a record without offsets by their labels. */
export function earlierRuns(snapshot: string, items: readonly AttachedItem[]): Runs[] {
  return Array.from(snapshot.matchAll(FRAME), ({ indices, 2: body = '' }, at) =>
    inSnapshot(runsIn(body, items[at]?.part), indices?.[2]?.[0] ?? 0),
  );
}
