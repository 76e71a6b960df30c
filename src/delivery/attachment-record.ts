import * as z from 'zod';
import { storedRef } from '../servers/stored-ref';

export const ATTACHMENTS_VERSION = 2;
export const SNAPSHOT_DAYS = 7;

/** As the label gives them. */
const label = { uri: z.string(), sha256: z.string(), part: z.string(), changes: z.array(z.string()).readonly() };

const item = z.object({
  ...label,
  ref: storedRef,
  title: z.string(),
  mimeType: z.string().optional(),
  readAt: z.number(),
  hasText: z.boolean(),
  selection: z.object({
    spans: z
      .array(z.object({ start: z.number(), end: z.number() }))
      .readonly()
      .optional(),
    sections: z.array(z.string()).readonly().optional(),
    lines: z.string().optional(),
  }),
  /** The start of the hash of the item as it was read, by which a later read is known to differ. */
  version: z.string().optional(),
  /** The same for the text of its sections alone. */
  sectionsVersion: z.string().optional(),
  /** How many items that read had. */
  itemCount: z.number().optional(),
  wasListed: z.boolean(),
  source: z.enum(['same', 'changed', 'deleted']),
});
export type AttachedItem = z.output<typeof item>;

const common = {
  id: z.string(),
  at: z.number(),
  by: z.enum(['user', 'agent']),
  serverName: z.string(),
  title: z.string(),
  /** The snapshot's text, relative to the folder of all snapshots. */
  file: z.string(),
  bytes: z.number(),
  tokens: z.number(),
};

const current = z.object({
  ...common,
  imageFiles: z.array(z.string()),
  items: z.array(item),
  isDifference: z.boolean(),
  /** Its chip is in a prompt that has not been sent, for all that we know. */
  isUnsent: z.boolean(),
  /** The key of the set that it was. */
  set: z.string().optional(),
  /** The name of the terminal agent that got it. */
  pastedInto: z.string().optional(),
});
export type Attachment = z.output<typeof current>;

const version1 = z.object({
  ...common,
  ref: storedRef,
  imageFile: z.string().optional(),
  items: z.array(z.object(label)),
  versions: z.array(z.string()),
  kind: z.enum(['resource', 'several', 'difference']),
  hasChanged: z.boolean(),
});

/** Version 1 followed only its first resource, and knew a part only by its name. */
function fromVersion1({
  ref,
  imageFile,
  items,
  versions,
  kind,
  hasChanged,
  ...rest
}: z.output<typeof version1>): Attachment {
  const migrated = items.map((old, index): AttachedItem => {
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

export const attachment: z.ZodType<Attachment> = z.union([current, version1.transform(fromVersion1)]);

export function isExpired({ at }: Attachment): boolean {
  return Date.now() - at > SNAPSHOT_DAYS * 24 * 3600_000;
}
