import * as z from 'zod';
import { storedRef } from '../servers/stored-ref';
import { CHANGE_WORDS, type Change } from './changes';

export const ATTACHMENTS_VERSION = 4;
export const SNAPSHOT_DAYS = 7;

export const storedSpan = z.object({ start: z.number(), end: z.number() });

const marks = z.array(z.string()).readonly();
/** The surroundings of each span. Formats 1 to 3 have none, and nor has a part of very many spans. */
const around = z
  .array(z.object({ before: marks, after: marks }))
  .readonly()
  .optional();

/** Where a part stood in its source. */
const attachedPart = z.discriminatedUnion('type', [
  z.object({ type: z.literal('whole') }),
  z.object({
    type: z.literal('lines'),
    ranges: z.array(z.object({ first: z.number(), last: z.number() })).readonly(),
    around,
  }),
  z.object({ type: z.literal('characters'), spans: z.array(storedSpan).readonly(), around }),
  /** `version` is of the sections' text alone. */
  z.object({ type: z.literal('sections'), names: z.array(z.string()).readonly(), version: z.string().optional() }),
]);
export type AttachedPart = z.output<typeof attachedPart>;

/** Where each span of a part stands in its snapshot: in several pieces, if it goes on over chunks. */
const runs = z.array(z.array(storedSpan).readonly()).readonly();
export type Runs = z.output<typeof runs>;

export const attachedItem = z.object({
  ref: storedRef,
  title: z.string(),
  /** From here to `changes`, as the label gives them. */
  uri: z.string(),
  mimeType: z.string().optional(),
  readAt: z.number(),
  sha256: z.string(),
  /** The rest of its provenance. Formats 1 to 3 have none. */
  origin: z
    .object({ server: z.string(), source: z.enum(['user', 'workspace', 'sample', 'web']), tool: z.string().optional() })
    .optional(),
  partName: z.string(),
  conversions: z.array(z.string()).readonly(),
  changes: z.array(z.enum(Object.keys(CHANGE_WORDS) as Change[])).readonly(),
  hasText: z.boolean(),
  part: attachedPart,
  firstLine: z.number(),
  /** Formats 1 and 2 have none. */
  runs: runs.optional(),
  /** Which item of its read it was, and how many that had. */
  index: z.number().optional(),
  itemCount: z.number().optional(),
  /** The start of the hash of the item as it was read, by which a later read is known to differ. */
  version: z.string().optional(),
  wasListed: z.boolean(),
  source: z.enum(['same', 'changed', 'deleted']),
});
export type AttachedItem = z.output<typeof attachedItem>;

export const attachment = z.object({
  id: z.string(),
  at: z.number(),
  by: z.enum(['user', 'agent']),
  serverName: z.string(),
  title: z.string(),
  /** The snapshot's text, relative to the folder of all snapshots. */
  file: z.string(),
  imageFiles: z.array(z.string()),
  bytes: z.number(),
  tokens: z.number(),
  items: z.array(attachedItem),
  isDifference: z.boolean(),
  /** Its chip is in the prompt of a Local session that has not been sent, for all that we know. */
  isUnsent: z.boolean(),
  /** The key of the group that it was. */
  group: z.string().optional(),
  /** The name of the terminal agent that got it. */
  pastedInto: z.string().optional(),
});
export type Attachment = z.output<typeof attachment>;

export function isExpired({ at }: Attachment): boolean {
  return Date.now() - at > SNAPSHOT_DAYS * 24 * 3600_000;
}

/** Whether these, which are of one read, are all of its items. */
export function areAllItems(items: readonly AttachedItem[]): boolean {
  const distinct = new Set(items.map(({ index }, position) => index ?? position));
  return distinct.size >= (items[0]?.itemCount ?? 1);
}
