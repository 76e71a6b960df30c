import * as z from 'zod';
import { storedRef } from '../servers/stored-ref';
import { CHANGE_WORDS, type Change } from './changes';

export const ATTACHMENTS_VERSION = 3;
export const SNAPSHOT_DAYS = 7;

export const storedSpan = z.object({ start: z.number(), end: z.number() });

/** Where a part stood in its source. */
const attachedPart = z.discriminatedUnion('type', [
  z.object({ type: z.literal('whole') }),
  z.object({ type: z.literal('lines'), ranges: z.array(z.object({ first: z.number(), last: z.number() })).readonly() }),
  z.object({ type: z.literal('characters'), spans: z.array(storedSpan).readonly() }),
  /** `version` is of the sections' text alone. */
  z.object({ type: z.literal('sections'), names: z.array(z.string()).readonly(), version: z.string().optional() }),
]);
export type AttachedPart = z.output<typeof attachedPart>;

/** Where an item stands in its snapshot. The runs are counted from the start of its body. */
const layout = z.object({ frame: storedSpan, body: storedSpan, runs: z.array(storedSpan).readonly() });
export type Layout = z.output<typeof layout>;

export const attachedItem = z.object({
  ref: storedRef,
  title: z.string(),
  /** From here to `changes`, as the label gives them. */
  uri: z.string(),
  mimeType: z.string().optional(),
  readAt: z.number(),
  sha256: z.string(),
  partName: z.string(),
  conversions: z.array(z.string()).readonly(),
  changes: z.array(z.enum(Object.keys(CHANGE_WORDS) as Change[])).readonly(),
  hasText: z.boolean(),
  part: attachedPart,
  firstLine: z.number(),
  /** Earlier formats have none. */
  layout: layout.optional(),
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
  /** Its chip is in a prompt that has not been sent, for all that we know. */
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
